"""Orders the strongly connected components of a call graph or a control-flow graph."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

_Node = TypeVar("_Node")


def in_order(
    starts: Iterable[_Node], onward: Callable[[_Node], Iterable[_Node]]
) -> list[list[_Node]]:
    """The components that the starts lead to, in topological order."""
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    pending = list(starts)
    graph.add_nodes_from(pending)
    while pending:
        node = pending.pop()
        for target in onward(node):
            if target not in graph:
                pending.append(target)
            graph.add_edge(node, target)
    groups = networkx.condensation(graph)
    return [list(groups.nodes[at]["members"]) for at in networkx.topological_sort(groups)]
