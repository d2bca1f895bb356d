"""Models from files."""

from procmine._core import formats
from procmine._files import StrPath, read_bytes
from procmine.errors import ModelError, OptionError

from .petri_net import PetriNet, Places, stated_marking
from .process_model import ProcessModel


def read_model(
    path: StrPath,
    *,
    initial_marking: Places | None = None,
    final_marking: Places | None = None,
    process: str | None = None,
) -> ProcessModel:
    """The model in a PNML or BPMN 2.0 file. It has no scores until it is checked against a log.

    A marking that a PNML file lacks is inferred from the net's only source or sink place. Where that fails, or to
    overrule the file, give it as a place name, a list of names, or a dict of names and token counts.
    `process` picks one of several processes in a BPMN file, by its name, its id or the name of its pool.
    """
    initial, final = stated_marking(initial_marking), stated_marking(final_marking)
    if not isinstance(process, str | None):
        raise OptionError(f"process must be the name or id of a process or pool, not {process!r}")
    try:
        net = formats.read_model(read_bytes(path), initial, final, process)
    except ModelError as error:
        raise ModelError(f"cannot read {path}: {error}") from None
    return ProcessModel(PetriNet._wrap(net))
