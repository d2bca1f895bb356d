"""A net as the bytes of a file or a picture."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from procmine._core import formats
from procmine._core.net import Net
from procmine._drawing import PICTURE_SUFFIXES, Diagram, normal_suffix, render
from procmine.errors import ModelError, OptionError

from .diagrams import Notes, bpmn_diagram, net_diagram, stated_notes

if TYPE_CHECKING:
    from procmine._drawing.geometry import Layout

Style: TypeAlias = Literal["auto", "bpmn", "petri"]

SUFFIXES = (".pnml", ".bpmn", *PICTURE_SUFFIXES)


def render_net(net: Net, suffix: str, style: Style, notes: Notes | None) -> bytes:
    suffix = normal_suffix(suffix, SUFFIXES)
    if style not in ("auto", "bpmn", "petri"):
        raise OptionError(f"style must be 'auto', 'bpmn' or 'petri', not {style!r}")
    if suffix == ".pnml":
        return formats.write_pnml(net)
    if suffix == ".bpmn":
        from procmine._drawing.layout import lay_out

        chart = formats.Flowchart(net)
        return bpmn_file(chart, lay_out(bpmn_diagram(chart, {})))
    return render(_diagram(net, style, stated_notes(notes)), suffix)


def _diagram(net: Net, style: Style, notes: Notes) -> Diagram:
    if style != "petri":
        try:
            return bpmn_diagram(formats.Flowchart(net), notes)
        except ModelError:
            if style == "bpmn":
                raise
    return net_diagram(net, notes)


def bpmn_file(chart: formats.Flowchart, layout: "Layout") -> bytes:
    bounds = [(frame.left, frame.top, frame.width, frame.height) for frame in layout.frames]
    return chart.write_bpmn(bounds, [route.points for route in layout.routes])
