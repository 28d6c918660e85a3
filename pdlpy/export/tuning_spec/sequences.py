"""Spells steps as the named sequences of the transform dialect."""

import re
from collections.abc import Mapping, Sequence

from attrs import astuple

from pdlpy.export.pattern_language.text import untaken
from pdlpy.export.tuning_spec import steps as kinds
from pdlpy.export.tuning_spec.entries import Settings
from pdlpy.export.tuning_spec.steps import Step, Steps
from pdlpy.frontend.importers.tuning_spec import body_check
from pdlpy.ir.literals.cursor import quote, spell_key
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.table import with_keyword
from pdlpy.rules.model import Term
from pdlpy.rules.terms import ROOT, subterms

OP, VALUE, NUMBERS = "!transform.any_op", "!transform.any_value", "!transform.param<i64>"
_Search = kinds.FindsOps | kinds.HasEntry
_PARAMETER = "!transform.any_param"
_OPERAND_KEYS = "lhs_type", "rhs_type", "output_type"
_LISTS_BESIDE_LOOPS = {"convolution": 2}  # its strides and dilations


def unique(wanted: str, taken: set[str]) -> str:
    """A name that MLIR takes without quotes. It is added to `taken`."""
    stem = re.sub(r"\W", "_", wanted, flags=re.ASCII)
    return untaken(stem if stem[:1].isalpha() else f"p{stem}", taken)


def sequence_text(name: str, lines: Sequence[str], gives: str | None = None) -> str:
    result, ending = (f" -> {OP}", f" {gives} : {OP}") if gives else ("", "")
    head = f"transform.named_sequence @{name}(%op: {OP} {{transform.readonly}}){result} {{"
    return "\n".join([head, *(f"  {line}" for line in lines), f"  transform.yield{ending}", "}"])


def include_text(name: str, handle: str = "%op") -> str:
    return f"transform.include @{name} failures(propagate) ({handle}) : ({OP}) -> ()"


def action_lines(settings: Settings) -> list[str]:
    lines: list[str] = []
    taken = {"op"}
    for key, value in settings:
        if value.kind == "unit":
            lines.append(f"transform.annotate %op {quote(key)} : {OP}")
            continue
        name = unique(key.rpartition(".")[2], taken)
        lines.append(f"%{name} = transform.param.constant {value} -> {_PARAMETER}")
        lines.append(f"transform.annotate %op {quote(key)} = %{name} : {OP}, {_PARAMETER}")
    return lines


def _asks_of_results(step: Step) -> bool:
    handles = (term for term in astuple(step, recurse=False) if isinstance(term, Term))
    is_counted = isinstance(step, kinds.Counted) and step.part == "result"
    return is_counted or any(subterm.builtin is fn.RESULT for subterm in subterms(handles))


class SharedSequences:
    """The sequences that any matcher may include. Each is written once."""

    def __init__(self) -> None:
        self.taken = {"__kernel_config", *body_check.outlines()}
        self.texts: list[str] = []
        self.checks_bodies = False
        self._names: dict[tuple[str, ...], str] = {}

    def named(self, wanted: str, lines: Sequence[str], gives: str | None = None) -> str:
        key = (*lines, str(gives))
        if key not in self._names:
            self._names[key] = unique(wanted, self.taken)
            self.texts.append(sequence_text(self._names[key], lines, gives))
        return self._names[key]

    def attempt(self, sequence: str) -> str:
        """One that gives the op if that sequence passes, and gives nothing if not."""
        call = f"%found = transform.include @{sequence} failures(propagate) (%op) : ({OP}) -> {OP}"
        return self.named(f"try_{sequence}", [call], gives="%found")


