"""graphlay holds the GIL and never looks for Ctrl-C, so a large graph is placed by another process."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from . import placing

# Up to here a layout is too short to be worth the 40 ms that a process costs.
_MOST_EDGES_IN_PROCESS = 100
_BOOTSTRAP = "import runpy, sys; sys.path[:] = sys.argv[2:]; runpy.run_path(sys.argv[1], run_name='__main__')"


class Engine:
    """Gives each thread that needs one a process, and ends them all when its block is left."""

    def __init__(self) -> None:
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._lock, self._stopped = threading.Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopped = True
        for child in self._children.values():
            with suppress(OSError), child:
                child.kill()

    def place(self, graph: dict[str, Any], options: dict[str, Any]) -> dict[str, Any] | None:
        # In a frozen application, the executable is that application and not Python.
        if len(graph["edges"]) > _MOST_EDGES_IN_PROCESS and sys.executable and not hasattr(sys, "frozen"):
            # If no process can be started, or the layout fails there, it is done here and says why.
            with suppress(OSError, ValueError):
                child = self._child()
                assert child.stdin and child.stdout  # noqa: PT018
                child.stdin.write(json.dumps([graph, options]).encode() + b"\n")
                child.stdin.flush()
                placed: dict[str, Any] | None = json.loads(child.stdout.readline())
                return placed
        self._require_running()
        return placing.place(graph, options)

    def _child(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-S", "-P", "-c", _BOOTSTRAP, placing.__file__, *sys.path]
        with self._lock:
            self._require_running()
            if (thread := threading.get_ident()) not in self._children:
                # In a session of its own, Ctrl-C does not reach it and look like a failure.
                pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
                self._children[thread] = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
                )
            return self._children[thread]

    def _require_running(self) -> None:
        if self._stopped:
            raise RuntimeError("the layout was stopped")
