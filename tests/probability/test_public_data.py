import gzip

import numpy as np
import polars as pl
import pytest

from benches.papers import bayesian
from procmine import BayesianNetwork, LimitError, MarkovChain, OutcomePredictor, read_log, read_network


@pytest.fixture(scope="module")
def applications(bpic2012):
    return bayesian.applications(bpic2012)


@pytest.mark.parametrize(("exclusive", "edges", "leaks"), [(None, 25, [0, 0]), ([], 18, [0.106391976, 0.047043989])])
def test_golden_probabilities(applications, exclusive, edges, leaks):
    network = BayesianNetwork.fit(applications, structure="paper", exclusive=exclusive)
    pairs = [("CANCELLED", "PREACCEPTED"), ("ACTIVATED", "FINALIZED"), ("PREACCEPTED", "CANCELLED")]
    pairs += [("CANCELLED", "DECLINED"), ("ACTIVATED", "DECLINED")]
    answers = [network.probability(f"A_{target}", given=f"A_{given}") for target, given in pairs]
    assert answers == pytest.approx([0.380887743, 0.447856431, 0.999643748, *leaks], abs=1e-9)
    assert len(network.edges) == edges


def test_golden_likelihood_and_chain(applications):
    likelihood = BayesianNetwork.fit(applications, structure="paper").log_likelihood(applications)
    chain = MarkovChain.fit(applications)
    traces = [chain.probability(bayesian.trace_of(row)) for row in ("DECLINED", "PREACCEPTED CANCELLED")]
    assert [likelihood, *traces] == pytest.approx([-1.672910325, 0.436998548, 0.084052877], abs=1e-9)


def test_the_papers_tables(data, tmp_path):
    (tmp_path / "bpic2012.xes").symlink_to(data / "logs" / "bpic2012.xes.gz")  # either suffix will do
    bayesian.reproduce(tmp_path, tmp_path)
    queries = pl.read_csv(tmp_path / "tables-2-to-8.csv")
    assert len(queries) == 42
    assert queries["test"].to_list() == pytest.approx(queries["paper_test"].to_list(), abs=5.1e-5)
    assert queries["rerun"].to_list() == pytest.approx(queries["paper_network"].to_list(), abs=5.1e-5)
    largest = dict(pl.read_csv(tmp_path / "errors.csv").select("network", pl.col("max_error").round(3)).rows())
    assert largest == {"rerun": 0.170, "fitted_last": 0.031, "found_exclusion": 0.031, "learned": 0.031}
    traces = pl.read_csv(tmp_path / "table-10.csv").head(-1)
    assert traces["chain"].to_list() == pytest.approx(traces["paper_chain"].to_list(), abs=1e-4)
    # Two cells of the paper do not follow from its network: one has two digits swapped, and one is off by 0.00015.
    corrected = traces["paper_network"].replace({0.02363: 0.02634, 0.0627: 0.06285})
    assert traces["network"].to_list() == pytest.approx(corrected.to_list(), abs=1e-4)


@pytest.mark.parametrize("name", ["bpic2012", "sepsis", "bpic2015_1f"])
def test_the_default_structure_comes_near_the_floor(data, bpic2012, name):
    log = bpic2012 if name == "bpic2012" else read_log(data / "logs" / f"{name}.xes.gz")
    splits = (log.split(0.7, seed=seed) for seed in range(5))
    results = [BayesianNetwork.fit(train).validate(test, train=train) for train, test in splits]
    assert sum(result.mean_error for result in results) <= 1.25 * sum(result.floor for result in results)


def test_a_very_wide_log_is_answered_exactly(data):
    log = read_log(data / "logs" / "bpic2015_1.xes.gz")
    network = BayesianNetwork.fit(log)
    evidence = dict.fromkeys(network.nodes[::7], False)
    marginals = network.marginals(evidence)
    for node in network.nodes[1::40]:
        assert marginals[node]["present"] == pytest.approx(network.probability(node, evidence), rel=1e-9)
    with pytest.raises(LimitError):
        BayesianNetwork.fit(log, structure="paper")


@pytest.mark.filterwarnings("ignore:builtin type")
def test_posteriors_equal_pyagrums(data, tmp_path):
    gum = pytest.importorskip("pyagrum")
    random, paths = np.random.default_rng(0), sorted((data / "networks").glob("*.bif.gz"))
    assert paths
    for path in paths:
        network = read_network(path)
        # pyAgrum cannot read the names of some states in these files, so it gets those from ours.
        (plain := tmp_path / "network.bif").write_bytes(gzip.decompress(path.read_bytes()))
        if path.name.startswith("child"):
            network.save(plain)
        peer = gum.loadBN(str(plain))
        for case in network.sample(3).to_dicts():
            nodes = random.permutation(network.nodes).tolist()
            targets, evidence = nodes[3:8], {node: case[node] for node in nodes[:3]}
            engine = gum.VariableElimination(peer)
            engine.setEvidence({node: network.states(node).index(state) for node, state in evidence.items()})
            for node, shares in network.marginals(evidence, nodes=targets).items():
                assert list(shares.values()) == pytest.approx(engine.posterior(node).tolist(), abs=1e-6), path.name


def test_networks_from_other_programs(data):
    folder = data / "networks" / "other_formats"
    networks = {path.name: read_network(path) for path in folder.iterdir()}
    assert networks["xmlbif_aima-alarm.xml"].probability("B", given=["J", "M"]) == pytest.approx(0.284, abs=1e-3)
    for network in networks.values():
        assert all(sum(shares.values()) == pytest.approx(1) for shares in network.marginals().values())


def test_activation_is_predicted(bpic2012):
    train, test = bpic2012.split(0.7)
    predictor = OutcomePredictor.fit(train, "A_ACTIVATED", open_cases=[])
    settling = {"A_APPROVED", "A_REGISTERED", "A_ACTIVATED", "O_ACCEPTED", "A_DECLINED", "O_DECLINED", "A_CANCELLED"}
    assert set(predictor.decided_by) == settling
    result = predictor.evaluate(test, open_cases=[])
    assert result.auc >= 0.75
    assert result.calibration_error <= 0.02
