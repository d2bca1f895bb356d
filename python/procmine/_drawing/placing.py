"""The call to graphlay. A process of the `Engine` runs this file, which therefore imports nothing from procmine."""

import json
import sys
from typing import Any

import graphlay


def place(graph: dict[str, Any], options: dict[str, Any]) -> dict[str, Any] | None:
    """The centres of the nodes, the routes and the bounds, or None if the graph is past a limit in `options`."""
    try:
        placed = graphlay.layout(graph, options=options)
    except graphlay.GraphlayError as error:
        if "limit" not in str(error):
            raise
        return None
    routes = [(edge["points"], edge.get("label_anchor")) for edge in placed.edges]
    return {"centres": [node["center"] for node in placed.nodes], "routes": routes, "bounds": placed.bounds}


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(place(*json.loads(request))), flush=True)
