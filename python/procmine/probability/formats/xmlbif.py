"""XMLBIF 0.3."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from procmine.errors import ModelError

from ..definition import Definition
from ..variables import Variable
from . import assembly, naming
from .assembly import Family


def write(definition: Definition) -> bytes:
    root = Element("BIF", VERSION="0.3")
    network = SubElement(root, "NETWORK")
    SubElement(network, "NAME").text = "unknown"
    # XML cannot hold a control character, and readers strip the spaces around a name.
    texts = [text for variable in definition.variables for text in (variable.name, *variable.states)]
    if all(text and text.isprintable() and text == text.strip() for text in texts):
        written = [Variable(real.name, real.states) for real in definition.variables]
    else:
        written = naming.stand_ins(definition.variables)
    for real, node in zip(definition.variables, written, strict=True):
        element = SubElement(network, "VARIABLE", TYPE="nature")
        _add(element, "NAME", node.name)
        _add(element, "OUTCOME", *node.states)
        note = naming.note(real, node)
        _add(element, "PROPERTY", f"{naming.NOTE} = {note}" if note else "")
    for node, parents, table in zip(written, definition.parents, definition.tables, strict=True):
        element = SubElement(network, "DEFINITION")
        _add(element, "FOR", node.name)
        _add(element, "GIVEN", *(written[parent].name for parent in parents))
        _add(element, "TABLE", " ".join(naming.number_texts(table.tolist())))
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, "UTF-8", xml_declaration=True)
    return content + b"\n"


def _add(parent: Element, tag: str, *texts: str) -> None:
    for text in texts:
        SubElement(parent, tag).text = text


def read(content: bytes, memory_limit: int) -> Definition:
    try:
        root = ElementTree.fromstring(assembly.decoded(content).lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise ModelError(f"it is not XML, or it is cut off ({error})") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].upper()
    if len(networks := list(root.iter("NETWORK"))) != 1:
        raise ModelError(f"it has {len(networks)} NETWORK elements, and XMLBIF for one network has one")
    ids, variables, families = [], [], []
    for element in networks[0].findall("VARIABLE"):
        ids.append(name := _text(element, "NAME"))
        if (kind := element.get("TYPE", "nature")) in ("decision", "utility"):
            raise ModelError(f"{name!r} is a {kind} node; only chance nodes can be read")
        notes = (text.partition("=")[2].strip() for text in _texts(element, "PROPERTY") if text.startswith(naming.NOTE))
        variables.append(naming.restored(Variable(name, _texts(element, "OUTCOME")), next(notes, None)))
    for element in (*networks[0].findall("DEFINITION"), *networks[0].findall("PROBABILITY")):
        name = _text(element, "FOR")
        families.append(Family(name, _texts(element, "GIVEN"), assembly.numbers(_text(element, "TABLE").split(), name)))
    return assembly.assembled(ids, variables, families)


def _texts(parent: Element, tag: str) -> tuple[str, ...]:
    return tuple((element.text or "").strip() for element in parent.findall(tag))


def _text(parent: Element, tag: str) -> str:
    if len(texts := _texts(parent, tag)) != 1:
        raise ModelError(f"a {parent.tag} has {len(texts)} {tag} elements, and needs one")
    return texts[0]