class Lines:
    """The body of one sequence. A handle is got where it is first needed."""

    def __init__(
        self, shared: SharedSequences, names: Mapping[Term, str], head: Step | None = None
    ) -> None:
        self.lines: list[str] = []
        self._shared = shared
        self._names = names
        self._head = head  # the step that gives the lists of loop sizes
        self._has_loops = False
        self._handles = {ROOT: "%op"}
        self._taken = {"op", "loops"}

    def add_to_matcher(self, steps: Steps) -> list[str]:
        """IREE lets a matcher get at a result only in a sequence that it includes."""
        of_results = tuple(filter(_asks_of_results, steps))
        self.add_all(tuple(step for step in steps if step not in of_results))
        if of_results:
            lines = Lines(self._shared, self._names).add_all(of_results)
            self.lines.append(include_text(self._shared.named("has_results", lines)))
        return self.lines

    def add_all(self, steps: Steps) -> list[str]:
        searches: dict[Term, list[_Search]] = {}
        for step in steps:
            if isinstance(step, _Search):
                searches.setdefault(step.op, []).append(step)
        for step in steps:
            if not isinstance(step, _Search):
                self._add(step)
            elif step.op in searches:
                self._search(step.op, searches.pop(step.op))
        return self.lines

    def _fresh(self, wanted: str) -> str:
        return f"%{unique(wanted, self._taken)}"

    def _handle(self, term: Term) -> str:
        if term not in self._handles:
            is_producer = term.builtin is fn.DEFINER
            owner, position = term.args[0].args if is_producer else term.args
            part = "result" if term.builtin is fn.RESULT else "operand"
            getter = "get_producer_of_operand" if is_producer else f"get_{part}"
            source = f"{self._handle(owner)}[{position.value}]"
            usual = "producer" if is_producer else f"{part}{position.value}"
            name = self._handles[term] = self._fresh(self._names.get(term, usual))
            self.lines.append(
                f"{name} = transform.{getter} {source} : ({OP}) -> {OP if is_producer else VALUE}"
            )
        return self._handles[term]

    def _loops(self, role: int) -> str:
        if self._head and not self._has_loops:
            self._add(self._head)
        return f"%loops#{role}"

    def _count(self, handle: str, type_: str) -> str:
        count = self._fresh("count")
        self.lines.append(f"{count} = transform.num_associations {handle} : ({type_}) -> {NUMBERS}")
        return count

    def _count_is(self, handle: str, type_: str, count: int) -> None:
        found, wanted = self._count(handle, type_), self._fresh("wanted")
        self.lines += [
            f"{wanted} = transform.param.constant {count} : i64 -> {NUMBERS}",
            f"transform.match.param.cmpi eq {found}, {wanted} : {NUMBERS}",
        ]

    def _found(self, filter_: str) -> str:
        found = self._fresh("found")
        self.lines.append(f"{found} = transform.structured.match{filter_} in %op : ({OP}) -> {OP}")
        return found

    def _has_entry(self, step: kinds.HasEntry) -> None:
        """A search also looks inside the op. The op is among its finds if it adds none to them."""
        found = self._found(f" attributes {{{spell_key(step.key)} = {step.value}}}")
        merged = self._fresh("with_op")
        self.lines.append(f"{merged} = transform.merge_handles deduplicate %op, {found} : {OP}")
        counts = ", ".join(self._count(handle, OP) for handle in (found, merged))
        predicate = "eq" if step.holds else "ne"
        self.lines.append(f"transform.match.param.cmpi {predicate} {counts} : {NUMBERS}")

    def _search(self, op: Term, searches: Sequence[_Search]) -> None:
        """IREE allows a search only in a sequence that a matcher includes."""
        inner = Lines(self._shared, {})
        for search in searches:
            if isinstance(search, kinds.HasEntry):
                inner._has_entry(search)
            else:
                names = f" ops{{[{', '.join(map(quote, search.names))}]}}" * bool(search.names)
                inner._count_is(inner._found(names), OP, search.count)
        first, about = searches[0], "has_body"
        if isinstance(first, kinds.HasEntry):
            about = f"{'has' if first.holds else 'lacks'}_{first.key.rpartition('.')[2]}"
        self.lines.append(include_text(self._shared.named(about, inner.lines), self._handle(op)))

    def _unless(self, steps: Steps) -> None:
        """A sequence goes on past a failure that is suppressed, so a second one stands between."""
        lines = Lines(self._shared, self._names, self._head).add_all(steps)
        ruled_out = self._shared.named("ruled_out", lines, gives="%op")
        attempt = self._shared.attempt(ruled_out)
        found = self._fresh("found")
        self.lines.append(
            f"{found} = transform.include @{attempt} failures(suppress) (%op) : ({OP}) -> {OP}"
        )
        self._count_is(found, OP, 0)

    def _add(self, step: Step) -> None:
        prefix, text = "transform.iree.match", None
        match step:
            case kinds.HasMeaning(keyword, dtypes, maps):
                count = len(with_keyword(keyword)[0].layout.ROLES) + _LISTS_BESIDE_LOOPS.get(
                    keyword, 0
                )
                types = ", ".join(f"{key} = {dtype}" for key, dtype in zip(_OPERAND_KEYS, dtypes))
                self.lines.append(
                    f"%loops:{count} = {prefix}.{keyword} %op, {types}{',' * bool(maps)}"
                )
                self.lines += [f"  indexing_maps = {maps}"] * bool(maps)
                text, self._has_loops = f"  : {OP} -> {NUMBERS}", True
            case kinds.LoopsAre(role, sizes):
                text = f"{prefix}.dims_equal {self._loops(role)}, {list(sizes)} : {NUMBERS}"
            case kinds.LoopsCompare(predicate, roles):
                lists = ", ".join(map(self._loops, roles))
                text = f"transform.match.param.cmpi {predicate} {lists} : {NUMBERS}"
            case kinds.Exists(one):
                self._handle(one)
            case kinds.HasName(op, names):
                listed = ", ".join(map(quote, names))
                text = f"transform.match.operation_name {self._handle(op)} [{listed}] : {OP}"
            case kinds.Counted(op, part, count):
                source, values = self._handle(op), self._fresh(f"{part}s")
                self.lines.append(
                    f"{values} = transform.get_{part} {source}[all] : ({OP}) -> {VALUE}"
                )
                self._count_is(values, VALUE, count)
            case kinds.HasType(value, type_):
                text = f"{prefix}.cast_compatible_type {self._handle(value)} = {type_} : {VALUE}"
            case kinds.Bounded(value, dim, low, high):
                least = f"umin = {low}" if low else "none"
                most = "none" if high is None else f"umax = {high}"
                text = (
                    f"{prefix}.dim_bounds {self._handle(value)}[{dim}], {least}, {most} : {VALUE}"
                )
            case kinds.Multiple(value, dim, divisor):
                text = (
                    f"{prefix}.dim_is_multiple_of {self._handle(value)}[{dim}], {divisor} : {VALUE}"
                )
            case kinds.HasNoConfig(op):
                text = f"{prefix}.has_no_lowering_config {self._handle(op)} : {OP}"
            case kinds.Includes(name):
                self._shared.checks_bodies, text = True, include_text(name)
            case kinds.Unless(steps):
                self._unless(steps)
        self.lines += [text] if text else []
