from tests.discovery.conftest import etm, loans  # noqa: F401
