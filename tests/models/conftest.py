import pytest

from procmine import read_model


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads a model from text or bytes."""
    path = tmp_path_factory.mktemp("models") / "model.xml"

    def from_content(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_model(path, **options)

    return from_content
