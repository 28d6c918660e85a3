"""The IR's def-use graph, as a read-only `networkx.MultiDiGraph`.

networkx reads a graph through three mappings: its nodes, their successors and their predecessors.
Its own views, such as `subgraph`, put other mappings in their place. So does this one: the nodes
are the ops and block arguments, predecessors come from operands, and successors from uses. So a
rewrite has no graph to update.

`%0 = arith.muli %x, %x` has the edges `(x, muli, 0)` and `(x, muli, 1)`.

Importing networkx takes longer than annotating a large model, so `Module.graph` imports this module
on first use.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, TypeVar, cast

import networkx

from pdlpy.ir.nodes import Block, Document, Op, Value
from pdlpy.ir.order import position

_Vertex = Op | Value
_Edges = Iterable[tuple[_Vertex, int]]  # the other end of each, and the operand's index
_Entry = TypeVar("_Entry")


def def_use_graph(document: Document) -> "networkx.MultiDiGraph[Any]":
    graph: Any = networkx.MultiDiGraph()
    graph._node = _ByVertex(document, lambda vertex: _NO_DATA)
    graph._succ = _ByVertex(document, lambda vertex: _by_neighbour(_edges_out(vertex)))
    graph._pred = _ByVertex(document, lambda vertex: _by_neighbour(_edges_in(vertex)))
    graph.__networkx_cache__ = None  # networkx would not hear of a rewrite, to clear it
    return cast("networkx.MultiDiGraph[Any]", networkx.freeze(graph))


def _edges_in(vertex: _Vertex) -> _Edges:
    operands = vertex.operand_list if isinstance(vertex, Op) else ()
    return [(value.definition or value, index) for index, value in enumerate(operands)]


def _edges_out(vertex: _Vertex) -> _Edges:
    """In the order of the text, whatever order the rewrites came in."""
    values = vertex._results if isinstance(vertex, Op) else (vertex,)
    uses = (use for value in values for use in value.uses)
    return sorted(uses, key=lambda use: (position(use[0]), use[1]))


def _by_neighbour(edges: _Edges) -> dict[_Vertex, dict[int, "_NoData"]]:
    neighbours: dict[_Vertex, dict[int, _NoData]] = {}
    for neighbour, index in edges:
        neighbours.setdefault(neighbour, {})[index] = _NO_DATA
    return neighbours


class _ByVertex(Mapping[_Vertex, _Entry]):
    """Maps each op and block argument that is in the document now to what `read` says of it.

    Algorithms ask for `graph[u][v]` or `len(graph)` at each step, which would make them quadratic.
    So answers are memoized until the next rewrite.
    """

    def __init__(self, document: Document, read: Callable[[_Vertex], _Entry]) -> None:
        self._document = document
        self._read = read
        self._revision = document.revision
        self._entries: dict[_Vertex, _Entry] = {}
        self._vertices: list[_Vertex] | None = None

    def __contains__(self, vertex: object) -> bool:
        hash(vertex)  # networkx tells a list of nodes from a node by the TypeError
        return _is_in(self._document, vertex)

    def __getitem__(self, vertex: _Vertex) -> _Entry:
        self._forget_if_rewritten()
        if vertex not in self._entries:
            if vertex not in self:
                raise KeyError(vertex)
            self._entries[vertex] = self._read(vertex)
        return self._entries[vertex]

    def __iter__(self) -> Iterator[_Vertex]:
        return iter(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def _listed(self) -> list[_Vertex]:
        self._forget_if_rewritten()
        if self._vertices is None:
            ops = list(self._document.walk())
            blocks = (block for op in ops for region in op.regions for block in region.blocks)
            self._vertices = [*ops, *(value for block in blocks for value in block.arguments)]
        return self._vertices

    def _forget_if_rewritten(self) -> None:
        if self._revision != self._document.revision:
            self._revision, self._entries, self._vertices = self._document.revision, {}, None


def _is_in(document: Document, vertex: object) -> bool:
    """Not so for what is erased, only drafted, or only implied by a custom form."""
    if isinstance(vertex, Op):
        is_placed = vertex.span is not None or vertex._anchor is not None
        return is_placed and not vertex.erased and vertex.part.document is document
    if type(vertex) is Value and isinstance(vertex.owner, Block):
        return _is_in(document, vertex.owner.parent)
    return False


class _NoData(dict[str, Any]):
    """The attributes of each node and edge. The IR has no place to keep any."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise networkx.NetworkXError("a module's graph is read-only; change its copy()")

    __setitem__ = __ior__ = setdefault = update = _refuse


_NO_DATA = _NoData()
