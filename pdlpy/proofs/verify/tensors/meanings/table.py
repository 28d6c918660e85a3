"""From an op to its meaning."""

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import SHIPPED
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.meanings import linalg, stablehlo, tensor, tosa
from pdlpy.proofs.verify.tensors.meanings.elementwise import elementwise
from pdlpy.proofs.verify.tensors.view import Meaning

_DIALECTS = {
    "stablehlo": stablehlo.MEANINGS,
    "tosa": tosa.MEANINGS,
    "tensor": tensor.MEANINGS,
    "linalg": linalg.MEANINGS,
}
MEANINGS = {
    f"{dialect}.{name}": meaning
    for dialect, meanings in _DIALECTS.items()
    for name, meaning in meanings.items()
}


def meaning_of(name: str, definition: OpDefinition) -> Meaning:
    if name in MEANINGS and definition is SHIPPED.find(name):
        return MEANINGS[name]
    if definition.value:
        return elementwise
    raise NotModelledError(f"{name} has no semantics")
