import pickle
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procmine import LogError, NoEventsError, OptionError, OutcomePredictor, example_log, read_log
from procmine.probability import Evaluation
from tests.probability.strategies import counted, untimed

DAY_ONE = datetime(2025, 1, 1, tzinfo=UTC)


def with_attributes(log):
    return log.events.join(log.cases, "case", maintain_order="left")


def test_what_settles_the_outcome_is_found_and_shown(predictor):
    assert predictor.decided_by == ("Pay out loan", "Accept offer", "Cancel application", "Reject application")
    assert "Reject application" in repr(predictor)
    assert "Reject application" in predictor._repr_html_()


def test_new_cases_get_calibrated_probabilities(predictor, loans):
    result = predictor.evaluate(others := example_log(3000, seed=1))
    assert result.auc > OutcomePredictor.fit(loans, "Pay out loan").evaluate(others).auc + 0.05 > 0.6
    assert result.calibration_error < 0.05
    assert result.test_cases + result.open_cases == 3000
    assert result.plot().axes[0].get_xlabel() == "Predicted probability"


def test_each_case_gets_its_chance_and_its_reasons(predictor, loans):
    cases = predictor.predict(loans).join(loans.cases, "case", maintain_order="left")
    assert cases["case"].equals(loans.cases["case"])
    paid = cases["case"].is_in(loans.filter(containing="Pay out loan").cases["case"].implode())
    assert cases.filter(paid)["probability"].min() == 1
    poor = cases.filter(~pl.col("decided"), credit_rating="poor")
    assert poor["probability"].mean() < 0.3
    assert poor["reasons"].list.first().str.starts_with("credit_rating: poor (-").all()


def test_the_time_since_what_has_not_happened_says_so(predictor, loans):
    waits = predictor.explain(loans).filter(pl.col("observation").str.starts_with("time since"))
    assert "not yet" in waits["value"]
    assert "none" not in waits["value"]


def test_effects_add_up_to_the_log_odds(predictor, loans):
    totals = (
        predictor.explain(loans).group_by("case").agg(pl.col("effect").sum()).join(predictor.predict(loans), "case")
    )
    rests = np.log(totals["probability"] / (1 - totals["probability"])) - totals["effect"]
    assert len(rests) > 20
    assert rests.max() - rests.min() < 1e-9


@pytest.mark.parametrize("length", [1, 3, 5])
def test_a_prefix_is_scored_as_if_nothing_came_after_it(loans, length):
    log = read_log(with_attributes(loans))
    predictor = OutcomePredictor.fit(log, "Pay out loan", attributes=["resource", "credit_rating"])
    scored = predictor.evaluate(log).predictions.filter(events=length)
    cut = predictor.predict(read_log(log.events.filter(pl.int_range(pl.len()).over("case") < length)))
    both = scored.join(cut, "case")
    assert len(both) == len(scored) > 500
    assert both["probability"].equals(both["probability_right"])
    assert not both["decided"].any()


def test_repeats_and_waiting_count():
    rows = []
    for number in range(600):
        calls, days = 1 + number % 3, 1 + 9 * (number % 2)
        trace = ["open", *["call"] * calls, "review", "won" if calls < 3 and days == 1 else "lost"]
        rows += [(number, name, DAY_ONE + timedelta(days * step)) for step, name in enumerate(trace)]
    log = read_log(pl.DataFrame(rows, ["case", "activity", "timestamp"], orient="row"))
    cases = OutcomePredictor.fit(log, "won").predict(log.filter(without_activities=["won", "lost"])).head(6)
    assert cases["probability"].to_list() == pytest.approx([1, 0, 0, 0, 1, 0], abs=0.05)


def test_the_backtest_learns_nothing_from_after_its_cutoff(predictor, loans):
    result = predictor.backtest(loans)
    starts = loans.case_durations().select("case", "start")
    assert result.predictions.join(starts, "case")["start"].min() >= result.cutoff
    assert result.open_cases > 0

    is_later = (pl.col("timestamp") >= result.cutoff) & (pl.col("timestamp").min().over("case") < result.cutoff)
    events = with_attributes(loans)
    assert events.select(is_later.sum()).item() > 50
    changed = read_log(
        events.with_columns(activity=pl.when(is_later).then(pl.lit("Pay out loan")).otherwise("activity"))
    )
    assert predictor.backtest(changed).predictions.equals(predictor.backtest(read_log(events)).predictions)


