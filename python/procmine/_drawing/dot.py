"""A diagram in Graphviz's language, for those who want to restyle it."""

from . import palette, text
from .diagram import Diagram, Shape

_SMALL = "fixedsize=true, width=0.4, height=0.4"
_GATEWAY = "shape=diamond, fixedsize=true, width=0.55, height=0.55, fontsize=18"
# Attributes, fill, and the symbol that an unlabelled node shows.
_STYLES: dict[Shape, tuple[str, str, str]] = {
    "box": (f'shape=box, style="rounded,filled", color="{palette.BLUE}"', palette.PALE_BLUE, ""),
    "start": (f'shape=circle, {_SMALL}, color="{palette.GREEN}"', palette.PALE_GREEN, ""),
    "end": (f'shape=circle, {_SMALL}, color="{palette.RED}", penwidth=3', palette.PALE_RED, ""),
    "exclusive": (f'{_GATEWAY}, color="{palette.ORANGE}"', palette.PALE_ORANGE, "\N{MULTIPLICATION SIGN}"),
    "parallel": (f'{_GATEWAY}, color="{palette.GREEN}"', palette.PALE_GREEN, "+"),
    "place": (f"shape=circle, {_SMALL}", palette.PAPER, ""),
    "final place": (f"shape=doublecircle, {_SMALL}", palette.PAPER, ""),
    "silent": ("shape=box, fixedsize=true, width=0.15, height=0.4", palette.INK, ""),
}


def source(diagram: Diagram) -> bytes:
    lines = [
        "digraph {",
        f"  rankdir={'TB' if diagram.downward else 'LR'};",
        '  node [fontname="Helvetica", fontsize=11, style=filled];',
        f'  edge [fontname="Helvetica", fontsize=9, color="{palette.MUTED}"];',
    ]
    for index, node in enumerate(diagram.nodes):
        attributes, fill, symbol = _STYLES[node.shape]
        label = _quoted(node.label or symbol, node.note, *(caption for caption, _ in node.bars))
        lines.append(f"  n{index} [label={label}, {attributes}, fillcolor={_quoted(node.fill or fill)}];")
    for edge in diagram.edges:
        label = f", label={_quoted(edge.label)}" if edge.label else ""
        colour = f", color={_quoted(edge.colour)}" if edge.colour else ""
        lines.append(f"  n{edge.source} -> n{edge.target} [penwidth={edge.width:.3g}{label}{colour}];")
    return "\n".join([*lines, "}\n"]).encode()


def _quoted(*lines: str) -> str:
    # Graphviz expands HTML entities even in a plain string.
    escaped = (text.legible(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(filter(None, escaped)) + '"'
