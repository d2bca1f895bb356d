"""Logs that several test files share, each a mapping from traces to cases."""

from hypothesis import strategies as st

# Buijs, van Dongen and van der Aalst (2012)
_ETM = {"ABCDFG": 38, "ABDCFG": 26, "ABDCEG": 12, "ABCFG": 8, "ABCDEG": 6, "ADCBFG": 4, "ACDBFG": 2}
ETM = {tuple(trace): _ETM.get(trace, 1) for trace in [*_ETM, "ACBEG", "ADBCFG", "ADBCEG", "ACBFG"]}

TABLE_I = {tuple(f"T{number}" for number in trace): 1 for trace in ("123", "124657", "124567")}


def counted(log):
    return {tuple(trace): cases for trace, cases in log.variants().select("variant", "cases").rows()}


def small_logs(activities="abcde", longest=7):
    traces = st.lists(st.sampled_from(activities), max_size=longest).map(tuple)
    return st.dictionaries(traces, st.integers(1, 20), min_size=1, max_size=8).filter(lambda log: any(log))


@st.composite
def wide_logs(draw):
    """Logs whose rows end just before, at and just after the end of a machine word."""
    names = [f"a{code:02}" for code in range(draw(st.sampled_from([63, 64, 65])))]
    return {tuple(draw(st.permutations(names))): 1} | draw(small_logs([*names[:2], *names[-4:]], longest=10))
