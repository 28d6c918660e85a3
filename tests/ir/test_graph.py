"""`module.graph` is a view of the IR. Each test holds it against a graph built the plain way."""

import time

import networkx
import pytest

import pdlpy
from pdlpy.analysis.blocks import regions_of
from pdlpy.ir.drafts import add_region, draft_op

TEXT = """
func.func @f(%x: i32, %n: index, %t: tensor<4xf32>) -> i32 {
  %zero = arith.constant 0 : i32
  %both:2 = "toy.pair"(%x, %x) : (i32, i32) -> (i32, i32)
  %a = arith.addi %both#1, %zero : i32
  %b = arith.addi %a, %zero : i32
  %c = arith.muli %b, %both#0 : i32
  %loop = scf.for %i = %n to %n step %n iter_args(%sum = %c) -> (i32) {
    %d = arith.subi %sum, %b : i32
    scf.yield %d : i32
  }
  %dead = "toy.dead"() ({
  ^bb0(%inner: i32):
    "toy.yield"(%inner, %x) : (i32, i32) -> ()
  }) : () -> i32
  %e = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %loop : i32
}
"""
RULES = """
pattern add_zero priority 1 {
  o = arith.addi(x, arith.constant() {value = 0})
  replace o with x
}
pattern expand priority 1 {
  o = arith.subi(x, y)
  replace o with arith.xori(x, arith.ori(y, y))
}
pattern drop priority 1 {
  o = toy.dead()
  erase o
}
"""


def plain_graph(module):
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from(module.walk())
    for op in module.walk():
        for region in op.regions:
            for block in region.blocks:
                graph.add_nodes_from(block.arguments)
    for op in module.walk():
        for index, value in enumerate(op.operands):
            graph.add_edge(value.definition or value, op, index)
    return graph


def contents(graph):
    edges = list(graph.edges(keys=True, data=True))
    return list(graph.nodes(data=True)), edges, {node: dict(graph.pred[node]) for node in graph}


def rewrite(module):
    result = pdlpy.apply(pdlpy.parse_patterns(RULES), module)
    assert result.counts == {"add_zero": 2, "expand": 1, "drop": 1}


QUESTIONS = {
    "itself": contents,
    "copy": lambda graph: contents(graph.copy()),
    "conversion": lambda graph: list(networkx.DiGraph(graph).edges),
    "constructor": lambda graph: contents(networkx.MultiDiGraph(graph)),
    "reverse": lambda graph: contents(graph.reverse()),
    "reversed view": lambda graph: contents(graph.reverse(copy=False)),
    "subgraph": lambda graph: contents(graph.subgraph(list(graph)[2:]).copy()),
    "small subgraph": lambda graph: set(graph.subgraph(list(graph)[1:4]).edges),
    "edge subgraph": lambda graph: set(graph.edge_subgraph(list(graph.edges)[:3]).edges),
    "undirected": lambda graph: list(graph.to_undirected().edges),
    "undirected view": lambda graph: dict(graph.to_undirected(as_view=True).degree),
    "degrees": lambda graph: [dict(graph.in_degree), dict(graph.degree(list(graph)[:3]))],
    "counts": lambda graph: (len(graph), graph.number_of_edges(), str(graph)),
    "topological order": lambda graph: list(networkx.topological_sort(graph)),
    "longest path": networkx.dag_longest_path,
    "ancestors": lambda graph: [networkx.ancestors(graph, node) for node in graph],
    "components": lambda graph: list(networkx.weakly_connected_components(graph)),
    "distances": lambda graph: dict(networkx.all_pairs_dijkstra_path_length(graph)),
    "closure": lambda graph: set(networkx.transitive_closure(graph).edges),
    "numbered": lambda graph: list(networkx.convert_node_labels_to_integers(graph).edges),
}


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_networkx_answers_as_for_a_plain_graph_before_and_after_rewrites(question):
    module = pdlpy.parse_ir(TEXT)
    graph = module.graph
    assert question(graph) == question(plain_graph(module))
    rewrite(module)
    assert question(graph) == question(plain_graph(module))
    assert module.graph is graph


def test_only_what_is_in_the_module_is_a_node():
    module = pdlpy.parse_ir(TEXT)
    graph, before = module.graph, list(module.graph)
    rewrite(module)
    gone = set(before) - set(plain_graph(module))
    assert {node.name for node in gone} >= {"arith.addi", "toy.yield", "%inner"}
    named = next(op for op in module.walk() if op.name == "linalg.exp")
    implied = regions_of(named)[0].blocks[0]
    draft = draft_op("toy.new", named.block, named.offset, [], {}, [])
    drafted = add_region(draft, [named.results[0].type])
    strangers = [*gone, *implied.ops, *implied.arguments, draft, *drafted.arguments]
    for stranger in (*strangers, *pdlpy.parse_ir(TEXT).graph, named.results[0], "%x"):
        assert stranger not in graph
        with pytest.raises(networkx.NetworkXError):
            graph.successors(stranger)


def test_the_graph_is_read_only_and_its_copy_is_not():
    graph = pdlpy.parse_ir(TEXT).graph
    edge = next(iter(graph.edges))
    changes = [
        lambda graph: networkx.set_node_attributes(graph, 1, "cost"),
        lambda graph: graph.edges[edge].update(weight=2),
        lambda graph: graph.remove_edge(*edge),
        lambda graph: graph.add_node("new"),
    ]
    for change in changes:
        with pytest.raises(networkx.NetworkXError):
            change(graph)
        change(graph.copy())
        change(graph.reverse().reverse())


def test_a_value_with_many_users_does_not_make_an_algorithm_quadratic():
    lines = "".join(f"%{number} = arith.addi %x, %x : i32\n" for number in range(10_000))
    graph = pdlpy.parse_ir(f"func.func @f(%x: i32) {{\n{lines}return\n}}").graph
    start = time.process_time()
    assert all(graph.has_edge(*edge) and len(graph) for edge in graph.edges)
    assert time.process_time() - start < 5
