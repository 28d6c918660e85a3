"""Contractions: matmuls of any layout, whichever linalg op spells them."""

from pdlpy.meanings.contraction.examples import usual_layouts, write_example
from pdlpy.meanings.contraction.functions import CAST, LAYOUT, LOOP_COUNT, LOOP_DIM
from pdlpy.meanings.contraction.recognition import OP_NAMES, layout_of, resembles, why_not
from pdlpy.meanings.contraction.reporting import advice, describe, work
from pdlpy.meanings.meaning import Loop, Meaning

CONTRACTION = Meaning(
    keyword="contraction",
    noun="a contraction",
    sought="a linalg contraction",
    op_names=OP_NAMES,
    form=LAYOUT,
    functions=(CAST, LOOP_COUNT, LOOP_DIM),
    usual_name="mm",
    operand_names=("lhs", "rhs", "acc"),
    operands_wanted="three operands: two inputs and an accumulator",
    ranks=lambda layout: [len(loops) for loops in layout.maps],
    loops=lambda layout: [Loop(layout.letters[n].upper(), layout.places(n)) for n in layout.loops],
    form_of=layout_of,
    resembles=resembles,
    why_not=why_not,
    advice=advice,
    describe=describe,
    work=work,
    usual_op="linalg.generic",
    usual_forms=usual_layouts,
    write_example=write_example,
)
