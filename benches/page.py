"""Writing figures into the docs."""

import os
import platform
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.{1 if value >= 2 else 2}f}"


def replace_table(page: str, name: str, lines: list[str], command: str) -> None:
    """Put `lines` between the page's marks `<!-- name -->` and `<!-- end -->`, and say how they were made."""
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    table, start = "\n".join([*lines, "", f"`{command}` on {machine}."]), f"<!-- {name} -->\n"
    before, rest = (DOCS / page).read_text(encoding="utf-8").split(start)
    (DOCS / page).write_text(f"{before}{start}{table}\n{rest[rest.index('<!-- end -->') :]}", encoding="utf-8")
