"""Each layer imports only from those below it, and no modules import each other in a circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import eigenlens

ROOT = Path(eigenlens.__file__).parent
LAYERS = [
    {"constants", "cores", "errors", "files", "parameters", "text"},
    {"numerics"},
    {"imaging"},
    {"sources"},
    {"subspace", "features"},
    {"store"},
    {"recognition"},
    {"tracking", "archive"},
    {"evaluation", "recognizer"},
    {""},  # the package itself, which exports the public names
    {"web"},
    {"cli"},
    {"__main__"},
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imported(path):
    """Wherever the statement stands: in a function, or for type checking only."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module


IMPORTS = {name: set(imported(path)) & MODULES.keys() for name, path in MODULES.items()}


def layer(module):
    return module.partition(".")[2].partition(".")[0]


def test_no_import_goes_up_or_sideways():
    upwards = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others
        if layer(other) != layer(module) and HEIGHT[layer(other)] >= max(1, HEIGHT[layer(module)])
    ]
    assert upwards == []


def test_no_import_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES) > 50
