"""Generates matmuls that differ as those of many authors do: in op, layout, types and spelling.

Their sizes lie on both sides of what the `rocm` library asks for, so many are near misses.
"""

import random

# The loops of the two inputs and of the result. The first two are the layouts that have kernels.
_LAYOUTS = {"mk,nk->mn": 5, "bmk,nk->bmn": 4, "mk,kn->mn": 1, "km,nk->mn": 1, "bmk,bkn->bmn": 1}
_ELEMENTS = {"f16": 5, "bf16": 3, "f8E4M3FNUZ": 3, "f8E5M2": 1}
_TILES = {"m": 128, "n": 256, "k": 64}
_LOOP_NAMES = ("{loop}", "d{at}", "i{at}", "{loop}{at}")
_ZEROS = ("0.0", "0.000000e+00", "0x00000000")
_NOTES = ('origin = "layer{%d} // %%q"', "group = %d : i32")


def _weighted(draw, weights):
    return draw.choices(list(weights), list(weights.values()))[0]


def _size(draw, loop):
    if loop == "b":
        return draw.randint(1, 6)
    return _TILES[loop] * draw.choice((2, 3, 4, 5, 6, 8, 12, 16, 40)) + 8 * (draw.random() < 0.08)


def _maps(draw, loops, operands):
    style, comma = draw.choice(_LOOP_NAMES), draw.choice((", ", ",", " , "))
    names = {loop: style.format(loop=loop, at=at) for at, loop in enumerate(loops)}
    lists = [comma.join(names[loop] for loop in some) for some in (loops, *operands)]
    return f"indexing_maps = [{', '.join(f'affine_map<({lists[0]}) -> ({r})>' for r in lists[1:])}]"


def _body(draw, element):
    a, b, c = draw.choice((("%in", "%in_0", "%out"), ("%l", "%r", "%sum"), ("%u", "%v", "%w")))
    factors, terms = (", ".join(draw.sample(pair, 2)) for pair in (["%s", "%t"], [c, "%times"]))
    combine = "minimumf" if draw.random() < 0.1 else "addf"
    return f"""{{
  ^bb0({a}: {element}, {b}: {element}, {c}: f32):{draw.choice(("", "  // no predecessors"))}
    %s = arith.extf {a} : {element} to f32
    %t = arith.extf {b} : {element} to f32
    %times = arith.mulf {factors} : f32
    %next = arith.{combine} {terms} : f32
    linalg.yield %next : f32
  }}"""


def _assumed(draw, least):
    divisor = draw.choice((1, 128, 256, 256))
    facts = [f"umin = {least // divisor * divisor}"] if draw.random() < 0.75 else []
    return ", ".join([*facts, "umax = 524288", *[f"udiv = {divisor}"] * (divisor > 1)])


def _matmul(draw, tag):
    """Its arguments, its lines, and the type of its result, which is `%mm` and the tag."""
    operands = _weighted(draw, _LAYOUTS).replace("->", ",").split(",")
    loops, element = operands[2] + "k", _weighted(draw, _ELEMENTS)
    sizes = {loop: _size(draw, loop) for loop in loops}
    arguments, lines, types = [], [], []
    if dynamic := draw.choice(loops[-3:]) * (draw.random() < 0.25):
        arguments.append(f"%given{tag}: index")
        facts, sizes[dynamic] = _assumed(draw, sizes[dynamic]), "?"
        lines.append(f"%size{tag} = util.assume.int %given{tag}<{facts}> : index")
    for name, axes, of in zip("abc", operands, (element, element, "f32")):
        types.append(f"tensor<{''.join(f'{sizes[loop]}x' for loop in axes)}{of}>")
        if dynamic and dynamic in axes:
            lines.append(f"%{name}{tag} = tensor.empty(%size{tag}) : {types[-1]}")
        else:
            arguments.append(f"%{name}{tag}: {types[-1]}")
    start, result = f"%c{tag}", types[2]
    if draw.random() < 0.9:
        first = "2.5" if draw.random() < 0.1 else draw.choice(_ZEROS)
        lines.append(f"%cst{tag} = arith.constant {first} : f32")
        fill = f"linalg.fill ins(%cst{tag} : f32) outs({start} : {result}) -> {result}"
        lines.append(f"{(start := f'%filled{tag}')} = {fill}")
    maps, gap = _maps(draw, loops, operands), draw.choice((" ", " ", "\n    "))
    values = f"ins(%a{tag}, %b{tag} : {types[0]}, {types[1]}){gap}outs({start} : {result})"
    note = f"{{{draw.choice(_NOTES) % draw.randrange(100)}}} " * (draw.random() < 0.2)
    if draw.random() < 0.55:
        kinds = ", ".join(['"parallel"'] * (len(loops) - 1) + ['"reduction"'])
        head = f"generic {{{maps},{gap}iterator_types = [{kinds}]}}"
        op = f"{head}{gap}{values} {note and f'attrs = {note}'}{_body(draw, element)}"
    else:
        name = "matmul" if len(loops) == 3 and draw.random() < 0.7 else "contract"
        op = f"{name} {maps} {note}{values}"
    return arguments, [*lines, f"%mm{tag} = linalg.{op} -> {result}"], result


def module(seed, count, per_function=1):
    """About 800 bytes and seven ops for each matmul."""
    draw, functions = random.Random(seed), []
    for first in range(0, count, per_function):
        tags = range(min(per_function, count - first))
        arguments, lines, types = zip(*(_matmul(draw, tag) for tag in tags))
        signature = f"({', '.join(one for some in arguments for one in some)})"
        body = "".join(f"  {line}\n" for some in lines for line in some)
        results, listed = ", ".join(f"%mm{tag}" for tag in tags), ", ".join(types)
        ending = f"  return {results} : {listed}\n}}\n"
        functions.append(f"func.func @layer{first}{signature} -> ({listed}) {{\n{body}{ending}")
    return "".join(functions)
