"""Random terms, drawn from the table of built-ins, so that a new built-in is drawn too."""

from functools import cache
from pathlib import Path

import pdlpy
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import environment
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.table import MEANINGS, all_builtins
from pdlpy.rules.model import Calling, Unproved
from pdlpy.rules.sorts import (
    ANY,
    ATTR,
    ATTRS,
    BOOL,
    FLOAT,
    INT,
    LIST,
    OP,
    ROUNDED,
    STR,
    TYPE,
    VALUE,
)
from pdlpy.rules.terms import ROOT, listed, literal, make_term

ZOO = Path(__file__).with_name("zoo.mlir").read_text()
# The prover leaves out every test that searches among users, or loops.
MODELLED = [one for one in all_builtins() if one.calling not in (Calling.SEARCH, Calling.LOOP)]

_ITEM_SORTS = INT, INT, INT, STR, TYPE, ATTR, VALUE, OP
_CONSTANTS = {
    BOOL: [True, False],
    INT: [0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 8, 12, 255, -1],
    FLOAT: [0.0, -0.0, 0.1, 1.0, 2.5, -3.0, float("inf")],
    STR: [*"kkkvvssab.mn", "", "t.two", "t.region", "tensor", "predicate", "eq", "nsw"],
    TYPE: list(map(parse_type, ["f16", "f32", "i32", "index", "tensor<8x3xi8>", "vector<4xi32>"])),
    ATTR: list(map(parse_attribute, ["1", "-1 : i8", "0.1 : f32", '"a"', "[0, 1]", "f32", "unit"])),
}


@cache
def zoo_ops():
    """Each op of the zoo, with the environment in which the matcher evaluates terms for it."""
    facts = size_facts()
    return [(op, environment(op, facts)) for op in pdlpy.parse_ir(ZOO).walk()]


def is_known(value):
    return value is not None and type(value) is not Unproved


def _signatures(builtin, item):
    """The sorts of a call's arguments and result, where `item` stands for "anything"."""
    match builtin:
        case fn.IS_NUMBER:
            return [([ATTR, INT], BOOL), ([ATTR, FLOAT], BOOL)]
        case fn.HOLDS:
            return [([wanted, ATTRS], BOOL) for wanted in (INT, FLOAT, STR)]
        case fn.SAME:
            return [([sort, sort], BOOL) for sort in (item, item.list) if sort is not INT]
        case fn.SHAPED:
            return [([STR, TYPE, INT], TYPE), ([STR, TYPE, INT, INT.list], TYPE)]
        case fn.ROUND:
            return [([number, TYPE], ROUNDED) for number in (INT, FLOAT, ATTR)]
        case _ if builtin.result is ROUNDED:
            count = len(builtin.parameters)
            typed = [([ATTR, other][:count], ROUNDED) for other in (ATTR, FLOAT, INT)]
            return [*typed, ([FLOAT, INT][:count], FLOAT)]
        case fn.JOIN:
            return [([item.list, item], item.list), ([item.list, item.list], item.list)]
        case fn.AS_ATTR | fn.TEXT | fn.MLIR if item in (OP, VALUE):
            return []
    sorts = [{ANY: item, LIST: item.list}.get(one, one) for one in builtin.parameters]
    result = {ANY: item, LIST: item.list}.get(builtin.result, builtin.result)
    repeats = builtin.variadic and builtin not in (fn.TEXT, fn.MLIR)
    return [(sorts, result), *[([*sorts, sorts[-1]], result)] * repeats]


@cache
def _ways_to_make(sort):
    found = {}
    for builtin in MODELLED:
        for item in _ITEM_SORTS:
            for sorts, result in _signatures(builtin, item):
                if result is sort and builtin is not fn.PARAMETER:
                    found.setdefault(builtin, []).append(sorts)
    return found


class RandomTerms:
    """Most random terms are absent on every op and so test little. Those are drawn again."""

    def __init__(self, chooser):
        self.chooser = chooser

    def call_of(self, builtin, depth=2):
        def draw():
            signatures = _signatures(builtin, self.chooser.choice(_ITEM_SORTS))
            return signatures and self._call(builtin, *self.chooser.choice(signatures), depth)

        return self._lively(draw)

    def of_sort(self, sort, depth):
        if depth <= 0 or not _ways_to_make(sort) or self.chooser.random() < 0.45:
            return self._simple(sort)
        ways = _ways_to_make(sort)

        def draw():
            builtin = self.chooser.choice(list(ways))
            return self._call(builtin, self.chooser.choice(ways[builtin]), sort, depth - 1)

        return self._lively(draw) or self._simple(sort)

    def _call(self, builtin, sorts, result, depth):
        arguments = [self.of_sort(sort, depth) for sort in sorts]
        if builtin.wording.spelling == "loop_dim" and self.chooser.random() < 0.5:
            arguments = [ROOT, literal(self.chooser.choice(("batch", "m", "image"))), literal(0)]
        if builtin in (fn.LOOPS_OF, fn.LOOPS_ALONG) and self.chooser.random() < 0.9:
            arguments[0] = make_term(self.chooser.choice(MEANINGS).form, ROOT)
        if builtin is fn.SLICED:
            arguments[1:] = literal((0,)), literal((1,)), literal((1,))
        if builtin is fn.SHAPED:
            arguments[0] = literal(self.chooser.choice(("tensor", "vector")))
        if builtin in (fn.TEXT, fn.MLIR):
            arguments = [literal("["), *arguments, literal("]")]
        return make_term(builtin, *arguments, sort=result)

    def _lively(self, draw):
        for _ in range(40):
            try:
                made = draw()
                values = [evaluate(made, env) for _, env in zoo_ops()] if made else []
            except MalformedError:  # past a limit, such as a list's length
                continue
            if any(map(is_known, values)) and not made.constant:
                return made
        return None

    def _simple(self, sort):
        """A constant, or a short way from the root to something of this sort."""
        choose = self.chooser.choice
        if sort in _CONSTANTS and self.chooser.random() < 0.5:
            return literal(choose(_CONSTANTS[sort]), sort)
        if sort.item:
            return listed([self._simple(sort.item) for _ in range(choose((1, 2)))])
        value = make_term(choose((fn.OPERAND, fn.OPERAND, fn.RESULT)), ROOT, choose((0, 0, 1)))
        attribute = make_term(fn.ATTR_OF, ROOT, choose("kvs"))
        sizes = [make_term(fn.OPERAND_SIZE, ROOT, choose((0, 1)), choose((0, 1))) for _ in range(2)]
        paths = {
            OP: [ROOT, ROOT, make_term(fn.DEFINER, value)],
            VALUE: [value],
            TYPE: [make_term(fn.TYPE_OF, value)],
            ATTR: [attribute],
            INT: [*sizes, make_term(fn.SIZE, value, 0), make_term(fn.INT_OF, attribute)],
            FLOAT: [make_term(fn.FLOAT_OF, attribute)],
            STR: [make_term(fn.NAME, ROOT), make_term(fn.STRING_OF, attribute)],
            BOOL: [make_term(fn.PRESENT, attribute), make_term(fn.LE, *sizes)],
        }
        return choose(paths[sort]) if sort in paths else self.of_sort(sort, 1)
