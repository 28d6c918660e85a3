"""Valid uses of the ops of the main dialects, and three ways to make one.

valid_ops/DIALECT.txt has an entry for each use. An indented line goes on from the one above.

    name name ... (operand types) {attributes} -> result types ^(argument types) { op; op }

`TYPE = [1, 2]` is an operand that a constant gives, and `?` in a list stands for an operand. An op
in a region takes the latest value of each type that it asks for. The ops were written by a model,
and MLIR and IREE judge them.
"""

import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pdlpy
from pdlpy.dialects.reading import DYNAMIC, SEGMENTS
from pdlpy.dialects.registry import shipped
from pdlpy.ir.literals.cursor import WORD, Cursor

FOLDER = Path(__file__).with_name("valid_ops")
DIALECTS = sorted(path.stem for path in FOLDER.glob("*.txt") if path.stem != "others")
_SYMBOLS = {
    "@on_tensor": "func.func private @on_tensor(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }",
    "@buffer": "memref.global @buffer : memref<2xf32> = uninitialized",
    '"variable"': '"tosa.variable"() {sym_name = "variable", var_shape = dense<2> : tensor<1xindex>, type = f32} : () -> ()',
}
_PLAIN = re.compile(r'(?:[-\d.,\[\] ]|true|false|"[^"]*")+')


class Operand(NamedTuple):
    type: str
    constant: str | None = None


class Region(NamedTuple):
    arguments: tuple[str, ...]
    ops: tuple["Use", ...]


class Use(NamedTuple):
    name: str
    operands: tuple[Operand, ...]
    attributes: tuple[tuple[str, str], ...]
    results: tuple[str, ...]
    regions: tuple[Region, ...]

    def walk(self):
        yield self
        for region in self.regions:
            for op in region.ops:
                yield from op.walk()


def uses_of(dialect):
    text = (FOLDER / f"{dialect}.txt").read_text()
    text = re.sub(r"(?<=[\[ ])\?(?=[,\]])", str(DYNAMIC), text)
    found, prefix = [], f"{dialect}." if dialect in DIALECTS else ""
    for entry in filter(None, re.sub(r"\n +", " ", text).split("\n")):
        names, _, rest = entry.partition("(")
        found += [parse_use(f"{prefix}{name} ({rest}") for name in names.split()]
    return found


def parse_use(text):
    cursor = Cursor(text)
    use = _use(cursor)
    cursor.finish()
    return use


def _use(cursor):
    def operand():
        return Operand(cursor.type(), cursor.attribute() if cursor.accept("=") else None)

    name, operands = cursor.need(WORD, "a name"), cursor.separated("(", operand)
    entries = cursor.entries() if cursor.at("{") else {}
    results = cursor.types() if cursor.accept("->") else ()
    regions = []
    while cursor.accept("^"):
        arguments, ops = cursor.separated("(", cursor.type), []
        while cursor.accept(";" if ops else "{"):
            ops.append(_use(cursor))
        cursor.expect("}")
        regions.append(Region(tuple(arguments), tuple(ops)))
    attributes = tuple((key, entry.text) for key, entry in entries.items())
    return Use(name, tuple(operands), attributes, tuple(results), tuple(regions))


class _Step(NamedTuple):
    """An op whose values have names."""

    use: Use
    operands: list[str]
    results: list[str]
    regions: list[tuple[list[str], list["_Step"]]]


class Setup:
    """A module in which `test.here` takes all that the op needs, and stands where it goes."""

    def __init__(self, use):
        self.use, self.inputs, self._numbers = use, [], count()
        self.step = self._named(use, {}, None)

    def _fresh(self, types, visible):
        names = [f"v{next(self._numbers)}" for _ in types]
        visible.update(zip(types, names))
        return names

    def _named(self, use, visible, isolated_block):
        operands = []
        for operand in use.operands:
            if operand.type not in visible and isolated_block is not None:
                source = Use("test.value", (), (), (operand.type,), ())
                isolated_block.append(self._named(source, visible, None))
            if operand.type in visible:
                operands.append(visible[operand.type])
            else:
                operands.append(f"x{len(self.inputs)}")
                self.inputs.append(operand)
        regions = []
        for region in use.regions:
            inside, steps = dict(visible), []
            arguments = self._fresh(region.arguments, inside)
            for op in region.ops:
                steps.append(self._named(op, inside, steps if shipped(use.name).isolated else None))
            regions.append((arguments, steps))
        return _Step(use, operands, self._fresh(use.results, visible), regions)

    def before(self):
        taken = [f"x{at}" for at in range(len(self.inputs))]
        here = Use("test.here", tuple(self.inputs), (), self.use.results, ())
        return self._around(_generic(_Step(here, taken, self.step.results, [])))

    def unchecked(self):
        """The module with the op in it, written without pdlpy."""
        return self._around(_generic(self.step))

    def _around(self, line):
        if "sym_name" in dict(self.use.attributes) and not self.inputs and not self.use.results:
            return line
        arguments, constants = [], []
        for at, operand in enumerate(self.inputs):
            if operand.constant is None:
                arguments.append(f"%x{at}: {operand.type}")
            else:
                constants.append(f"%x{at} = {_constant(self.use.name, operand)}")
        used = ", ".join(f"%{name}" for name in self.step.results)
        sink = f'"test.use"({used}) : ({", ".join(self.use.results)}) -> ()'
        symbols = [text for name, text in _SYMBOLS.items() if name in str(self.use.attributes)]
        head = f"func.func @f({', '.join(arguments)}) {{"
        return "\n".join([*symbols, head, *constants, line, sink, "return", "}"])

    def rule(self):
        """The rule that makes the op, with backticks only around what is no number or list."""
        taken = ", ".join(f"x{at}" for at in range(len(self.inputs)))
        ending = "replace here with made" if self.use.results else "erase here"
        made = f"let made = {_in_a_rule(self.step)}"
        return f"pattern make priority 1 {{\nhere = test.here({taken})\n{made}\n{ending}\n}}"

    def make(self, rewriter, here):
        """As the rule does, but with no rule to parse."""
        values = {f"x{at}": value for at, value in enumerate(here.operands)}
        rewriter.replace(here, _create(rewriter, self.step, values))


