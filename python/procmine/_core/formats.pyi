from typing import TypeAlias

from .net import Net

__all__ = ["mark", "read_model", "write_pnml"]

_NamedTokens: TypeAlias = list[tuple[str, int]] | None

def read_model(content: bytes, initial: _NamedTokens, terminal: _NamedTokens) -> Net: ...
def mark(net: Net, initial: _NamedTokens, terminal: _NamedTokens) -> Net: ...
def write_pnml(net: Net) -> bytes: ...
