"""Random graphs of ops, each with all the graphs that differ from it in one decision."""

import random

from tests.frontend.importers.specs import OP, VALUE, maps, tensor

IDENTITY, TRANSPOSED = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j, i)>"


class Graph:
    """A matmul and what follows it. The decision named `changed` goes another way."""

    def __init__(self, seed, changed=None, dynamic=False):
        self.seed, self.changed, self.decisions, self.lines = seed, changed, [], []
        size = "?" if dynamic else self.choose("size", 4, 8, "?")
        self.narrow = self.choose("dtype", "f16", "f32", "bf16")
        self.input, self.type = tensor([size] * 2, self.narrow), tensor([size] * 2, "f32")
        self.arguments = {}
        value = self.matmul(self.accumulator())
        for stage in range(random.Random(seed).choice([0, 1, 1, 2])):
            value = self.elementwise(f"%e{stage}", value)

    def choose(self, decision, *options):
        self.decisions.append(decision)
        chance = random.Random(f"{self.seed} {decision}")
        usual = chance.choice(options)
        others = [one for one in options if one != usual]
        return chance.choice(others) if decision == self.changed else usual

    def near_misses(self):
        return [Graph(self.seed, decision) for decision in dict.fromkeys(self.decisions)]

    def argument(self, name, type_):
        self.arguments[name] = type_
        return name

    def add(self, name, text):
        self.lines.append(f"{name} = {text}")
        return name

    def accumulator(self):
        out = self.argument("%out", self.type)
        self.is_filled = self.choose("filled", True, True, True, False)
        if not self.is_filled:
            return out
        zero = self.choose("zero", "0.0", "0.000000e+00", "-0.0", "1.0", "0x00000000")
        self.add("%zero", f"arith.constant {zero} : f32")
        operands = f"ins(%zero : f32) outs({out} : {self.type})"
        return self.add("%fill", f"linalg.fill {operands} -> {self.type}")

    def matmul(self, accumulator):
        lhs = self.argument("%a", self.input)
        rhs = self.argument(self.choose("rhs", "%a", "%b", "%b"), self.input)
        operands = (
            f"ins({lhs}, {rhs} : {self.input}, {self.input}) outs({accumulator} : {self.type})"
        )
        layout = maps(self.choose("layout", "mk,kn->mn", "mk,nk->mn"))
        extra = self.choose("attribute", "", "", "{root_op}", "{k = 1}", "{k = 1 : i32}")
        form = self.choose("form", "generic", "generic", "matmul", "contract")
        if form != "generic":
            text = f"linalg.{form} indexing_maps = {layout} {extra} {operands} -> {self.type}"
            return self.add("%mm", text)
        steps, factors = [], ["%x", "%y"]
        if self.narrow != "f32":
            steps = [f"{one}w = arith.extf {one} : {self.narrow} to f32" for one in factors]
            steps, factors = steps[:: self.choose("casts", 1, 1, -1)], ["%xw", "%yw"]
        flags = self.choose("flags", "", "", "fastmath<none>", "fastmath<fast>")
        steps.append(f"%p = arith.mulf {', '.join(factors)} {flags} : f32")
        steps.append(f"%s = arith.addf {self.choose('sum', '%z, %p', '%z, %p', '%p, %z')} : f32")
        loops = '["parallel", "parallel", "reduction"]'
        head = f"{{indexing_maps = {layout}, iterator_types = {loops}}} {operands}"
        block = f"^bb0(%x: {self.narrow}, %y: {self.narrow}, %z: f32):"
        body = "\n".join([block, *steps, "linalg.yield %s : f32"])
        text = f"linalg.generic {head} {extra and 'attrs = ' + extra} {{\n{body}\n}} -> {self.type}"
        return self.add("%mm", text)

    def elementwise(self, name, value):
        kind = self.choose(f"{name} kind", "generic", "generic", "pair", "arith", "map")
        out, type_ = self.choose(f"{name} out", "%out", "%mm", value), self.type
        function = self.choose(f"{name} function", "arith.maximumf", "arith.addf")
        if kind == "arith":
            return self.add(name, f"{function} {value}, {out} : {type_}")
        if kind == "map":
            operands = f"ins({value}, {value} : {type_}, {type_}) outs({out} : {type_})"
            return self.add(name, f"linalg.map {{ {function} }} {operands}")
        other = self.choose(f"{name} other", "%x", "%y0", "%inner", "%zero", "%zero")
        other = "%x" if other == "%zero" and not self.is_filled else other
        count = 1 + (kind == "pair")
        outs, types = ", ".join([out] * count), ", ".join([type_] * count)
        listed = ", ".join([self.choose(f"{name} map", IDENTITY, TRANSPOSED), *[IDENTITY] * count])
        lines = [
            f'linalg.generic {{indexing_maps = [{listed}], iterator_types = ["parallel", "parallel"]}}',
            f"ins({value} : {type_}) outs({outs} : {types}) {{",
            f"^bb0(%x: f32, {', '.join(f'%y{n}: f32' for n in range(count))}):",
            *[f"%inner = arith.constant {self.choose(f'{name} inner', '0.0', '6.0')} : f32"]
            * (other == "%inner"),
            f"%r = {function} %x, {other} : f32",
            f"linalg.yield {', '.join(['%r', '%x'][:count])} : {', '.join(['f32'] * count)}",
            f"}} -> ({types})",
        ]
        self.add(f"{name}:{count}", "\n".join(lines))
        return f"{name}#{self.choose(f'{name} result', 0, 1)}" if count > 1 else name

    def text(self):
        return "\n".join(self.lines)

    def signature(self):
        return ", ".join(f"{name}: {type_}" for name, type_ in self.arguments.items())

    def function(self, name):
        return f"func.func @{name}({self.signature()}) {{\n{self.text()}\nreturn\n}}\n"


def dag(signature, text, handle="%op"):
    label = f"^bb0({signature}):" if signature else ""
    return (
        f"%ins, %outs = transform.iree.match.cast_compatible_dag_from_root {handle} {{\n"
        f"{label}\n{text}\n}} : ({OP}) -> ({VALUE}, {VALUE})"
    )


def regions(signature, text, handle="%op"):
    return f"transform.iree.match.regions {handle} : {OP} {{\n^bb0({signature}):\n{text}\n}}"
