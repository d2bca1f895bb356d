"""Process mining: discover a Pareto front of sound models, check conformance, and ask how likely things are."""

import lazy_loader

import procmine._forking  # noqa: F401  (it must see every fork)

# The public names are listed in __init__.pyi and load on first use, so that the command line starts at once.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        import procmine._preload  # noqa: F401
    return _load(name)
