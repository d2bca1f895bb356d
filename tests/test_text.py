import os
import subprocess
import sys

import pytest

from procmine._text import encoding_of

TEXT = "Prüfung der Unterlagen für den Antrag, größer als üblich, dann Rückfrage im Café"


@pytest.mark.parametrize("sample", [b"plain", TEXT.encode(), TEXT.encode("utf-8-sig"), TEXT.encode()[:-1]])
def test_utf8_is_known_without_loading_the_detector(monkeypatch, sample):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert encoding_of(sample) == "utf-8-sig"


@pytest.mark.parametrize(("text", "encoding"), [(TEXT, "cp1252"), (TEXT, "utf-16"), ("plain words " * 9, "utf-16-le")])
def test_other_encodings_are_detected(text, encoding):
    sample = text.encode(encoding)
    assert sample.decode(encoding_of(sample)) == text


def test_a_last_byte_that_only_begins_a_character_does_not_prove_utf8():
    assert encoding_of("We met for lunch in the café".encode("cp1252")) != "utf-8-sig"


def test_a_command_prints_any_name_whatever_the_code_page(tmp_path):
    (log := tmp_path / "log.csv").write_text("case,activity\n1,审批\n", "utf-8")
    command = [sys.executable, "-m", "procmine", "info", log]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "审批" in done.stdout.decode()
