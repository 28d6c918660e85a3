"""Generates graphs of bitwise ops, and four rules that lead to one result in any order.

    or(x, 0) -> x      and(x, -1) -> x      not(not(x)) -> x      clear(x, y) -> and(x, not(y))

The last makes work for the third. The ops are those of a made-up dialect, which no engine folds.
"""

import random
import re

_SHARES = {"const": 2, "or": 2, "and": 2, "not": 2, "clear": 1}
# xDSL rewrites only ops that it knows. These stand in for timing, and do not keep the meaning.
_REGISTERED = {
    "const": "arith.constant",
    "or": "arith.ori",
    "and": "arith.andi",
    "not": "math.ctpop",
    "clear": "arith.shli",
}
_OP = re.compile(r'(%\w+) = "([\w.]+)"\((.*?)\)(?:.*value = (-?\d+))?|return"?[ (](%\w+)')


def _function(draw, name, size):
    values, lines = ["%arg0", "%arg1"], []
    for op in draw.choices(list(_SHARES), list(_SHARES.values()), k=size):
        count = {"const": 0, "not": 1}.get(op, 2)
        operands = ", ".join(draw.choice(values[-reach:]) for reach in (5, 2)[2 - count :])
        value = f" {{value = {draw.choice((0, -1, 12))} : i32}}" * (op == "const")
        values.append(f"%{len(lines)}")
        type_ = f"({', '.join(['i32'] * count)}) -> i32"
        lines.append(f'  {values[-1]} = "bits.{op}"({operands}){value} : {type_}\n')
    head = f"func.func @{name}(%arg0: i32, %arg1: i32) -> i32 {{\n"
    return f"{head}{''.join(lines)}  return {values[-1]} : i32\n}}\n"


def module(seed, functions, size):
    draw = random.Random(seed)
    return "".join(_function(draw, f"graph{number}", size) for number in range(functions))


def _pdl_op(name, op, *operands, attributes=""):
    listed = f"({', '.join(operands)} : {', '.join(['!pdl.value'] * len(operands))})"
    return (
        f'  %{name}_op = pdl.operation "bits.{op}"{listed * bool(operands)}{attributes}'
        f" -> (%type : !pdl.type)\n  %{name} = pdl.result 0 of %{name}_op\n"
    )


def _pdl_pattern(name, benefit, before, root, making="", replacement="%x"):
    root = _pdl_op("root", *root).partition("\n")[0]
    return f"""\
pdl.pattern @{name} : benefit({benefit}) {{
  %type = pdl.type
  %x = pdl.operand
{before}{root}
  pdl.rewrite %root_op {{
{making}    pdl.replace %root_op with ({replacement} : !pdl.value)
  }}
}}
"""


def _pdl_constant(number):
    constant = _pdl_op("y", "const", attributes=' {"value" = %number}')
    return f"  %number = pdl.attribute = {number} : i32\n{constant}"


PDL_RULES = (
    _pdl_pattern("or_none", 2, _pdl_constant(0), ("or", "%x", "%y"))
    + _pdl_pattern("and_all", 2, _pdl_constant(-1), ("and", "%x", "%y"))
    + _pdl_pattern("not_not", 1, _pdl_op("y", "not", "%x"), ("not", "%y"))
    + _pdl_pattern(
        *("expand_clear", 1, "  %y = pdl.operand\n", ("clear", "%x", "%y")),
        _pdl_op("mask", "not", "%y") + _pdl_op("new", "and", "%x", "%mask"),
        "%new",
    )
)
RULES = """\
pattern or_none priority 2 { o = bits.or(x, bits.const() {value = 0}) replace o with x }
pattern and_all priority 2 { o = bits.and(x, bits.const() {value = -1}) replace o with x }
pattern not_not priority 1 { o = bits.not(bits.not(x)) replace o with x }
pattern expand_clear priority 1 {
  o = bits.clear(x, y) -> T
  replace o with bits.and(x, bits.not(y) -> T) -> T
}
"""


def registered(text):
    """A module or the PDL rules, with ops that every MLIR tool knows."""
    text = re.sub(r"bits\.(\w+)", lambda found: _REGISTERED[found[1]], text)
    return re.sub(r"\(\) (\{value = .*?\})", r"() <\1>", text)


def returned(text):
    """A hash of each function's result as an expression, whatever its names and its dead ops."""
    expressions, results = {}, []
    for value, op, operands, number, result in _OP.findall(text):
        if result:
            results.append(expressions.get(result, result))
        else:
            inputs = (expressions.get(name, name) for name in operands.split(", "))
            expressions[value] = hash((op, number, *inputs))
    return results


def wide_integers(seed, functions):
    """Each function has 100 ops on i64, of the kinds that MLIR's own pass can split."""
    chooser, texts = random.Random(seed), []
    kinds = "addi", "addi", "subi", "muli", "andi", "ori", "xori", "shli", "shrui", "maxsi"
    for number in range(functions):
        values, lines = ["%a", "%b"], []
        for at in range(100):
            operands = ", ".join(chooser.choices(values[-6:], k=2))
            op = (
                f"{chooser.choice(kinds)} {operands}"
                if at % 8
                else f"constant {chooser.getrandbits(50)}"
            )
            lines.append(f"  %{at} = arith.{op} : i64\n")
            values.append(f"%{at}")
        head = f"func.func @f{number}(%a: i64, %b: i64) -> i64 {{\n"
        texts.append(f"{head}{''.join(lines)}  return %99 : i64\n}}\n")
    return "".join(texts)