def test_open_cases_are_no_failures():
    log = untimed(*["aw"] * 30, *["al"] * 30, *["a"] * 40)
    predictor = OutcomePredictor.fit(log, "w")
    assert (predictor.training_cases, predictor.predict(log)["probability"][-1]) == (60, pytest.approx(0.5, abs=0.02))
    assert OutcomePredictor.fit(log, "w", open_cases=[]).base_rate == 0.3
    with pytest.raises(LogError, match="no timestamps"):
        predictor.backtest(log)


def test_a_log_in_which_nothing_rules_the_outcome_out_asks_for_help():
    log = untimed(*["awz"] * 30, *["az"] * 60)
    with pytest.raises(LogError, match=r"60 are open.*decided_by"):
        OutcomePredictor.fit(log, "w")
    assert OutcomePredictor.fit(log, "w", decided_by="z").base_rate == pytest.approx(1 / 3)


def test_old_cases_that_nothing_settles_are_not_taken_for_running_ones():
    traces = ["aw"] * 12 + ["al"] * 2 + ["az"] * 6
    rows = [(n, name, DAY_ONE + timedelta(n, step)) for n in range(100) for step, name in enumerate(traces[n % 20])]
    # The failures that end in "z" each end in an activity of their own, too rare to be recognised.
    rows = [(n, f"z{n}" if name == "z" else name, time) for n, name, time in rows]
    log = read_log(pl.DataFrame(rows, ["case", "activity", "timestamp"], orient="row"))
    with pytest.raises(LogError, match="30 are open"):
        OutcomePredictor.fit(log, "w")
    assert OutcomePredictor.fit(log, "w", open_cases=[]).base_rate == 0.6


def test_what_training_never_saw_is_counted(predictor):
    events = {"case": ["new"], "activity": ["Phone call"], "credit_rating": ["superb"], "amount": [10**9]}
    (case,) = predictor.predict(read_log(pl.DataFrame(events))).to_dicts()
    assert case["unknown_values"] == 2
    assert 0 < case["probability"] < 1


def test_a_log_with_nothing_left_to_predict(predictor, loans):
    finished = loans.filter(finished=True)
    assert predictor.predict(finished)["decided"].all()
    assert predictor.explain(finished).is_empty()


def test_a_pickle_predicts_alike(predictor, loans):
    assert pickle.loads(pickle.dumps(predictor)).predict(loans).equals(predictor.predict(loans))


def test_mistakes_are_named(loans):
    with pytest.raises(OptionError, match="did you mean 'Pay out loan'"):
        OutcomePredictor.fit(loans, "pay out")
    with pytest.raises(OptionError, match="did you mean 'amount'"):
        OutcomePredictor.fit(loans, "Pay out loan", attributes="Amount")
    with pytest.raises(NoEventsError):
        OutcomePredictor.fit(counted(ab=9, ac=9), "b")


@given(st.lists(st.tuples(st.sampled_from([0.0, 0.25, 0.29, 0.7, 1.0]), st.booleans()), min_size=1, max_size=20))
def test_scores_follow_their_definitions(rows):
    result = Evaluation(pl.DataFrame(rows, ["probability", "outcome"], orient="row"), (), 0, 0, 0)
    duels = [(p > q) + (p == q) / 2 for p, hit in rows if hit for q, other in rows if not other]
    bands = [[p - hit for p, hit in rows if min(int(10 * p), 9) == band] for band in range(10)]
    assert result.auc == (pytest.approx(np.mean(duels)) if duels else None)
    assert result.brier == pytest.approx(np.mean([(p - hit) ** 2 for p, hit in rows]))
    assert result.calibration_error == pytest.approx(sum(abs(sum(band)) for band in bands) / len(rows))