def _constant(user, operand):
    type_, value = operand
    if rank := re.fullmatch(r"!tosa.shape<(\d+)>", type_):
        return f'"tosa.const_shape"() {{values = dense<{value}> : tensor<{rank[1]}xindex>}} : () -> {type_}'
    if not type_.startswith("tensor"):
        return f"arith.constant {value} : {type_}"
    name, key = ("tosa.const", "values") if "tosa" in user else ("stablehlo.constant", "value")
    return f'"{name}"() {{{key} = dense<{value}> : {type_}}} : () -> {type_}'


def _generic(step):
    use = step.use
    results, operands = (", ".join(f"%{x}" for x in side) for side in (step.results, step.operands))
    head = f"{results} = " if results else ""
    if shipped(use.name).body is not None and not use.regions:
        return head + _named_linalg_op(step)
    entries = ", ".join(f"{key} = {text}" for key, text in use.attributes)
    blocks = []
    for region, (names, steps) in zip(use.regions, step.regions):
        label = ", ".join(f"%{name}: {type_}" for name, type_ in zip(names, region.arguments))
        blocks.append("\n".join([f"{{\n^bb0({label}):", *map(_generic, steps), "}"]))
    regions = f"({', '.join(blocks)})" if blocks else ""
    type_ = f"({', '.join(x.type for x in use.operands)}) -> ({', '.join(use.results)})"
    return f'{head}"{use.name}"({operands}) {regions} {{{entries}}} : {type_}'


def _named_linalg_op(step):
    """In custom form, so that the tool's parser writes the body."""
    use, attributes = step.use, dict(step.use.attributes)
    names, types = [f"%{x}" for x in step.operands], [x.type for x in use.operands]
    values = " ".join(
        f"{word}({', '.join(names[part])} : {', '.join(types[part])})"
        for word, part in (("ins", slice(-1)), ("outs", slice(-1, None)))
        if names[part]
    )
    attributes.pop(SEGMENTS, None)
    if use.name in ("linalg.transpose", "linalg.broadcast"):
        lists = (f"{key} = [{text.partition(':')[2][:-1]}]" for key, text in attributes.items())
        return f"{use.name} {values} {' '.join(lists)}"
    spelt = [
        f"{key} = {attributes.pop(key)}" for key in ("kind", "indexing_maps") if key in attributes
    ]
    entries = ", ".join(f"{key} = {text}" for key, text in attributes.items())
    results = f"-> ({', '.join(use.results)})" if use.results else ""
    return f"{use.name} {' '.join(spelt)} {{{entries}}} {values} {results}"


def _in_a_rule(step):
    use = step.use
    entries = [
        key if text == "unit" else f"{key} = {text if _PLAIN.fullmatch(text) else f'`{text}`'}"
        for key, text in use.attributes
    ]
    text = f"{use.name}({', '.join(step.operands)})"
    text += f" {{{', '.join(entries)}}}" if entries else ""
    text += f" -> ({', '.join(f'`{type_}`' for type_ in use.results)})"
    for region, (names, steps) in zip(use.regions, step.regions):
        label = ", ".join(f"{name}: `{type_}`" for name, type_ in zip(names, region.arguments))
        lines = ("".join(f"let {name} = " for name in op.results) + _in_a_rule(op) for op in steps)
        text += f" ^({label}) {{\n{chr(10).join(lines)}\n}}"
    return text


def _create(rewriter, step, values):
    use, blocks = step.use, []
    for region, (names, steps) in zip(use.regions, step.regions):
        with rewriter.region(region.arguments) as block:
            values.update(zip(names, block.arguments))
            for inner in steps:
                _create(rewriter, inner, values)
        blocks.append(block)
    attributes = {key: pdlpy.parse_attribute(text) for key, text in use.attributes}
    operands = [values[name] for name in step.operands]
    op = rewriter.create(use.name, operands, use.results, attributes, blocks)
    values.update(zip(step.results, op.results))
    return op
