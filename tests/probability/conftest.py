import pytest

from procmine import OutcomePredictor, example_log, read_log


@pytest.fixture(scope="session")
def loans():
    return example_log()


@pytest.fixture(scope="session")
def predictor(loans):
    return OutcomePredictor.fit(loans, "Pay out loan", attributes=["credit_rating", "amount"])


@pytest.fixture(scope="session")
def bpic2012(data):
    return read_log(data / "logs" / "bpic2012.xes.gz")
