"""Fuzz `read_log`, from samples of XES, MXML and CSV: any outcome but a log or a clear refusal is a fault.

pip install atheris && python -m tests.logs.fuzz -max_total_time=60 -timeout=5
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["procmine"]):
    from procmine import LimitError, LogError, read_log

from tests.logs.samples import write_samples

FOLDER = Path(tempfile.mkdtemp(prefix="procmine-fuzz-"))


def outcome(**options):
    try:
        return read_log(FOLDER / "log", **options).variants().rows()
    except (LogError, LimitError) as error:
        if "\n" in str(error) or "the table is cut off or cannot be read" in str(error):
            raise
        return None


def read(content):
    (FOLDER / "log").write_bytes(content)
    if (variants := outcome(skip_bad_rows=len(content) % 2 == 0)) is not None:
        assert variants == outcome(skip_bad_rows=True, stream=True)


if __name__ == "__main__":
    write_samples(FOLDER / "corpus")
    atheris.Setup([*sys.argv, f"-artifact_prefix={FOLDER}/", str(FOLDER / "corpus")], read)
    atheris.Fuzz()
