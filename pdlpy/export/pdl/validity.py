"""Keeps a case to the ops for which its new ops fit their definitions, as `apply` would.

Where types are open, a new op is valid if the matched ops promise all that it needs: `arith.muli`
has integers, so an `arith.addi` can take its operands. Otherwise the case is split by type.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from attrs import evolve

from pdlpy.dialects.attribute_kinds import ANY_KIND
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.type_rules import ANY_TYPE, Constraint, EachOf, ElementOf, ShapedLike
from pdlpy.dialects.verify import Candidate
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl import choices
from pdlpy.export.pdl.definitions import groups_of
from pdlpy.export.pdl.graph import SIDES, NeverError, PdlGraph, PdlNode
from pdlpy.export.pdl.rewrite import CaseRewrite, CreatedOp, named
from pdlpy.rules import builtins as fn


def require_valid_ops(graph: PdlGraph, rewrite: CaseRewrite) -> None:
    promised = {fact for op in rewrite.matched for fact, _ in _facts(graph, op)}
    for position, new in enumerate(rewrite.created):
        definition = graph.definition(new.op)
        if not definition.is_known:
            continue
        operands, results = (_types(graph, graph.values(new.op, side)) for side in SIDES)
        _check_attributes(graph, new, rewrite.matched)
        is_counted = all(new.op.known(side.length) is not None for side in SIDES)
        nodes = [*operands, *results, *(attribute.leader for attribute in new.attributes.values())]
        if is_counted and all(node.constant is not None for node in nodes):
            attributes = {
                key: attribute.leader.constant for key, attribute in new.attributes.items()
            }
            candidate = Candidate(
                definition, [operand.constant for operand in operands], attributes
            )
            if candidate.fault([result.constant for result in results]):
                raise NeverError
        elif not _is_promised(graph, new, promised):
            raise _choice(graph, new, rewrite.created[: position + 1])
        promised.update(fact for fact, _ in _facts(graph, new.op))


def _types(graph: PdlGraph, values: Sequence[PdlNode]) -> tuple[PdlNode, ...]:
    return tuple(graph.type_of(value).leader for value in values)


def _facts(graph: PdlGraph, op: PdlNode) -> Iterator[tuple[Hashable, bool]]:
    """What holds of the op if it is valid, beyond the equal types that the graph has merged.

    Each comes with whether it only says what a result's type is.
    """
    groups, signature = groups_of(graph, op), graph.definition(op).signature
    if signature is None:
        return
    results = {result.name for result in signature.results}

    def argument(name: str) -> Hashable:
        if name in groups:
            return tuple(node.constant or node for node in _types(graph, groups[name].values))
        attribute = op.get(fn.ATTR_OF, name)
        return name if attribute is None else attribute.constant or attribute

    for name, (rule, values) in groups.items():
        if isinstance(rule, Constraint) and rule is not ANY_TYPE:
            for type_ in _types(graph, values):
                if not (type_.constant and rule.accepts(type_.constant)):
                    yield (rule.description, type_), name in results
        elif isinstance(rule, ElementOf | ShapedLike | EachOf):
            unnamed = evolve(rule, group="")
            yield (unnamed, argument(rule.group), argument(name)), name in results
    for name, arguments in signature.requirements:
        yield (name, *map(argument, arguments)), False


def _is_promised(graph: PdlGraph, new: CreatedOp, promised: set[Hashable]) -> bool:
    definition = graph.definition(new.op)
    signature = definition.signature
    if signature is None or not definition.is_exact:
        return True
    shown = groups_of(graph, new.op)
    for side, groups in zip(SIDES, (signature.operands, signature.results)):
        is_anything = [(group.least, group.most, group.type) for group in groups] == [
            (0, None, ANY_TYPE)
        ]
        count = new.op.known(side.length)
        fits = all(group.name in shown for group in groups) if groups else count == 0
        if not (fits or (is_anything and not signature.requirements)):
            return False
    is_inferred = new.types is None
    facts = _facts(graph, new.op)
    return all(fact in promised or (is_inferred and of_result) for fact, of_result in facts)


def _choice(graph: PdlGraph, new: CreatedOp, made: Sequence[CreatedOp]) -> Exception:
    values = [value for new_op in made for side in SIDES for value in graph.values(new_op.op, side)]
    for type_ in reversed(_types(graph, values)):
        if type_.constant is None and not type_.term.variables:
            choice = choices.for_new_op(graph, type_, named(new.op))
            if choice.options:
                return choice
    problem = f"MLIR does not check that {named(new.op)} fits its definition; write out its types"
    return UnsayableError(problem, new.location)


def _check_attributes(graph: PdlGraph, new: CreatedOp, matched: Sequence[PdlNode]) -> None:
    definition = graph.definition(new.op)
    if not definition.is_exact:
        return
    if not _has_its_keys(definition, new.attributes):
        raise NeverError
    for key, attribute in new.attributes.items():
        wanted = definition.attribute_named(key)
        if (constant := attribute.leader.constant) is not None:
            if not wanted.accepts(constant):
                raise NeverError
            continue
        sources = (
            graph.definition(op).attribute_named(own_key).description
            for op in matched
            for own_key, held in op.all(fn.ATTR_OF).items()
            if held is attribute.leader
        )
        takes_anything = wanted.kind is ANY_KIND and wanted.condition is None
        if key == SEGMENTS or not (takes_anything or wanted.description in sources):
            problem = f"MLIR does not check that {named(new.op)} gets {wanted.description} as {key}"
            raise UnsayableError(problem, new.location)


def _has_its_keys(definition: OpDefinition, given: Mapping[str, PdlNode]) -> bool:
    own = definition.attributes
    are_allowed = all(key in own or definition.takes_freely(key) for key in given)
    return are_allowed and all(key in given for key in own if own[key].required)
