"""What the real tools make of a case. Each takes and gives bits, as numbers of 64 bits."""

import re

from tests.proofs.verify.semantics.cases import FLOATS, ON_TENSORS, bits_in
from tests.support import run

LIBRARY = "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1"
_FROM_TENSORS = (
    "builtin.module(func.func(tosa-to-linalg,tosa-to-arith{include-apply-rescale}),"
    "one-shot-bufferize,convert-linalg-to-loops,expand-strided-metadata,lower-affine)"
)
_TO_LLVM = (
    "--math-expand-ops=ops=clampf",
    "--convert-math-to-funcs",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-arith-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
_FUNCTION = "(i64, i64, i64) -> i64"


def _signless(name):
    return f"i{bits_in(name)}"


def _steps(value, steps):
    """Each step is an op's text around `{}`. Gives the lines, and the last value."""
    lines = []
    for number, step in enumerate(steps):
        lines.append(f"{value}_{number} = {step.format(value)}")
        value = f"{value}_{number}"
    return lines, value


def _from_bits(case, name):
    whole = _signless(name)
    if name == "index":
        yield "arith.index_cast {} : i64 to index"
    elif whole != "i64":
        yield f"arith.trunci {{}} : i64 to {whole}"
    if name in FLOATS:
        yield f"arith.bitcast {{}} : {whole} to {name}"
    if case.dialect in ON_TENSORS:
        yield f"tensor.from_elements {{}} : {case.spelt(name.removeprefix('u'))}"
    if name.startswith("u"):
        yield f"stablehlo.convert {{}} : ({case.spelt(whole)}) -> {case.spelt(name)}"


def _to_bits(case, name):
    whole = _signless(name)
    if name.startswith("u"):
        yield f"stablehlo.convert {{}} : ({case.spelt(name)}) -> {case.spelt(whole)}"
    if case.dialect in ON_TENSORS:
        yield f"tensor.extract {{}}[%zero] : {case.spelt(name.removeprefix('u'))}"
    if name in FLOATS:
        yield f"arith.bitcast {{}} : {name} to {whole}"
    if name == "index":
        yield "arith.index_cast {} : index to i64"
    elif whole != "i64":
        yield f"arith.extui {{}} : {whole} to i64"


def _function(number, case):
    lines, operands = ["%zero = arith.constant 0 : index"], []
    for letter, name in zip("abc", case.operands):
        steps, value = _steps(f"%{letter}", _from_bits(case, name))
        lines += steps
        operands.append(value)
    results = [f"%r{place}" for place in range(len(case.results))]
    lines.append(f"{', '.join(results)} = {case.op_text(operands)}")
    steps, value = _steps(results[case.place], _to_bits(case, case.result))
    body = "\n".join([*lines, *steps, f"return {value} : i64"])
    return f"func.func @f{number}(%a: i64, %b: i64, %c: i64) -> i64 {{\n{body}\n}}"


def functions(cases):
    return "\n".join(_function(*one) for one in enumerate(cases))


def _padded(row):
    return [*row, 0, 0, 0][:3]


def _by_case(asked, answers):
    answers = iter(answers)
    return {case: {row: next(answers) for row in rows} for case, rows in asked.items()}


def executed(asked, text):
    """`asked` has the rows of each case, and `text` the cases' functions."""
    table = [bits for rows in asked.values() for row in rows for bits in _padded(row)]
    data = b"".join(bits.to_bytes(8, "little") for bits in table).hex()
    memref, calls, start = f"memref<{len(table) // 3}x3xi64>", [], 0
    for number, rows in enumerate(asked.values()):
        calls.append(f"""%f{number} = constant @f{number} : {_FUNCTION}
            %end{number} = arith.constant {(start := start + len(rows))} : index
            call @each(%f{number}, %end{number - 1}, %end{number}) : ({_FUNCTION}, index, index) -> ()
        """)
    driver = f"""
        memref.global constant @rows : {memref} = dense<"0x{data}">
        func.func private @printU64(i64)
        func.func private @printNewline()
        func.func @each(%f: {_FUNCTION}, %start: index, %end: index) {{
          %rows = memref.get_global @rows : {memref}
          %0 = arith.constant 0 : index
          %1 = arith.constant 1 : index
          %2 = arith.constant 2 : index
          scf.for %row = %start to %end step %1 {{
            %a = memref.load %rows[%row, %0] : {memref}
            %b = memref.load %rows[%row, %1] : {memref}
            %c = memref.load %rows[%row, %2] : {memref}
            %result = func.call_indirect %f(%a, %b, %c) : {_FUNCTION}
            func.call @printU64(%result) : (i64) -> ()
            func.call @printNewline() : () -> ()
          }}
          return
        }}
        func.func @main() {{
          %end-1 = arith.constant 0 : index
          {"".join(calls)} return
        }}"""
    looped = run("mlir-opt-22", f"--pass-pipeline={_FROM_TENSORS}", text=text + driver)
    lowered = run("mlir-opt-22", *_TO_LLVM, text=looped)
    options = "--entry-point-result=void", f"--shared-libs={LIBRARY}"
    return _by_case(asked, map(int, run("mlir-runner-22", *options, text=lowered).split()))


def _constant(bits, name):
    return f"arith.constant {hex(bits) if name in FLOATS else bits - (bits >> 63 << 64)} : {name}"


def folded(tool, asked):
    """None where the folder gives no number."""
    lines = []
    for number, (case, rows) in enumerate(asked.items()):
        lines.append(f"func.func @f{number}() {{")
        for at, row in enumerate(rows):
            operands = [f"%c{at}_{place}" for place in range(len(row))]
            lines += [f"{a} = {_constant(*b)}" for a, *b in zip(operands, row, case.operands)]
            results = [f"%r{at}_{place}" for place in range(len(case.results))]
            lines.append(f"{', '.join(results)} = {case.op_text(operands)}")
            steps, value = _steps(results[case.place], _to_bits(case, case.result))
            lines += [*steps, f'"test.keep"({value}) : (i64) -> ()']
        lines.append("return }")
    output = run(tool, "--allow-unregistered-dialect", "--canonicalize", text="\n".join(lines))
    kept = re.findall(r'"test.keep"\(%(?:c(-?\d+)_i64)?', output)
    return _by_case(asked, (int(one) % (1 << 64) if one else None for one in kept))


def folded_by_llvm(asked):
    """The text of each result, which is a number, `poison`, or the name of a value."""
    lowered = run("mlir-opt-22", *_TO_LLVM, text=functions(asked))
    lines = [run("mlir-translate-22", "--mlir-to-llvmir", text=lowered), "declare void @keep(i64)"]
    for number, rows in enumerate(asked.values()):
        lines.append(f"define void @rows{number}() {{")
        for at, row in enumerate(rows):
            arguments = ", ".join(f"i64 {bits}" for bits in _padded(row))
            lines.append(f"%r{at} = call i64 @f{number}({arguments})\ncall void @keep(i64 %r{at})")
        lines.append("ret void }")
    output = run("opt-22", "-S", "-passes=inline,instsimplify", text="\n".join(lines))
    return _by_case(asked, re.findall(r"call void @keep\(i64 (\S+)\)", output))
