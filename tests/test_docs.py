import re
from pathlib import Path

from eigenlens.features.registry import NEWEST, build_extractor
from eigenlens.subspace.catalogue import METHODS

ROOT = Path(__file__).parent.parent


def test_the_docs_list_the_table_of_methods():
    page = (ROOT / "docs/methods.md").read_text("utf-8")
    for m in METHODS.values():
        row = f"| {m.class_name} | {m.labels} | {m.numerator} | {m.denominator} | {m.source} |"
        assert row in page


def test_the_docs_list_the_table_of_descriptors():
    page = (ROOT / "docs/recognition.md").read_text("utf-8")
    for name in NEWEST:
        assert f"| `{name}` | {build_extractor(name).length} |" in page


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
