"""Compiles terms to Python source, from the same built-ins that the naive matcher evaluates.

All compiled code is written by a `Function`: that of one term, of a stretch of the decision tree,
and of the values that an action needs. For `name(definer(operand(root, 1)))` it writes

    v1 = env[ROOT]
    v2 = k0(v1, k1)                                                  # operand
    v3 = k2(v2) if v2 is not None and type(v2) is not Unproved else v2
    v4 = k3(v3) if v3 is not None and type(v3) is not Unproved else v3

A cheap term is written out like this wherever it is needed. Any other has a function of its own,
which is made on first use and memoizes its value in `env`. So no rule is compiled further than
some op gets, and rules that share a costly term work it out once.

Invariant: the source has only made-up names. Whatever comes from a rule is an object behind a `k`,
so no text of a rule becomes code, and rules that differ only in constants share one source.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from types import CodeType, FunctionType
from typing import Any

from pdlpy.matcher.environment import (
    FACTS,
    REWRITER,
    Environment,
    MissingValueError,
    Reader,
    loop,
    search,
)
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import NEARBY, Calling, Term, Unproved
from pdlpy.rules.pattern_graph import choice_of_names
from pdlpy.rules.sorts import BOOL, PARTS_OF_IR
from pdlpy.rules.terms import ROOT, strictly

# These cost less to call again than to look up.
_CHEAP = frozenset(
    (fn.OPERAND, fn.OPERAND_COUNT, fn.RESULT, fn.RESULTS, fn.RESULT_COUNT, fn.RESULT_INDEX)
) | {
    fn.DEFINER,
    fn.NAME,
    fn.TYPE_OF,
    fn.USES,
    fn.OP_USES,
    fn.ATTR_OF,
    fn.IS_NUMBER,
    fn.SAME,
    fn.PRESENT,
}
_SHORT_PATH = 7  # a term that is deeper is memoized, though each of its steps is cheap
_FEW_PARTS, _MOST_TYPES = 3, 4096
_CONTEXT = {Calling.WITH_FACTS: FACTS, Calling.WITH_REWRITER: REWRITER}
_VALUE_OF = "lambda term: env[term] if term in env else (term.code or compiled(term))(env)"


def evaluate(term: Term, env: Environment) -> Any:
    return env[term] if term in env else (term.code or compiled(term))(env)


def compiled(term: Term) -> Callable[[Environment], Any]:
    """The function that works out a term which is not in `env` yet."""
    function = Function("env")
    if term.constant or term.builtin is None:
        function.line(f"return {function.value(term)}")
    else:
        function.work_out(term)
        if _is_memoized(term):
            function.line(f"env[{function.name(term)}] = found")
        function.line("return found")
    term.code = code = function.finish()
    return code


def reader(*lists: Sequence[Term]) -> Reader:
    """The function that works out all that one action needs."""
    function = Function("env")
    names: dict[Term, str] = {}
    for term in chain(*lists):
        name = names[term] = function.value(term)
        if not function.is_certain(term):
            function.line(f"if not ({_is_there(name)}):")
            function.line(f" raise MissingValueError({function.name(term)}, {name})")
            function.assume(term)
    written = (f"[{', '.join([names[term] for term in terms])}]," for terms in lists)
    function.line(f"return {' '.join(written)}")
    return function.finish()


def _is_memoized(term: Term) -> bool:
    """Only if it depends on the root alone. A variable changes, and a rewrite has effects."""
    assert term.builtin is not None
    return not term.free_variables and term.builtin.calling is not Calling.WITH_REWRITER


def _only_type_in(term: Term) -> Term | None:
    """The one type from the IR that a term is a function of, if it reads nothing else."""
    found: set[Term] = set()
    pending, seen = [term], set()
    while pending:
        part = pending.pop()
        if part.constant or part in seen or (part.builtin is None and part is not ROOT):
            continue
        seen.add(part)
        if part.builtin is fn.TYPE_OF and not part.free_variables:
            found.add(part)
        elif part.builtin is None or part.sort in PARTS_OF_IR or part.builtin.reach not in NEARBY:
            return None
        else:
            pending += part.args
    return found.pop() if len(found) == 1 and len(seen) > _FEW_PARTS else None


class Function:
    """A Python function, while it is written. One of its parameters must be `env`."""

    def __init__(self, parameters: str) -> None:
        self.lines = [f"def code({parameters}):"]
        self._objects: dict[str, Any] = {}
        self._indent = " "
        self._locals: dict[Term, str] = {}  # of the terms that are worked out on the way here
        self._certain: set[Term] = {ROOT}  # neither absent nor unproved here

    def name(self, thing: object) -> str:
        name = f"k{len(self._objects)}"
        self._objects[name] = thing
        return name

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header)
        outside = self._indent, dict(self._locals), set(self._certain)
        self._indent += " "
        yield
        self._indent, self._locals, self._certain = outside

    def value(self, term: Term) -> str:
        """The name that holds a term's value, after any lines that it takes to work that out."""
        if term.constant:
            return self.name(term.value)
        if term not in self._locals:
            expression = self._expression(term)
            self._locals[term] = f"v{len(self.lines)}"
            self.line(f"{self._locals[term]} = {expression}")
        return self._locals[term]

    def _expression(self, term: Term) -> str:
        if term is ROOT:
            return "env[ROOT]"
        if term.builtin is None:
            return f"env.get({self.name(term)})"
        if term.builtin in _CHEAP and (term.depth <= _SHORT_PATH or term.free_variables):
            return self.call(term)
        name = self.name(term)
        run = f"({name}.code or compiled({name}))(env)"
        return f"env[{name}] if {name} in env else {run}" if _is_memoized(term) else run

    def work_out(self, term: Term) -> None:
        """Leaves its value in `found`. A model has few types, so what follows from one is kept."""
        type_ = None if term.free_variables or term.sort is not BOOL else _only_type_in(term)
        if type_ is None:
            self._junction_or_call(term)
            return
        key, known = self.value(type_), self.name({})
        self.line(f"found, kept = {known}.get(id({key}), (None, None))")
        with self.block("if kept is None:"):
            self._junction_or_call(term)
            self.line(f"if len({known}) > {_MOST_TYPES}: {known}.clear()")
            self.line(f"if {_is_there(key)}: {known}[id({key})] = found, {key}")

    def _junction_or_call(self, term: Term) -> None:
        """As `logic._junction`: one decisive part settles it, and else an unproved one."""
        if term.builtin not in (fn.AND, fn.OR) or choice_of_names(term):
            self.line(f"found = {self.call(term)}")
            return
        decisive = term.builtin is fn.OR
        self.line(f"found = {not decisive}")
        for part in term.args:
            with self.block(f"if found is not {decisive}:"):
                truth = self.value(part)
                self.line(f"if {truth} is {decisive} or type({truth}) is Unproved: found = {truth}")

    def call(self, term: Term) -> str:
        """An expression that calls the term's built-in, as its `calling` asks."""
        assert term.builtin is not None
        calling = term.builtin.calling
        if term.builtin is fn.OR and (choice := choice_of_names(term)):
            name, names = self.value(term.args[0].args[0]), self.name(frozenset(choice[1]))
            return f"({name} in {names}) if {_is_there(name)} else ({name} or False)"
        if term.builtin is fn.PRESENT:
            name = self.value(term.args[0])
            return f"{name} if type({name}) is Unproved else {name} is not None"
        if calling is Calling.LAZY:
            arguments = ", ".join(map(self.name, term.args))
            return f"{self.name(term.builtin.evaluate)}({_VALUE_OF}, {arguments})"
        if calling in (Calling.SEARCH, Calling.LOOP):
            run = self.name(search if calling is Calling.SEARCH else loop)
            return f"{run}({self.name(term)}, env, {_VALUE_OF})"
        return self._strict_call(term)

    def _strict_call(self, term: Term) -> str:
        """As `strictly`, which is left with the cases that have several doubtful arguments."""
        assert term.builtin is not None
        names = list(map(self.value, term.args))
        doubtful = [name for name, arg in zip(names, term.args) if not self.is_certain(arg)]
        if context := _CONTEXT.get(term.builtin.calling):
            names.insert(0, f"env[{self.name(context)}]")
        arguments, or_false = ", ".join(names), " or False" if term.sort is BOOL else ""
        call = f"{self.name(term.builtin.evaluate)}({arguments}){or_false}"
        if not doubtful:
            return call
        if len(doubtful) == 1:
            return f"({call}) if {_is_there(doubtful[0])} else ({doubtful[0]}{or_false})"
        otherwise = f"strictly({self.name(term.builtin)}, {self.name(term.sort)}, [{arguments}])"
        return f"({call}) if {' and '.join(map(_is_there, doubtful))} else {otherwise}"

    def is_certain(self, term: Term) -> bool:
        if term.constant:
            return term.value is not None and type(term.value) is not Unproved
        return term in self._certain

    def assume(self, term: Term, is_true: bool = False) -> None:
        """From here on the term is neither absent nor unproved, and so its strict parts are not.

        A condition with an absent part is false, so only a true one shows that of its parts.
        """
        self._certain.add(term)
        is_strict = term.builtin is not None and term.builtin.calling is Calling.STRICT
        if is_strict and term in self._locals and (is_true or term.sort is not BOOL):
            for argument in term.args:
                if argument not in self._certain:
                    self.assume(argument)

    def finish(self) -> Callable[..., Any]:
        # Python specializes a code object for its globals, so each function gets its own copy.
        return FunctionType(_code("\n".join(self.lines)).replace(), _GLOBALS | self._objects)


def _is_there(name: str) -> str:
    return f"{name} is not None and type({name}) is not Unproved"


@lru_cache(maxsize=2048)
def _code(source: str) -> CodeType:
    defined: dict[str, FunctionType] = {}
    exec(source, {}, defined)
    return defined["code"].__code__


_GLOBALS: dict[str, Any] = {
    "ROOT": ROOT,
    "MissingValueError": MissingValueError,
    "Unproved": Unproved,
    "compiled": compiled,
    "strictly": strictly,
}
