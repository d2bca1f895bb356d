"""A network in our own format, which keeps every name and every bit."""

from dataclasses import asdict

from procmine import _documents

from ..definition import Definition, probabilities
from ..variables import Variable, Variables

_FORMAT = _documents.Format("network", version=1)


def write(definition: Definition) -> bytes:
    variables, parents, _ = definition
    nodes = [
        asdict(variable) | {"parents": [variables.names[parent] for parent in parents[n]], "table": definition.rows(n)}
        for n, variable in enumerate(variables)
    ]
    return _documents.write(_FORMAT, {"aliases": list(variables.aliases), "nodes": nodes})


def read(content: bytes) -> Definition:
    with _documents.parsed(_FORMAT, content) as document:
        nodes = document["nodes"]
        variables = Variables(map(Variable.from_fields, nodes), document["aliases"])
        tables = [probabilities(node["table"], repr(node["name"])).ravel() for node in nodes]
        return Definition(variables, [variables.numbers(node["parents"]) for node in nodes], tables)
