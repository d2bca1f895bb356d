"""Calling graphlay. It holds the GIL and never looks for Ctrl-C, so a large graph goes to a process of its own.

That process runs this file, which therefore imports nothing from procmine.
"""

import json
import sys
from contextlib import suppress
from typing import Any

import graphlay

# Up to here a layout is too short to be worth the 40 ms that a process costs.
_MOST_EDGES_IN_PROCESS = 100
_BOOTSTRAP = "import runpy, sys; sys.path[:] = sys.argv[2:]; runpy.run_path(sys.argv[1], run_name='__main__')"


def place(graph: dict[str, Any], options: dict[str, Any]) -> dict[str, Any] | None:
    """The nodes, edges and bounds, or None if the graph is past a limit in `options`."""
    # In a frozen application, the executable is that application and not Python.
    if len(graph["edges"]) <= _MOST_EDGES_IN_PROCESS or not sys.executable or hasattr(sys, "frozen"):
        return _place(graph, options)
    import subprocess

    command = [sys.executable, "-S", "-P", "-c", _BOOTSTRAP, __file__, *sys.path]
    # Not `subprocess.run`, which waits a quarter of a second after Ctrl-C.
    with (
        suppress(OSError, json.JSONDecodeError),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child,
    ):
        assert child.stdin and child.stdout  # noqa: PT018
        try:
            with child.stdin:
                child.stdin.write(json.dumps([graph, options]).encode())
            placed: dict[str, Any] | None = json.load(child.stdout)
            return placed
        finally:
            child.kill()
    # Either no process can be started, or the engine failed and will now say why.
    return _place(graph, options)


def _place(graph: dict[str, Any], options: dict[str, Any]) -> dict[str, Any] | None:
    try:
        placed = graphlay.layout(graph, options=options)
    except graphlay.GraphlayError as error:
        if "limit" not in str(error):
            raise
        return None
    return {"nodes": placed.nodes, "edges": placed.edges, "bounds": placed.bounds}


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_place(*json.load(sys.stdin))))
