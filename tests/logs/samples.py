"""Where the fuzzers start from."""

from pathlib import Path

from tests.logs.test_tables import CLEAN
from tests.logs.test_xml import AWKWARD, MXML


def write_samples(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in {"xes": AWKWARD.replace("ISO-8859-1", "UTF-8"), "mxml": MXML, "csv": CLEAN}.items():
        Path(folder, name).write_text(text, encoding="utf-8")
