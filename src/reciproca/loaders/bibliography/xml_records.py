"""Stream the children of an XML file's root. Nothing that the file names is ever opened."""

import codecs
import re
from collections.abc import Collection, Iterator
from functools import partial
from html.entities import name2codepoint
from itertools import chain
from typing import Any

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import DEEPEST_NESTING, check_record_size

Element = Any

_BLOCK = 64 * 1024
_PAST_A_LIMIT = f"the XML is past a limit: {DEEPEST_NESTING} levels, 10 MB in one text, or entities that multiply it."
# All that dblp.dtd adds to a document is HTML's named characters, so this stands in for it and for any other DTD.
_DTD = "".join(f'<!ENTITY {name} "&#{code};">' for name, code in name2codepoint.items() if code > 127)


def root_name(file: InputFile) -> str | None:
    found = re.search(r"<(\w[\w.-]*)[\s>/]", file.head) if file.head.lstrip().startswith("<") else None
    return found[1] if found else None


def text_of(element: Element | None) -> str:
    """With the text of inline markup, such as <i>."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def xml_records(file: InputFile, tags: Collection[str]) -> Iterator[tuple[int, Element]]:
    """The elements with these tags, each with its line. An element lasts until the next is asked for."""
    from lxml import etree

    class StandIn(etree.Resolver):  # type: ignore[misc]
        def resolve(self, address: str | None, public_id: str | None, context: object) -> object:
            if not (address or "").endswith(".dtd"):
                raise InputError(f"it refers to {address!r}, and other files are never read on XML's word.")
            return self.resolve_string(_DTD, context)

    parser = etree.XMLPullParser(
        tag=list(tags),
        load_dtd=True,
        resolve_entities=True,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        encoding=file.options.encoding and "utf-8",
    )
    parser.resolvers.add(StandIn())
    line, size, elements = 1, 0, 0
    try:
        with file.open() as stream:
            blocks: Iterator[bytes] = iter(partial(stream.read, _BLOCK), b"")
            if file.options.encoding:  # libxml2 knows fewer encodings than Python
                blocks = map(str.encode, codecs.iterdecode(blocks, file.options.encoding))
            for block in chain([next(blocks, b"").lstrip()], blocks):
                parser.feed(block)
                elements += block.count(b"<") - block.count(b"</")
                check_record_size(size := size + len(block), line, elements)
                for _, element in parser.read_events():
                    line, size, elements = element.sourceline, 0, 0
                    yield line, element
                    _release(element)
        parser.close()
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
            raise InputError(f"line {error.lineno}: {_PAST_A_LIMIT}") from error
        raise InputError(f"the XML is broken or cut short: {error.msg}.") from error


def _release(element: Element) -> None:
    element.clear()
    for finished in (element, *element.iterancestors()):
        while finished.getprevious() is not None and finished.getparent() is not None:
            del finished.getparent()[0]
