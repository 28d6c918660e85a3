"""Reads and writes the def-use graph, a networkx.MultiDiGraph.

This goes to the graph's own dictionaries, which networkx documents for its subclasses. Its methods
and views cost three times as much, and a rewrite calls them some twenty times.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pdlpy.ir.nodes import Op, Value


class DefUse:
    def __init__(self) -> None:
        import networkx

        self.graph: networkx.MultiDiGraph[Any] = networkx.MultiDiGraph()
        inside: Any = self.graph
        self._nodes, self._users, self._sources = inside._node, inside._succ, inside._pred

    def changed(self) -> None:
        """Drop what networkx's algorithms have remembered about the graph."""
        if cache := getattr(self.graph, "__networkx_cache__", None):
            cache.clear()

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
