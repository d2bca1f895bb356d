"""An argument of the wrong type is the user's mistake, and gets one of our errors."""

import inspect

import pytest

from procmine import EventLog, ProcmineError, example_log, read_log

WRONG = [5.5, b"a", [["a"]], {"a": {}}, object()]


def keywords(function):
    return [name for name in inspect.signature(function).parameters if name not in ("self", "client")]


def refuses_or_works(function, **arguments):
    try:
        assert function(**arguments) is not None
    except ProcmineError as error:
        assert "internal error" not in str(error)  # noqa: PT017


@pytest.mark.parametrize("value", WRONG, ids=lambda value: type(value).__name__)
def test_no_argument_gives_a_plain_python_error(loans, tmp_path, value):
    loans.save(path := tmp_path / "log.csv")
    for name in keywords(read_log):
        refuses_or_works(read_log, **{"source": path, name: value})
    for function in (loans.filter, loans.split, example_log, EventLog.from_variants):
        for name in keywords(function):
            refuses_or_works(function, **{name: value})
    for name in ("amount", "channel", "existing_customer", "timestamp"):
        refuses_or_works(loans.filter, attributes={name: value})
    with pytest.raises(ProcmineError, match="path"):
        loans.save(value)
