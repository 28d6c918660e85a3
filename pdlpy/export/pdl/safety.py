"""Refuses a rewrite that is safe only where `apply` finds it so, since MLIR checks nothing."""

from collections.abc import Iterator

from pdlpy.analysis.symbol_tables import NAME_KEY
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.type_rules import EachOf
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl.graph import PdlGraph, PdlNode
from pdlpy.export.pdl.match import CaseMatch
from pdlpy.export.pdl.rewrite import CaseRewrite, definers, named
from pdlpy.ir.types import is_mutable
from pdlpy.rules import builtins as fn
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.builtins.symbols import CALL
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.rule import Rule, all_actions, terms_in
from pdlpy.rules.terms import subterms

_ACCESSES = Effects.READS, Effects.WRITES, Effects.READS_AND_WRITES


def check_safety(match: CaseMatch, rewrite: CaseRewrite) -> None:
    _check_users(match)
    _check_removals(match, rewrite)
    for new in rewrite.created:
        traits = match.graph.definition(new.op).traits
        if traits.terminator or traits.branches or traits.only_inside:
            problem = f"MLIR does not check that {named(new.op)} may stand where the root does"
            raise UnsayableError(problem, new.location)
        if new.op.known(fn.NAME) == CALL:
            problem = "PDL can neither declare the function of a call nor check its type"
            raise UnsayableError(problem, new.location)
    _check_memory(match, rewrite)
    _check_accumulators(match.rule)


def overlooked_attributes(rule: Rule, find: FindDefinition) -> Iterator[str]:
    """PDL cannot ask that an attribute is absent, as `apply` does of one that is overlooked."""
    awareness = Awareness(rule)
    for op, name in rule.graph.named.items():
        for key in awareness.overlooked_keys(op, name, find(name)):
            yield f"it also takes any {name} that has '{key}', and drops that"


def _check_accumulators(rule: Rule) -> None:
    awareness = Awareness(rule)
    for op, name in rule.graph.named.items():
        spellings = (meaning.functions.spellings.by_name.get(name) for meaning in MEANINGS)
        may_add = any(spelling and spelling.takes_bias for spelling in spellings)
        is_used = any(
            op.builtin is fn.DEFINER and value is op.args[0] for value in terms_in(rule.actions)
        )
        if may_add and not (is_used or awareness.passes_on(op, 2) or awareness.looks_into(op, 2)):
            raise UnsayableError(
                f"it would drop what a {name} adds to, and MLIR does not check that"
            )


def _check_users(match: CaseMatch) -> None:
    sought = {op.term for op in match.roots[1:]}
    for action in all_actions(match.rule.actions):
        if not sought.isdisjoint(subterms(terms_in(action))):
            raise UnsayableError(
                "its rewrite depends on an op among a value's users. MLIR may take another of"
                " them, and does not check that the values are then defined before their uses",
                action.location,
            )


def _check_removals(match: CaseMatch, rewrite: CaseRewrite) -> None:
    gone = [removal.op.leader for removal in rewrite.removed]
    sources = _sources(rewrite)
    for op, values, location in rewrite.removed:
        definition, problem = match.graph.definition(op), None
        traits = definition.traits
        if gone.count(op.leader) > 1 or any(new.op.leader is op.leader for new in rewrite.created):
            problem = f"it removes {named(op)} twice, or as a new op"
        elif op.leader in sources:
            problem = f"it still uses {named(op)}, which PDL erases when it replaces it"
        elif values is None and op.known(fn.RESULT_COUNT) != 0:
            problem = f"MLIR would erase {named(op)} even if a result is in use"
        elif traits.terminator or not (op.known(fn.NAME) or op.get(fn.RESULT, 0)):
            problem = f"MLIR would remove {named(op)} even if it ends its block"
        elif traits.function or NAME_KEY in definition.attributes:
            problem = f"MLIR would remove {named(op)} even if its symbol is in use"
        elif op.leader is not match.roots[0].leader:
            earlier = set(_inputs(op))
            if not all(
                isinstance(value, PdlNode) and value.leader in earlier for value in values or ()
            ):
                problem = (
                    f"{named(op)} is not its root, and MLIR does not check that what replaces it"
                    " is defined before each use"
                )
        if problem:
            raise UnsayableError(problem, location)


def _sources(rewrite: CaseRewrite) -> set[PdlNode | None]:
    """The ops whose results the rewrite uses."""
    used = [item for new in rewrite.created for item in new.operands]
    used += [item for removal in rewrite.removed for item in removal.values or ()]
    return {op for item in used for op in definers(item)}


def _inputs(op: PdlNode) -> list[PdlNode]:
    """The values that the op is computed from, as far as the match goes."""
    values = list(op.all(fn.OPERAND).values())
    for value in values:
        if definer := value.get(fn.DEFINER):
            values += (node for node in definer.all(fn.OPERAND).values() if node not in values)
    return values


def _check_memory(match: CaseMatch, rewrite: CaseRewrite) -> None:
    graph = match.graph
    others = (op for op in rewrite.matched if op.leader is not match.roots[0].leader)
    accesses = [op for op in others if _may_touch_memory(graph, op)]
    sources = _sources(rewrite)
    bypassed = [op for op in accesses if op.leader not in sources]
    is_beside_another = accesses[1:] or _may_touch_memory(graph, match.roots[0])
    if rewrite.removed and bypassed and is_beside_another:
        raise UnsayableError(
            f"it relates {named(bypassed[0])} to another access, and MLIR does not check that"
            " nothing writes to the memory in between",
            rewrite.removed[0].location,
        )
    for new in rewrite.created:
        if accesses and graph.definition(new.op).effects is not Effects.NONE:
            raise UnsayableError(
                f"{named(new.op)} may take over what {named(accesses[0])} does to memory, and"
                " MLIR does not check that nothing writes to it in between",
                new.location,
            )


def _may_touch_memory(graph: PdlGraph, op: PdlNode) -> bool:
    definition = graph.definition(op)
    if definition.effects not in _ACCESSES:
        return bool(op.known(fn.NAME) == CALL)
    results = definition.signature.results if definition.signature else ()
    if any(isinstance(result.type, EachOf) and result.type.only_tensors for result in results):
        return False  # it has a result, which it has only on tensors
    types = [value.known(fn.TYPE_OF) for value in op.all(fn.OPERAND).values()]
    is_listed = op.known(fn.OPERAND_COUNT) == len(types)
    return not is_listed or any(type_ is None or is_mutable(type_) for type_ in types)
