"""Runs random programs with mlir-runner, on inputs for which the semantics give one result."""

import z3

import pdlpy
from pdlpy.ir.attributes import number_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.proofs.verify.semantics.programs import Execution
from pdlpy.proofs.verify.semantics.scalars import known
from tests.libraries.arith.programs import FLOATS, USUAL, WIDTHS, edge_bits
from tests.proofs.verify.semantics.judges import LIBRARY
from tests.support import run


def _scalar(dtype, bits):
    digits = f"0x{bits:X}" if dtype in FLOATS else bits - (bits >> 63 << 64)
    return known(number_of(parse_attribute(f"{digits} : {dtype}")))


def _is_fixed(scalar):
    value = z3.simplify(scalar.value)
    is_number = z3.is_bv_value(value) or z3.is_fp_value(value)
    return is_number and z3.is_false(z3.simplify(scalar.poison))


def _fixed_results(program, inputs):
    """The result and lane of each that is neither poison nor a choice. None if it is undefined."""
    function, *ops, end = pdlpy.parse_ir(program.text).walk()
    arguments, places = function.regions[0].blocks[0].arguments, []
    for lane in (0, -1) if program.lanes else (0,):
        scalars = [_scalar(one.dtype, bits[lane]) for one, bits in zip(program.arguments, inputs)]
        execution = Execution(dict(zip(arguments, scalars)), lane)
        execution.run(ops)
        undefined = [one for trace in execution.traces.values() for one in trace.undefined]
        if not z3.is_false(z3.simplify(z3.Or(False, *undefined))):
            return None
        results = [execution.values[value] for value in end.operands]
        places += [(at, lane % 2) for at, one in enumerate(results) if _is_fixed(one)]
    return places


def _printing(program, at, lane):
    """Prints a result's bits. All NaNs print alike."""
    dtype, value = program.results[at].dtype, f"%r{at}"
    steps = [f"vector.extract {{0}}[{lane}] : {dtype} from {program.spelt(dtype)}"] * bool(
        program.lanes
    )
    bits = f"i{WIDTHS[dtype]}"
    if dtype in FLOATS:
        steps.append(f"func.call @bits_of_{dtype}({{0}}) : ({dtype}) -> {bits}")
    if dtype == "index":
        steps.append("arith.index_cast {0} : index to i64")
    elif bits != "i64":
        steps.append(f"arith.extui {{0}} : {bits} to i64")
    for number, step in enumerate(steps):
        yield f"%p{at}_{lane}_{number} = {step.format(value)}"
        value = f"%p{at}_{lane}_{number}"
    yield f"func.call @printU64({value}) : (i64) -> ()\nfunc.call @printNewline() : () -> ()"


def _bits_of(dtype):
    bits = f"i{WIDTHS[dtype]}"
    return f"""func.func @bits_of_{dtype}(%x: {dtype}) -> {bits} {{
      %bits = arith.bitcast %x : {dtype} to {bits}
      %is_nan = arith.cmpf uno, %x, %x : {dtype}
      %ones = arith.constant -1 : {bits}
      %chosen = arith.select %is_nan, %ones, %bits : {bits}
      return %chosen : {bits}
    }}"""


def driver(programs, tries):
    """A `main` that calls the programs, and the name of the program behind each printed line."""
    functions, calls, names = [_bits_of(one) for one in USUAL if one in FLOATS], [], []
    for program in (one for one in programs for _ in range(tries)):
        inputs = [
            [edge_bits(program.random, one.dtype) for _ in range(program.lanes or 1)]
            for one in program.arguments
        ]
        places = _fixed_results(program, inputs)
        if not places:
            continue
        lines = [
            f"{one.name} = {program.constant_text(one.dtype, lanes)}"
            for one, lanes in zip(program.arguments, inputs)
        ]
        results = ", ".join(f"%r{at}" for at in range(len(program.results)))
        arguments = ", ".join(one.name for one in program.arguments)
        type_ = f"({program.types(program.arguments)}) -> ({program.types(program.results)})"
        lines.append(f"{results} = func.call @{program.name}({arguments}) : {type_}")
        lines += [line for place in places for line in _printing(program, *place)]
        functions += f"func.func @try{len(calls)}() {{", *lines, "return }"
        calls.append(f"func.call @try{len(calls)}() : () -> ()")
        names += [program.name] * len(places)
    declared = "func.func private @printU64(i64)", "func.func private @printNewline()"
    return "\n".join([*declared, *functions, "func.func @main() {", *calls, "return }"]), names


def printed(text):
    passes = "--convert-vector-to-llvm", "--convert-arith-to-llvm", "--convert-to-llvm"
    lowered = run("mlir-opt-22", *passes, "--reconcile-unrealized-casts", text=text)
    options = "--entry-point-result=void", f"--shared-libs={LIBRARY}"
    return run("mlir-runner-22", *options, text=lowered).split()
