import json

import polars as pl
import pytest

from benches.papers.bayesian import sprinkler
from procmine import BayesianNetwork, MarkovChain, OutcomePredictor, read_network


@pytest.fixture
def lawn(tmp_path):
    sprinkler().save(path := tmp_path / "lawn.xml")
    return path


def answer(cli, *arguments):
    done = cli(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_network_file_is_asked(cli, lawn):
    assert cli("query", lawn, "Rain", "--given", "Wet").stdout == "0.357688\n"
    assert cli("query", lawn, "--given", "Rain=absent").stdout.splitlines()[2].split() == [
        "Sprinkler",
        "present",
        "0.400000",
    ]
    assert answer(cli, "query", lawn, "Rain", "--rank")["influences"][0]["node"] == "Sprinkler"
    assert answer(cli, "query", lawn, "--most-probable")["probability"] == pytest.approx(0.48)


def test_a_log_is_learnt_asked_and_saved(cli, loans, tmp_path):
    network = BayesianNetwork.fit(loans, attributes="amount")
    state, saves = network.states("amount")[0], ["--save", tmp_path / "loans.net", "--save", tmp_path / "loans.svg"]
    assert "=" in state
    found = answer(cli, "query", "example", "Pay out loan", "--use", "amount", "--given", f"amount={state}", *saves)
    assert found == {"probability": network.probability("Pay out loan", {"amount": state})}
    assert read_network(tmp_path / "loans.net").edges == network.edges
    assert f"{state}: 100.0%".replace("<", "&lt;") in (tmp_path / "loans.svg").read_text()


def test_an_attribute_becomes_a_node_by_being_named_and_the_question_is_echoed(cli, loans):
    network = BayesianNetwork.fit(loans, attributes="amount", duration=True)
    done = cli("query", "example", "duration=slow", "--given", "amount=1")
    assert float(done.stdout) == pytest.approx(network.probability({"duration": "slow"}, {"amount": 1}), rel=1e-5)
    assert f"P(duration: slow | amount: {network.states('amount')[0]}), against 0." in done.stderr
    assert f"{len(loans.filter(running=True))} cases may still be running" in done.stderr
    assert "Note" not in cli("query", "example", "--only", "finished").stderr


def test_the_cases_that_head_for_a_rare_outcome_come_first(cli, loans):
    printed = cli("predict", "example", "--outcome", "Cancel application", "--top", "1").stdout
    cases = OutcomePredictor.fit(loans, "Cancel application").predict(loans).filter(~pl.col("decided"))
    assert "the most likely 1 shown" in printed
    assert printed.splitlines()[-1].split()[1] == f"{cases['probability'].max():.6f}"


def test_open_cases_validation_and_the_chain(cli, loans):
    closed, opened = (answer(cli, "query", "example", "Assess risk", *flag)["probability"] for flag in ([], ["--open"]))
    assert opened > closed
    assert [row["model"] for row in answer(cli, "query", "example", "--validate")["errors"]] == [
        "network",
        "chain",
        "floor",
    ]
    reach = answer(cli, "query", "example", "Pay out loan", "--chain", "--given", "Send offer")["reach"]
    assert reach[0]["probability"] == MarkovChain.fit(loans).reach("Pay out loan", "Send offer")
    assert "(end)" in cli("query", "example", "--chain", "--given", "Pay out loan").stdout


def test_open_cases_are_predicted(cli, loans, predictor, tmp_path):
    options = ["--outcome", "Pay out loan", "--use", "credit_rating", "--use", "amount", "--backtest"]
    found = answer(cli, "predict", "example", *options, "--out", tmp_path / "a.csv", "--save", tmp_path / "a.json")
    assert found["cases"] == predictor.predict(loans).filter(~pl.col("decided")).to_dicts()
    assert found["backtest"]["auc"] == predictor.backtest(loans).auc
    assert len(pl.read_csv(tmp_path / "a.csv")) == len(found["cases"])

    (running := tmp_path / "running.csv").write_text("case,activity,credit_rating,amount\n007,Check credit,poor,900\n")
    printed = cli("predict", running, "--predictor", tmp_path / "a.json").stdout
    assert "Decided by: Pay out loan" in printed
    assert printed.splitlines()[-1].startswith("007")
    assert "credit_rating: poor (-" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "example", "Pay out lone"], "did you mean 'Pay out loan'"),
        (["query", "LAWN", "--given", "Wet", "--given", "Rain=no", "--given", "Sprinkler=absent"], "probability zero"),
        (["query", "LAWN", "--given", "Wet", "--given", "Wet=absent"], "named twice"),
        (["query", "LAWN", "--structure", "paper"], "for learning a network"),
        (["query", "LAWN", "--save", "LAWN"], "would overwrite"),
        (["query", "example", "--rank"], "needs a TARGET"),
        (["query", "example", "--given", "amount>=2000"], "amount=NUMBER for the range"),
        (["predict", "example"], "--outcome; cases end in"),
        (["predict", "example", "--outcome", "Submit application"], "too few cases"),
        (["predict", "example", "--outcome", "Pay out loan", "--out", "cases.txt"], ".csv"),
    ],
)
def test_a_mistake_is_one_line(cli, lawn, arguments, message):
    done = cli(*(lawn if argument == "LAWN" else argument for argument in arguments))
    assert (done.returncode > 0, done.stdout, done.stderr.count("\n")) == (True, "", 1)
    assert message in done.stderr


def test_a_saved_chain_answers_as_its_log_does(cli, tmp_path):
    asked = ["--chain", "--given", "Assess risk", "--json"]
    answer = json.loads(cli("query", "example", *asked, "--save", tmp_path / "chain.json").stdout)
    again = json.loads(cli("query", tmp_path / "chain.json", *asked).stdout)
    assert again["remaining_steps"] == pytest.approx(answer["remaining_steps"])
    assert [row["trace"] for row in again["traces"]] == [row["trace"] for row in answer["traces"]]
