"""Axioms for comprehensions, and for the functions of lists around them.

The solver has no loop. So "for every item" is stated at a few positions: the first four, which
settle short lists, and one Skolem position for each "for some item". Say that one rule asks
`all([n > 1 for n in ns])`, and another `all([n > 0 for n in ns])`:

    the second fails   =>   at its Skolem position j, not ns[j] > 0
    the first holds    =>   at 0, 1, 2, 3 and j, ns[...] > 1

These contradict each other, so the first implies the second, for lists of any length.

Invariant: as in `query`, each axiom is true of all real IR, for some choice of the positions.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules import builtins as fn
from pdlpy.rules import terms
from pdlpy.rules.builtins.attributes import AN_ARRAY, AN_INTEGER, KIND
from pdlpy.rules.model import UNSPELT, Builtin, Reach, Term, Theory
from pdlpy.rules.solver.formulas import FALSE, TRUE, both, either, eq, implies, ite, le, lt, neg
from pdlpy.rules.solver.models import HOLDS_DYNAMIC, TOTAL, Symbol, agree
from pdlpy.rules.sorts import ANY, BOOL, INT, OP, STR, TYPE, VALUE
from pdlpy.rules.terms import ROOT, literal, make_term
from pdlpy.rules.walks import bind

SHORT = 4
_FIRST = [literal(at) for at in range(SHORT)]
_MOST_COMPREHENSIONS, _MOST_INSTANCES = 24, 400  # in one query
_NAMED_BY_IDENTITY = INT, STR, TYPE, VALUE, OP
_COMPARED = fn.SAME, fn.AS_ATTR, fn.TEXT, fn.MLIR

POSITION = Builtin(
    "position", [OP, INT], INT, lambda *_: None, reach=Reach.ARGUMENTS, model=TOTAL, wording=UNSPELT
)


class _Turn(NamedTuple):
    """A step of the loops that make a list. If it `is_taken`, it gives this item."""

    is_taken: str
    item: Term


class Lists:
    """Instantiates the axioms for one query."""

    def __init__(self, theory: Theory) -> None:
        self._theory, self._use = theory, theory.use
        self._seen: set[Term] = set()
        self._universals: list[Term] = []
        self._positions = list(_FIRST)
        self._instances: set[tuple[Term, Term]] = set()

    def are_worth_it(self, comprehensions: Sequence[Term]) -> bool:
        """With too many, z3 would run out of time. Each is then just some list."""
        return bool(self._seen) or 0 < len(comprehensions) <= _MOST_COMPREHENSIONS

    def axioms(self, given: Sequence[Term]) -> Iterator[str]:
        """For those that are new. They may bring in more, such as an inner comprehension."""
        is_outermost, new = not self._seen, [term for term in given if term not in self._seen]
        self._seen.update(new)
        for term in new:
            with suppress(MalformedError):  # an instance can be past the limit of a term's size
                yield from self._of_one(term, is_outermost)
        if is_outermost:
            yield from self._extensionality(new)
        for position in self._positions:
            for term in self._universals:
                is_new = (term, position) not in self._instances
                if is_new and len(self._instances) < _MOST_INSTANCES:
                    self._instances.add((term, position))
                    with suppress(MalformedError):
                        yield from self._for_every(term, position)

    def _of_one(self, term: Term, is_outermost: bool) -> Iterator[str]:
        match term.builtin:
            case fn.EACH | fn.ALL_TRUE | fn.ANY_TRUE | fn.MEMBER | fn.INDEX_OF:
                position = self._skolem(term)
                self._universals.append(term)
                self._positions += [position] * is_outermost
                yield from self._for_some(term, position)
            case fn.SAME if term.args[0].sort.item and term.variables:
                self._universals.append(term)
            case fn.AT:
                yield from self._item(term, *term.args)
            case fn.COUNT:
                yield from self._count(term, term.args[0])
            case fn.SUM | fn.PRODUCT:
                yield from self._total(term, term.args[0])
            case fn.ITEM:
                yield self._of_an_array(term, *term.args)
            case fn.RANGE:
                count = self._use(term.args[0])
                yield eq(self._use(term).known, both(count.known, count.as_number.exact))

    def _of_an_array(self, item: Term, array: Term, position: Term) -> str:
        """`array[i]` is among its `items`, unless those are flags or `i` counts from the end."""
        items = make_term(fn.ITEMS, array)
        own, listed = self._use(item), self._use(_at(items, position))
        is_no_flag = either(
            own.known,
            eq(KIND(self._use(array).value), AN_ARRAY),
            both(listed.known, eq(KIND(listed.value), AN_INTEGER)),
        )
        is_listed = both(self._use(items).known, is_no_flag, le(0, self._use(position).value))
        return implies(is_listed, agree(own, listed))

    def _skolem(self, *about: Term) -> Term:
        return make_term(POSITION, ROOT, int(self._theory.identity(about)))

    # Each item of a list is given by one turn, at one position.

    def _turns(self, items: Term, position: Term) -> list[_Turn]:
        use, at = self._use, self._use(position).value
        match items.builtin:
            case fn.EACH:
                return [
                    _Turn(both(turn.is_taken, condition.true), turn.item)
                    for turn, condition in self._steps(items, position)
                ]
            case terms.NAMED:
                return self._turns(items.args[1], position)
            case fn.LIST_OF:
                return [_Turn(eq(at, 0), item) for item in items.args]
            case fn.JOIN if all(piece.sort is not ANY for piece in items.args):
                return [
                    turn
                    for piece in items.args
                    for turn in (
                        self._turns(piece, position)
                        if piece.sort.item
                        else [_Turn(eq(at, 0), piece)]
                    )
                ]
            case fn.IF:
                condition = use(items.args[0])
                return [
                    _Turn(both(is_chosen, turn.is_taken), turn.item)
                    for is_chosen, arm in zip((condition.true, condition.false), items.args[1:])
                    for turn in self._turns(arm, position)
                ]
        return [_Turn(self._is_inside(position, items), _at(items, position))]

    def _steps(self, each: Term, position: Term) -> Iterator[tuple[_Turn, Symbol]]:
        """The turns of a comprehension, before its condition has its say."""
        variable, source, item, condition = each.args
        for is_taken, value in self._turns(source, position):
            yield (
                _Turn(is_taken, bind(item, variable, value)),
                self._use(bind(condition, variable, value)),
            )

    def _is_inside(self, position: Term, items: Term) -> str:
        at = self._use(position)
        is_number = both(at.known, at.as_number.exact)
        return both(is_number, le(0, at.value), lt(at.value, self._length(items)))

    def _length(self, items: Term) -> str:
        return self._use(make_term(fn.COUNT, items)).value

    def _short_turns(self, items: Term) -> tuple[str, list[_Turn]]:
        """The condition under which the first positions give all of its turns, and those."""
        turns = [turn for position in _FIRST for turn in self._turns(items, position)]
        return both(*(le(self._length(source), SHORT) for source in _sources(items))), turns

    # "For some" and "for every".

    def _for_some(self, term: Term, position: Term) -> Iterator[str]:
        own = self._use(term)
        if term.builtin is fn.EACH:
            yield from self._why_no_list(term, position)
            return
        items = self._use(term.args[-1])
        hits = [both(taken, hit) for taken, hit, _ in self._hits(term, position)]
        yield implies(both(items.known, _has_a_hit(term, own)), either(*hits))
        if term.builtin in (fn.ALL_TRUE, fn.ANY_TRUE):
            yield implies(items.known, own.known)
        if term.builtin is fn.INDEX_OF and term.args[0].sort in _NAMED_BY_IDENTITY:
            found = self._use(_at(term.args[1], term))
            yield implies(own.known, found.known, eq(found.value, self._use(term.args[0]).value))

    def _why_no_list(self, each: Term, position: Term) -> Iterator[str]:
        """It is absent, unproved or holds a dynamic size only if a turn makes it so."""
        own, source = self._use(each), self._use(each.args[1])
        absent, unproved, dynamic = list[str](), list[str](), list[str]()
        for (is_taken, value), condition in self._steps(each, position):
            item, is_kept = self._use(value), both(source.known, is_taken, condition.true)
            absent.append(both(is_kept, item.absent))
            unproved += (
                both(is_kept, item.unproved),
                both(source.known, is_taken, condition.unproved),
            )
            dynamic.append(both(is_kept, _is_dynamic(value, item)))
        yield implies(source.absent, own.absent)
        yield implies(source.unproved, own.unproved)
        yield implies(own.absent, either(source.absent, *absent))
        yield implies(own.unproved, either(source.unproved, *unproved))
        yield implies(both(own.known, HOLDS_DYNAMIC(own.value)), either(*dynamic))

    def _for_every(self, term: Term, position: Term) -> Iterator[str]:
        own = self._use(term)
        if term.builtin is fn.EACH:
            source = self._use(term.args[1])
            for (is_taken, value), condition in self._steps(term, position):
                item, is_kept = self._use(value), both(source.known, is_taken, condition.true)
                yield implies(both(is_kept, item.absent), own.absent)
                yield implies(both(own.known, is_taken), condition.known)
                yield implies(both(own.known, is_kept), item.known)
                if item.number:
                    is_dynamic = both(own.known, is_kept, neg(item.number.exact))
                    yield implies(is_dynamic, HOLDS_DYNAMIC(own.value))
        elif term.builtin is fn.SAME:  # equal lists have equal items, once those are in the query
            for items in term.args:
                self._use(_at(items, position))
        else:
            is_asked = both(*(self._use(arg).known for arg in term.args), neg(own.unproved))
            for is_taken, _, hit in self._hits(term, position):
                yield implies(both(is_asked, is_taken, hit), _has_a_hit(term, own))

    def _hits(self, search: Term, position: Term) -> Iterator[tuple[str, str, str]]:
        """For each turn: it is taken, it may end the search, and it surely does."""
        for is_taken, value in self._turns(search.args[-1], position):
            item, wanted = self._use(value), search.args[0]
            if search.builtin in (fn.ALL_TRUE, fn.ANY_TRUE):
                hit = item.false if search.builtin is fn.ALL_TRUE else item.true
            elif value.sort is wanted.sort and value.sort in _NAMED_BY_IDENTITY:
                hit = eq(item.value, self._use(wanted).value)
            else:
                yield is_taken, TRUE, FALSE
                continue
            is_sure = value.sort is BOOL or not item.number
            exact = TRUE if is_sure else item.as_number.exact
            yield is_taken, hit, both(hit, exact)

    # What is at a position, and how many there are.

    def _item(self, found: Term, items: Term, position: Term) -> Iterator[str]:
        own = self._use(found)
        is_there = both(self._use(items).known, self._is_inside(position, items))
        yield implies(is_there, own.known)
        if items.builtin is fn.LIST_OF:
            for at, item in enumerate(items.args):
                if item.sort is found.sort:
                    is_it = both(is_there, eq(self._use(position).value, at))
                    yield implies(is_it, _alike(own, self._use(item)))
        elif (item := _at(items, position)) is not found and item.sort is found.sort:
            yield implies(is_there, _alike(own, self._use(item)))

    def _count(self, count: Term, items: Term) -> Iterator[str]:
        own = self._use(count)
        if items.builtin in (fn.RANGE, fn.REPEAT):
            asked = self._use(items.args[-1]).value
            yield implies(own.known, eq(own.value, ite(le(0, asked), asked, "0")))
        elif items.builtin is fn.EACH and items.args[3].value is True:
            yield implies(own.known, eq(own.value, self._length(items.args[1])))
        elif items.builtin in (fn.EACH, fn.JOIN) and items not in _sources(items):
            is_short, turns = self._short_turns(items)
            ones = " ".join(ite(turn.is_taken, "1", "0") for turn in turns)
            yield implies(both(own.known, is_short), eq(own.value, f"(+ 0 {ones})"))
            if items.builtin is fn.EACH:
                yield implies(own.known, le(own.value, self._length(items.args[1])))

    def _total(self, total: Term, items: Term) -> Iterator[str]:
        own, (is_short, turns) = self._use(total), self._short_turns(items)
        if not items.variables or any(turn.item.sort is not INT for turn in turns):
            return
        sign, neutral = ("+", "0") if total.builtin is fn.SUM else ("*", "1")
        numbers = [(is_taken, self._use(item).as_number) for is_taken, item in turns]
        are_exact = both(*(implies(is_taken, number.exact) for is_taken, number in numbers))
        parts = " ".join(ite(is_taken, number.low, neutral) for is_taken, number in numbers)
        yield implies(
            both(own.known, is_short, are_exact),
            own.as_number.exact,
            eq(own.value, f"({sign} {neutral} {parts})"),
        )

    def _extensionality(self, given: Sequence[Term]) -> Iterator[str]:
        """Two lists of one length are the same, unless they differ at their Skolem position."""
        compared = dict.fromkeys(
            arg
            for term in given
            if term.builtin in _COMPARED
            for arg in term.args
            if arg.sort.item in _NAMED_BY_IDENTITY
        )
        for pair in combinations(compared, 2):
            if pair[0].sort is pair[1].sort and any(items.variables for items in pair):
                position, (first, second) = self._skolem(*pair), map(self._use, pair)
                are_plain = (
                    both(one.known, neg(HOLDS_DYNAMIC(one.value))) for one in (first, second)
                )
                items = (self._use(_at(one, position)).value for one in pair)
                differ = both(self._is_inside(position, pair[0]), neg(eq(*items)))
                is_as_long = eq(*map(self._length, pair))
                yield implies(
                    both(*are_plain, is_as_long), either(eq(first.value, second.value), differ)
                )
                self._positions.append(position)


def _at(items: Term, position: Term) -> Term:
    """The item at a position that is inside the list."""
    match items.builtin:
        case fn.RANGE:
            return position
        case fn.REPEAT:
            return items.args[0]
        case terms.NAMED:
            return _at(items.args[1], position)
        case fn.EACH if items.args[3].value is True:
            return bind(items.args[2], items.args[0], _at(items.args[1], position))
    return make_term(fn.AT, items, position, sort=items.sort.item or ANY)


def _sources(items: Term) -> list[Term]:
    """The lists whose positions its turns follow."""
    match items.builtin:
        case fn.EACH | terms.NAMED:
            return _sources(items.args[1])
        case fn.LIST_OF:
            return []
        case fn.JOIN | fn.IF if all(piece.sort is not ANY for piece in items.args):
            return [one for piece in items.args if piece.sort.item for one in _sources(piece)]
    return [items]


def _has_a_hit(search: Term, own: Symbol) -> str:
    if search.builtin is fn.INDEX_OF:
        return own.known
    return own.false if search.builtin is fn.ALL_TRUE else own.true


def _is_dynamic(term: Term, own: Symbol) -> str:
    if own.number:
        return neg(own.number.exact)
    if term.sort.item:
        return HOLDS_DYNAMIC(own.value)
    return TRUE if term.sort is ANY or term.sort.may_hold_sizes else FALSE


def _alike(first: Symbol, second: Symbol) -> str:
    highs = eq(first.number.high, second.number.high) if first.number and second.number else TRUE
    return both(agree(first, second), highs)
