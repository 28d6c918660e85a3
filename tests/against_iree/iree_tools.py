"""IREE's compiler in this process, and the rule files that are built into it."""

import mmap
from functools import cache
from pathlib import Path

import iree.compiler
from iree.compiler import ir, passmanager

import pdlpy
from tests.support import rewrite

CHIPS = ("gfx942", "gfx950")
UKERNEL = "iree_codegen.ukernel"
ATTRIBUTES = (UKERNEL, "rocm.builtin_name", "compilation_info")
_A_RULE_OF = {
    "gfx942": b"@annotate_matmul_like_f8E4M3FNUZ_medium_expanded",
    "gfx950": b"@annotate_dt_scaled_matmul_like_f4E2M1FN_medium",
}


def iree_rules(chip: str) -> str:
    """The PDL file of IREE's ukernel rules."""
    return built_in_text(_A_RULE_OF[chip])


@cache
def built_in_text(piece: bytes) -> str:
    """The file with that piece in it, which IREE's library holds as a C string."""
    library = next(Path(iree.compiler.__file__).parent.rglob("libIREECompiler.so"))
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        inside = data.find(piece)
        assert inside >= 0, f"{library} holds no {piece}"
        return data[data.rfind(b"\0", 0, inside) + 1 : data.find(b"\0", inside)].decode()


@cache
def library(source, chip):
    """pdlpy's `rocm` library for a chip, or `iree`'s own rules as pdlpy loads them."""
    if source == "iree":
        return pdlpy.parse_patterns(iree_rules(chip))
    return pdlpy.load_patterns(source, {"arch": chip})


@cache
def _context():
    context = ir.Context()
    context.enable_multithreading(False)
    return context


def parse(text, pipeline=None):
    module = ir.Module.parse(text, _context())
    if pipeline:
        passmanager.PassManager.parse(pipeline, _context()).run(module.operation)
    return module


def reprinted(text, *, generic):
    return parse(text).operation.get_asm(print_generic_op_form=generic)


def rocm_pipeline(chip):
    rules = f"iree-rocm-apply-builtin-pdl-patterns{{targets={chip} enable-tensor-ukernels=true}}"
    return f"builtin.module(func.func({rules}))"


def annotations(module, keys=ATTRIBUTES):
    """For each top-level symbol, the chosen attributes of the one op in it that has any."""
    found = {}

    def note(op):
        attributes = op.attributes
        if chosen := {key: str(attributes[key]) for key in keys if key in attributes}:
            assert not found[name], f"two ops of {name} are annotated"
            found[name] = chosen
        return ir.WalkResult.ADVANCE

    for top in module.body.operations:
        name = ir.StringAttr(top.operation.attributes["sym_name"]).value
        found[name] = {}
        top.operation.walk(note)
    return found


@cache
def by_iree(text, chip):
    return annotations(parse(text, rocm_pipeline(chip)))


def by_pdlpy(text, patterns, keys=ATTRIBUTES):
    """IREE reads the output, so it is known to be valid and is spelt as IREE's own is."""
    output, result = rewrite(patterns, text)
    assert result.settled and not result.refused and not result.ties
    return annotations(parse(output), keys)


def kernel(attributes):
    """The name in an op's ukernel descriptor, if it has one."""
    return attributes[UKERNEL].split('"')[1] if UKERNEL in attributes else None


def kernels(found):
    return {name: kernel(attributes) for name, attributes in found.items()}
