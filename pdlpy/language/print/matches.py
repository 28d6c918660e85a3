"""Writes a rule's tests as ops to match. What those cannot say is left for `where`."""

from collections.abc import Iterator, Sequence

from pdlpy.facts.layout import Layout
from pdlpy.formats.equivalence import consequences, opened
from pdlpy.language.print.text import Writer, call_lines, filled, key_text, listed, op_name
from pdlpy.rules import build, model
from pdlpy.rules.functions import term
from pdlpy.rules.model import Rule
from pdlpy.rules.printer import value_text
from pdlpy.rules.terms import ROOT, Term, subterms

_LONGEST_NESTED = 56
_WORTH_A_NAME = {"definer": "source", "operand_group": "group", "python": "found"}
_SIZES = {"size", "operand_size", "loop_dim", "loop_count"}


class MatchWriter:
    """Walks the ops in the order in which the language binds names, taking tests as it goes."""

    def __init__(self, rule: Rule, writer: Writer) -> None:
        self.rule = rule
        self.writer = writer
        searches, tests = opened(rule)
        self.users = list(searches)
        self.left = dict.fromkeys(tests)
        self.said: list[Term] = []
        self.implied = consequences(tests)
        self.statements: list[str] = []

    def lines(self) -> list[str]:
        for op in ROOT, *self.users:
            self.statement(op)
        kinds = model.Annotate | model.Replace | model.Erase
        targets = {action.op for action in self.rule.actions if isinstance(action, kinds)}
        if targets != {ROOT} and (self.users or (targets and ROOT not in targets)):
            self.statements.append(f"  root {self.writer.names[ROOT]}")
        firm = [test for test in self.left if test.fn != "present"]
        implied = consequences([*self.said, *firm])
        tests = [test for test in self.left if test not in implied]
        return [*self.statements, *self.lets(tests), *self.conditions(tests)]

    def take(self, test: Term) -> bool:
        self.said.append(test)
        return self.left.pop(test, False) is None

    def compared(self, found: Term, inline: bool = True) -> Term | None:
        """What `found` must equal, if that can be written in its place."""
        for test in self.left:
            if test.fn in ("eq", "same") and test.args[0] is found:
                other = test.args[1]
                known = other.args[0] if other.fn in ("result", "results") else other
                if known in self.writer.names or (inline and other.fn == "literal"):
                    self.take(test)
                    return other
        return None

    def constant(self, found: Term) -> Term | None:
        for test in self.left:
            if test.fn in ("eq", "same") and test.args[0] is found and test.args[1].constant:
                self.take(test)
                return test.args[1]
        return None

    def statement(self, op: Term, may_nest: bool = False) -> str:
        """Returns what stands for the op in its user's operands."""
        layout = self.constant(term("layout", op))
        contracts = layout or self.take_if_there(term("present", term("layout", op)))
        kind = None if contracts else self.constant(term("name", op))
        usual = "mm" if contracts else kind.value.rpartition(".")[2] if kind else "op"
        name, position = self.writer.name(op, usual), len(self.statements)
        if contracts:
            head = f"contraction {value_text(layout.value) if layout else '_'} "
            operands = self.contraction_operands(op, layout.value if layout else None)
        else:
            head, operands = op_name(kind.value) if kind else "_", self.operands(op)
        tail = self.attributes(op) + self.results(op)
        nested = f"{head}({', '.join(operands)}){tail}"
        if may_nest and len(nested) <= _LONGEST_NESTED:
            return nested
        self.statements.insert(position, call_lines(f"{name} = {head}", operands, tail))
        return name

    def take_if_there(self, test: Term) -> bool:
        return test in self.left and self.take(test)

    def arity(self, op: Term, part: str) -> tuple[int, bool]:
        """How many are listed, and whether more may follow."""
        length = term(f"{part}_count", op)
        if exact := self.constant(length):
            return exact.value, False
        tails = (test.args[0] for test in self.left if test.fn == "same")
        starts = [t.args[1].value for t in tails if t.fn == f"{part}s" and t.args[0] is op]
        least = 0
        while term("le", least + 1, length) in self.implied:
            least += 1
        least = min([least, *starts])
        if part == "result" and term("le", least, length) not in self.left:
            return 0, True
        self.take(term("le", least, length))
        return least, True

    def operands(self, op: Term) -> list[str]:
        fixed, is_open = self.arity(op, "operand")
        entries = []
        for value in (term("operand", op, index) for index in range(fixed)):
            rank = self.constant(term("rank", term("type", value)))
            entry = self.value(value, bool(rank))
            if rank:
                entry += self.shape(value, [self.size(value, dim) for dim in range(rank.value)])
            elif type_ := self.type(term("type", value)):
                entry += f": {type_}"
            entries.append(entry)
        return [*entries, self.rest(op, fixed)] if is_open else entries

    def contraction_operands(self, op: Term, layout: Layout | None) -> list[str]:
        entries = []
        for index, usual in enumerate(("lhs", "rhs", "acc")):
            value = term("operand", op, index)
            entry = self.value(value, True, usual)
            if layout is None:
                entry += self.shape(value, ["..."])
            elif loops := layout.maps[index]:
                entry += self.shape(value, [self.loop(op, layout, loop) for loop in loops])
            entries.append(entry)
        return entries

    def value(self, value: Term, shaped: bool, usual: str = "") -> str:
        writer, op = self.writer, term("definer", value)
        if op in self.rule.ops and (index := self.constant(term("result_index", value))):
            alone = not (index.value or shaped or writer.needs(op) or writer.needs(value))
            text = self.statement(op, may_nest=alone)
            writer.names[value] = f"{writer.names[op]}.{index.value}"
            return writer.names[value] if index.value else text
        if other := self.compared(value):
            return writer.operand(other)
        wanted = usual or writer.needs(value) or value in writer.given
        return writer.name(value, usual) if wanted else "_"

    def rest(self, op: Term, start: int) -> str:
        values, source = term("operands", op, start), term("definer", term("operand", op, start))
        if source in self.rule.ops and self.take_if_there(
            term("same", values, term("results", source, 0))
        ):
            return f"{self.statement(source)}..."
        if other := self.compared(values, inline=False):
            return self.writer.operand(other)
        usual = "rest" if start else "inputs"
        return f"{self.writer.name(values, usual)}..." if self.writer.needs(values) else "..."

    def shape(self, value: Term, sizes: Sequence[str]) -> str:
        dtype = self.constant(term("dtype", term("type", value)))
        return f": {self.writer.text(dtype) if dtype else '_'}[{', '.join(sizes)}]"

    def size(self, value: Term, dim: int) -> str:
        size = build.size(value, dim)
        if number := self.constant(size):
            return str(number.value)
        usual = f"{self.writer.given.get(value, 'd')}{dim}".upper()
        return self.writer.name(size, usual) if self.writer.needs(size) else "?"

    def loop(self, op: Term, layout: Layout, loop: int) -> str:
        """The name is that of the first operand's size; the others are equal to it anyway."""
        size = term("operand_size", op, *layout.places(loop)[0])
        return self.writer.names.get(size) or self.writer.name(size, layout.letters[loop].upper())

    def type(self, type_: Term) -> str | None:
        if other := self.compared(type_):
            return self.writer.text(other)
        return self.writer.name(type_) if self.writer.needs(type_) else None

    def attributes(self, op: Term) -> str:
        entries = []
        for found in [test.args[0] for test in self.left if test.fn in ("present", "same")]:
            plain = found.fn == "attr" and found.args[0] is op and found.args[1].constant
            if not plain or found in self.writer.names:
                continue
            key = found.args[1].value
            if self.take_if_there(term("present", found)):
                usual = key.rpartition(".")[2]
                named = self.writer.needs(found) and f" = {self.writer.name(found, usual)}"
                entries.append(key_text(key) + (named or ""))
            elif other := self.compared(found):
                entries.append(f"{key_text(key)} = {self.writer.text(other)}")
        return f" {{{', '.join(entries)}}}" if entries else ""

    def results(self, op: Term) -> str:
        fixed, is_open = self.arity(op, "result")
        entries = [self.type(term("type", term("result", op, n))) or "_" for n in range(fixed)]
        if is_open:
            types = term("types", term("results", op, fixed))
            if other := self.compared(types, inline=False):
                entries.append(f"{self.writer.text(other)}...")
            elif self.writer.needs(types):
                entries.append(f"{self.writer.name(types, 'Ts')}...")
            elif not fixed:
                return ""
            else:
                entries.append("...")
        return f" -> {listed(entries)}"

    def lets(self, tests: Sequence[Term]) -> Iterator[str]:
        for one in subterms(tests):
            named = one in self.writer.names or one.sort == "bool"
            if not named and one.fn in _WORTH_A_NAME:
                text = self.writer.text(one)
                yield f"  let {self.writer.name(one, _WORTH_A_NAME[one.fn])} = {text}"

    def conditions(self, tests: Sequence[Term]) -> Iterator[str]:
        """One group each for other conditions, for sizes, and for sizes that must be static."""
        others, sizes = [], []
        static: dict[Term, list[Term]] = {}
        for test in tests:
            if test.fn == "present" and test.args[0].fn == "dim":
                static.setdefault(test.args[0].args[0].args[0], []).append(test)
            elif any(one.fn in _SIZES for one in subterms([test])):
                sizes.append(test)
            else:
                others.append(self.writer.text(test))
        written = [text for value, group in static.items() for text in self.static(value, group)]
        for group in others, list(self.bounds(sizes)), written:
            if group:
                yield from filled("  where ", "  where ", group, ", ")

    def bounds(self, tests: list[Term]) -> Iterator[str]:
        while tests:
            test = tests.pop(0)
            low = test.fn == "le" and test.args[0].constant
            if low and tests and tests[0].fn == "le" and tests[0].args[0] is test.args[1]:
                yield " <= ".join(map(self.writer.text, (test.args[0], *tests.pop(0).args)))
            else:
                yield self.writer.text(test)

    def static(self, value: Term, tests: Sequence[Term]) -> list[str]:
        """A size in a shape also matches a `?` that is proved equal, which IREE's types do not."""
        dims = [test.args[0].args[1].value for test in tests]
        if len(dims) < 3 or any(build.size(value, dim) in self.writer.names for dim in dims):
            return list(map(self.writer.text, tests))
        in_a_row = dims == list(range(dims[0], dims[-1] + 1))
        name = "static_" + (f"{dims[0]}_to_{dims[-1]}" if in_a_row else "_".join(map(str, dims)))
        parts = [f"static(size(v, {dim}))" for dim in dims]
        lines = filled(f"def {name}(v) = ", "  and ", parts, " and ")
        self.writer.shared.definitions[name] = "\n".join(lines)
        return [f"{name}({self.writer.text(value)})"]
