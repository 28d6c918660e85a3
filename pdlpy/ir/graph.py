"""The def-use graph: a networkx.MultiDiGraph, and the dictionaries that it is made of.

Rewrites go to those dictionaries directly, since networkx's methods and views cost three times as
much. The graph object is put around them on first use: importing networkx takes longer than
annotating a large model.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from networkx import MultiDiGraph

    from pdlpy.ir.nodes import Op, Value

_Adjacency = dict[Any, dict[Any, dict[int, dict[str, Any]]]]


class DefUse:
    def __init__(self) -> None:
        self._nodes: dict[Op | Value, dict[str, Any]] = {}
        self._users: _Adjacency = {}
        self._sources: _Adjacency = {}
        self._graph: Any = None

    @property
    def graph(self) -> MultiDiGraph[Any]:
        if self._graph is None:
            import networkx

            graph: Any = networkx.MultiDiGraph()
            graph._node, graph._succ, graph._pred = self._nodes, self._users, self._sources
            graph.__networkx_cache__ = None  # it would go stale, since rewrites pass networkx by
            self._graph = graph
        return self._graph  # type: ignore[no-any-return]

    def add_nodes(self, nodes: Iterable[Op | Value]) -> None:
        for node in nodes:
            self._nodes[node], self._users[node], self._sources[node] = {}, {}, {}

    def remove_node(self, node: Op | Value) -> None:
        for user in self._users.pop(node):
            del self._sources[user][node]
        for source in self._sources.pop(node):
            del self._users[source][node]
        del self._nodes[node]

    def add_use(self, value: Value, user: Op, index: int) -> None:
        source = value.definition or value
        edges = self._sources[user].get(source)
        if edges is None:
            edges = self._sources[user][source] = self._users[source][user] = {}
        edges[index] = {}
        value._use_count += 1

    def remove_use(self, value: Value, user: Op, index: int) -> None:
        source = value.definition or value
        edges = self._sources[user][source]
        del edges[index]
        if not edges:
            del self._sources[user][source], self._users[source][user]
        value._use_count -= 1

    def uses(self, value: Value) -> list[tuple[Op, int]]:
        users = self._users.get(value.definition or value, {})
        return [
            (user, index)
            for user, edges in users.items()
            for index in edges
            if user._operands[index] is value
        ]
