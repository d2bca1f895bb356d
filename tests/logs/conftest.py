import pytest

from procmine import example_log, read_log


@pytest.fixture
def read(tmp_path):
    """Reads a log from the text or bytes of its file."""

    def run(content, name="log", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(tmp_path / name, **options)

    return run


@pytest.fixture(scope="session")
def loans():
    return example_log(200)
