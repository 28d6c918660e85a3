"""Computes a function of any builtin type with MLIR's folders, which no machine is needed for."""

import re

from tests.support import run

_HEAD = re.compile(r"func\.func @\w+\((.*?)\) -> .*? \{\n")
_INDEX_CAST = re.compile(r"arith\.index_cast(ui)? (%[\w-]+) : (\S+) to (\S+)")
_INDEX_CONSTANT = re.compile(r"(?<=arith\.constant ).*(?= : \S*index>?$)", re.MULTILINE)


def with_inputs(function, constants):
    """The function with constants for its arguments, and an op that keeps each result."""
    head = _HEAD.search(function)
    body, returned = function[head.end() :].rsplit("return ", 1)
    names, types = (part.split(", ") for part in returned.split("\n")[0].split(" : "))
    lines = [f"{name} = {text}" for name, text in constants.items()]
    lines.append(body)
    for at, (name, type_) in enumerate(zip(names, types)):
        if re.search(r"f\d", type_):  # all NaNs count alike
            mask = re.sub(r"(?:b|t)?f\d\w*", "i1", type_)
            one = f"dense<1.0> : {type_}" if "<" in type_ else f"1.0 : {type_}"
            lines.append(f"%nan{at} = arith.cmpf uno, {name}, {name} : {type_}")
            lines.append(f"%one{at} = arith.constant {one}")
            lines.append(f"%kept{at} = arith.select %nan{at}, %one{at}, {name} : {mask}, {type_}")
            lines.append(f'"test.keep"(%nan{at}, %kept{at}) : ({mask}, {type_}) -> ()')
        else:
            lines.append(f'"test.keep"({name}) : ({type_}) -> ()')
    return "module { func.func @f() {\n" + "\n".join(lines) + "\nreturn } }"


def with_a_narrow_index(text):
    """As on a target whose index has 32 bits."""

    def cast(found):
        is_unsigned, value, source, target = found.groups()
        widths = [
            int(re.search(r"i(\d+)", one.replace("index", "i32"))[1]) for one in found.groups()[2:]
        ]
        name = "extui" if is_unsigned else "extsi"
        name = "bitcast" if widths[0] == widths[1] else "trunci" if widths[0] > widths[1] else name
        return f"arith.{name} {value} : {source} to {target}"

    def wrapped(found):
        return re.sub(r"-?\d+", lambda digits: str(int(digits[0]) % 2**32), found[0])

    text = run("mlir-opt-22", "--allow-unregistered-dialect", text=text)
    return _INDEX_CAST.sub(cast, _INDEX_CONSTANT.sub(wrapped, text)).replace("index", "i32")


def kept_values(text):
    """What each `test.keep` gets, or None where the folders give no number."""
    output = run("mlir-opt-22", "--allow-unregistered-dialect", "--sccp", text=text)
    found, constants = [], {}
    for line in output.splitlines():
        if "func.func" in line:
            constants = {}
        elif made := re.match(r"\s*(%\S+) = arith.constant (.*)", line):
            constants[made[1]] = made[2]
        elif kept := re.match(r'\s*"test.keep"\((.*?)\)', line):
            values = [constants.get(name) for name in kept[1].split(", ")]
            found.append(None if None in values else values)
    return found


def changed(before, after):
    """The number of each kept value that differs, and how many could be compared."""
    pairs = list(zip(kept_values(before), kept_values(after), strict=True))
    known = {at: pair for at, pair in enumerate(pairs) if None not in pair}
    return [at for at, (old, new) in known.items() if old != new], len(known)
