"""The def-use graph: a networkx.MultiDiGraph, and the dictionaries that it is made of.

Rewrites go to those dictionaries directly, since networkx's methods and views cost three times as
much. The graph object is put around them on first use: importing networkx takes longer than
annotating a large model.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from networkx import MultiDiGraph

Node = TypeVar("Node")
_Data = dict[str, object]  # networkx keeps one for each node and edge; ours stay empty
_Edges = dict[int, _Data]  # those between two nodes, by operand index


class DefUse(Generic[Node]):
    """An edge leads from a definition to each of its users. Both directions share its entry."""

    def __init__(self) -> None:
        self._nodes: dict[Node, _Data] = {}
        self._users: dict[Node, dict[Node, _Edges]] = {}
        self._sources: dict[Node, dict[Node, _Edges]] = {}
        self._graph: MultiDiGraph[Any] | None = None

    @property
    def graph(self) -> MultiDiGraph[Any]:
        if self._graph is None:
            import networkx

            # The factories are set on this one object, so that its copies get their own storage.
            graph: Any = object.__new__(networkx.MultiDiGraph)
            graph.node_dict_factory = lambda: self._nodes
            graph.adjlist_outer_dict_factory = iter((self._users, self._sources)).__next__
            graph.__init__()
            del graph.node_dict_factory, graph.adjlist_outer_dict_factory
            graph.__networkx_cache__ = None  # it would go stale, since rewrites pass networkx by
            self._graph = graph
        assert self._graph is not None
        return self._graph

    def add_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._nodes[node], self._users[node], self._sources[node] = {}, {}, {}

    def remove_node(self, node: Node) -> None:
        for user in self._users.pop(node):
            del self._sources[user][node]
        for source in self._sources.pop(node):
            del self._users[source][node]
        del self._nodes[node]

    def add_edge(self, source: Node, user: Node, index: int) -> None:
        edges = self._sources[user].get(source)
        if edges is None:
            edges = self._sources[user][source] = self._users[source][user] = {}
        edges[index] = {}

    def remove_edge(self, source: Node, user: Node, index: int) -> None:
        edges = self._sources[user][source]
        del edges[index]
        if not edges:
            del self._sources[user][source], self._users[source][user]

    def users(self, source: Node) -> Mapping[Any, Iterable[int]]:
        """Each user, with the indices of its operands that come from this source."""
        return self._users.get(source, {})
