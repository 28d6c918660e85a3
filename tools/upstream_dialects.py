"""Writes the shipped dialect files that follow from MLIR's .td files.

    python -m tools.upstream_dialects

An op that shipped/NAME.py defines whole is left out, so that each fact stands in one place.
"""

from collections.abc import Iterator
from pathlib import Path

from pdlpy.dialects.registry import SHIPPED_FOLDER, shipped_dialects
from pdlpy.dialects.tablegen.records import dialect_of
from pdlpy.dialects.tablegen.tblgen import read_records
from pdlpy.dialects.tablegen.translate import COMMON_FILES, Translator, constraints_in

HEADERS = Path("/usr/lib/llvm-22/include/mlir")
NOTE = "// Written by tools/upstream_dialects.py, from the definitions of MLIR 22.\n"
SOURCES = {
    "affine": ["Affine/IR/AffineOps"],
    "arith": ["Arith/IR/ArithOps"],
    "cf": ["ControlFlow/IR/ControlFlowOps"],
    "complex": ["Complex/IR/ComplexOps"],
    "index": ["Index/IR/IndexOps"],
    "linalg": [f"Linalg/IR/Linalg{part}Ops" for part in ("", "Relayout", "Structured")],
    "math": ["Math/IR/MathOps"],
    "memref": ["MemRef/IR/MemRefOps"],
    "scf": ["SCF/IR/SCFOps"],
    "tensor": ["Tensor/IR/TensorOps"],
    "tosa": ["Tosa/IR/TosaOps"],
    "vector": ["Vector/IR/VectorOps"],
}


def texts() -> Iterator[tuple[Path, str]]:
    common = Translator()  # ODS's own constraints, which belong to no dialect
    everywhere = constraints_in(read_records(HEADERS / "IR/OpBase.td"))
    common.add_constraints(one for one in everywhere if one.file in COMMON_FILES)
    yield Path(SHIPPED_FOLDER, "ods.dialect"), NOTE + common.finish().text
    for dialect, names in SOURCES.items():
        known = shipped_dialects().get(dialect)
        defined = known.written.defined if known else ()
        translator = Translator(leave_out={f"{dialect}.{op}" for op in defined})
        for name in names:
            records = read_records(HEADERS / f"Dialect/{name}.td")
            translator.add_ops(op for op in records.of_class("Op") if dialect_of(op) == dialect)
            own = (one for one in constraints_in(records) if one.file not in COMMON_FILES)
            translator.add_constraints(own)
        yield Path(SHIPPED_FOLDER, f"{dialect}.dialect"), NOTE + translator.finish().text


if __name__ == "__main__":
    for path, text in texts():
        path.write_text(text)
