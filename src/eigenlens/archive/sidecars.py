"""Names as keywords in an XMP sidecar, beside a photo that is never touched."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lxml import etree

from eigenlens import constants
from eigenlens.errors import DataError
from eigenlens.files import replacing
from eigenlens.recognition.answers import Identification
from eigenlens.text import printable

PARENT = "eigenlens"
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "eigenlens": "urn:eigenlens:xmp:1/",
}
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">
 </rdf:RDF>
</x:xmpmeta>""".encode()
_LARGEST = 20_000_000  # bytes
# These part the levels of a hierarchy, so within a name they give way to look-alikes.
_NO_LEVELS = str.maketrans("|/", "\N{BROKEN BAR}\N{DIVISION SLASH}")


def keywords_for(answer: Identification) -> list[str]:
    """Catalogues show a hierarchy's last level alone too, so doubt must be in the name itself."""
    return [
        printable(each.label) + " (unsure)" * (each.confidence < constants.SURE)
        for each in answer.named
    ]


def write_keywords(photo: str, keywords: list[str]) -> None:
    """Put these in place of our earlier ones. The file is written only if that changes it."""
    path = Path(f"{photo}.xmp")
    try:
        packet = _Packet(_content(path))
        _replace_ours(packet, keywords)
        if packet.changed:
            if path.exists() and not os.access(path, os.W_OK):
                raise ValueError("it is read-only")
            with replacing(path) as new:
                new.write_bytes(packet.content())
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "msg", error)
        raise DataError(f"{path}: left alone ({cause}); mend it, or move it away") from None


def _content(path: Path) -> bytes:
    if not os.path.lexists(path):
        return _EMPTY
    if not path.is_file() or path.stat().st_size > _LARGEST:
        raise ValueError(f"it is no file of up to {_LARGEST // 10**6} MB")
    return path.read_bytes()


def _replace_ours(packet: _Packet, keywords: list[str]) -> None:
    flat, added = packet.items("dc:subject"), packet.items("eigenlens:added")
    hierarchies = {"lr:hierarchicalSubject": "|"}
    if packet.items("digiKam:TagsList"):  # where it exists, digiKam and Immich read only that
        hierarchies["digiKam:TagsList"] = "/"
    theirs = [word for word in flat if word not in added]
    for name, separator in hierarchies.items():
        parent, old = PARENT + separator, packet.items(name)
        others = [path for path in old if not path.startswith(parent)]
        # The user may since have filed one of our words under a parent of their own.
        theirs += [word for path in others if (word := path.split(separator)[-1]) in flat]
        if keywords and not old:  # darktable ignores the flat keywords once there is a hierarchy
            others = [word for word in flat if word not in added]
        packet.set(name, others + [parent + word.translate(_NO_LEVELS) for word in keywords])
    packet.set("dc:subject", theirs + keywords)
    packet.set("eigenlens:added", [word for word in keywords if word not in theirs])


class _Packet:
    """An XMP document, whose lists of text can be changed while all else stays as it is."""

    def __init__(self, content: bytes) -> None:
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
        self._tree, self.changed = etree.fromstring(content, parser).getroottree(), False
        if self._tree.docinfo.doctype:
            raise ValueError("it declares a document type or entities")
        if len(found := self._tree.xpath("//rdf:RDF", namespaces=_NAMESPACES)) != 1:
            raise ValueError("it is not XMP")
        self._rdf = found[0]

    def content(self) -> bytes:
        return etree.tostring(self._tree, encoding="utf-8", xml_declaration=False) + b"\n"

    def items(self, name: str) -> list[str]:
        return [item.text or "" for item in self._find(f"{name}/*/rdf:li")]

    def set(self, name: str, wanted: Iterable[str]) -> None:
        wanted = dict.fromkeys(wanted)
        for item in self._find(f"{name}/*/rdf:li"):
            if (item.text or "") not in wanted:
                item.getparent().remove(item)
                self.changed = True
        present = self.items(name)
        for text in wanted:
            if text not in present:
                _child(self._list(name), "rdf:li").text = text
                self.changed = True

    def _list(self, name: str) -> Any:
        if lists := self._find(f"{name}/rdf:Bag") or self._find(f"{name}/rdf:Seq"):
            return lists[0]
        if self._find(name) or self._find(f"@{name}"):
            raise ValueError(f"its {name} is not a list")
        about = self._find("@rdf:about")  # all the descriptions of a packet must agree on it
        description = _child(self._rdf, "rdf:Description", name.partition(":")[0])
        description.set(_qualified("rdf:about"), str(about[0]) if about else "")
        return _child(_child(description, name), "rdf:Bag")

    def _find(self, path: str) -> list[Any]:
        return self._rdf.xpath(f"rdf:Description/{path}", namespaces=_NAMESPACES)


def _child(parent: Any, name: str, *prefixes: str) -> Any:
    child = etree.SubElement(parent, _qualified(name), nsmap={p: _NAMESPACES[p] for p in prefixes})
    child.tail = "\n"
    return child


def _qualified(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"
