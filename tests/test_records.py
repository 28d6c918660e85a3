"""Records are attrs classes. A NamedTuple is only for a few values that are unpacked.

Two NamedTuples of different classes are equal if their fields are. As members of one union,
`SameAs("x")` and `ElementOf("x")` would be one key of a dictionary.
"""

import ast
import importlib
import inspect
import pkgutil
from collections import namedtuple

import attrs
import pytest

import pdlpy
from pdlpy.records import frozen

MODULES = [
    "pdlpy",
    *(found.name for found in pkgutil.walk_packages(pdlpy.__path__, "pdlpy.")),
]


@pytest.fixture(scope="module")
def trees():
    modules = (importlib.import_module(name) for name in MODULES if not name.endswith("__main__"))
    return {module: ast.parse(inspect.getsource(module)) for module in modules}


def imported_modules(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def visible_names(module, tree):
    """With those that are imported in a function, or only for the type checker."""
    names = dict(vars(module))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pdlpy"):
            exec(ast.unparse(node), names)
    return names


def is_union(node):
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)


def members(node):
    return [*members(node.left), *members(node.right)] if is_union(node) else [node]


def resolve(node, names):
    match node:
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(owner, name) if inspect.ismodule(module := resolve(owner, names)):
            return getattr(module, name, None)
        case ast.Subscript(generic):
            return resolve(generic, names)
    return None


def named_tuples_in_unions(tree, names):
    """`Record | None` does not count, since None equals no tuple."""
    for union in filter(is_union, ast.walk(tree)):
        kinds = [member for member in members(union) if ast.unparse(member) != "None"]
        for kind in (resolve(member, names) for member in kinds):
            is_named_tuple = inspect.isclass(kind) and issubclass(kind, tuple) and kind is not tuple
            if is_named_tuple and len(kinds) > 1:
                yield kind.__name__


@pytest.mark.slow
def test_there_is_no_dataclass(trees):
    using = [module for module, tree in trees.items() if "dataclasses" in imported_modules(tree)]
    assert using == []


def test_no_member_of_a_union_is_a_named_tuple(trees):
    offenders = {
        f"{name} in {module.__name__}"
        for module, tree in trees.items()
        for name in named_tuples_in_unions(tree, visible_names(module, tree))
    }
    assert offenders == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("Either = Pair | int", {"Pair"}),
        ("def f(x: list[int | pdlpy.ir.order.Place | None]): ...", {"Place"}),
        ("isinstance(x, Pair[int] | str)", {"Pair"}),
        ("x: Pair | None", set()),
        ("x: tuple[Pair, ...] | int", set()),
    ],
)
def test_a_named_tuple_is_found_in_each_kind_of_union(trees, source, found):
    names = {"pdlpy": pdlpy, "Pair": namedtuple("Pair", "first second")}
    assert set(named_tuples_in_unions(ast.parse(source), names)) == found


@pytest.mark.parametrize("first", [hash, repr, lambda point: point != point])
def test_methods_that_are_written_late_are_those_of_attrs(first):
    @frozen
    class Point:
        x: int
        note: str = attrs.field(default="", eq=False, repr=False)

    @frozen
    class Pixel(Point):
        shade: int = 0

    held = Point(1).__eq__
    first(Point(1))
    written = Point.__eq__
    assert held(Point(1, "other")) is True and Point.__eq__ is written
    assert len({Point(1), Point(1, "other"), Point(2), Pixel(1), Pixel(1, shade=1)}) == 4
    assert Point(1) != Point(2) and Point(1) != Pixel(1) and Point(1) != (1,)
    assert (repr(Point(1)), repr(Pixel(1))) == ("Point(x=1)", "Pixel(x=1, shade=0)")
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        Point(1).x = 2


def test_a_records_own_methods_and_options_stay():
    @frozen
    class Named:
        name: str

        def __repr__(self):
            return self.name

    @frozen(eq=False)
    class Unique:
        name: str

    assert Named("a") == Named("a") and repr(Named("a")) == "a"
    assert Unique("a") != Unique("a")
