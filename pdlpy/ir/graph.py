"""The def-use graph as a networkx.MultiDiGraph, for programs that ask for it.

pdlpy itself reads each value's own uses. Importing networkx takes longer than annotating a large
model, so the graph is made on first use. From then on `mutation` keeps it current.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pdlpy import collector
from pdlpy.ir.nodes import Document, Op, Value

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def graph_of(document: Document) -> MultiDiGraph[Any]:
    if document._graph is None:
        import networkx

        with collector.paused():
            document.finish_moves()
            graph: MultiDiGraph[Any] = networkx.MultiDiGraph()
            add_ops(graph, list(document.walk()))
            document._graph = graph
    return document._graph


def add_ops(graph: MultiDiGraph[Any], ops: Sequence[Op]) -> None:
    graph.add_nodes_from(_nodes(ops))
    for op in ops:
        for index, value in enumerate(op.operand_list):
            graph.add_edge(value.definition or value, op, index)


def remove_ops(graph: MultiDiGraph[Any], ops: Sequence[Op]) -> None:
    graph.remove_nodes_from(_nodes(ops))


def move_edge(graph: MultiDiGraph[Any], old: Value, new: Value, user: Op, index: int) -> None:
    graph.remove_edge(old.definition or old, user, index)
    graph.add_edge(new.definition or new, user, index)


def _nodes(ops: Sequence[Op]) -> Iterator[Op | Value]:
    yield from ops
    for op in ops:
        for region in op.regions:
            for block in region.blocks:
                yield from block.arguments
