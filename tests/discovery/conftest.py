import pytest

from procmine import EventLog, MoDProM, example_log
from tests.discovery.logs import ETM


@pytest.fixture(scope="session")
def etm():
    return EventLog.from_variants(ETM)


@pytest.fixture(scope="session")
def loans():
    return example_log()


@pytest.fixture(scope="session")
def front(loans):
    return MoDProM(population=30, iterations=5).fit(loans)


@pytest.fixture(scope="session")
def paper_front(etm):
    return MoDProM(objectives="paper").fit(etm)
