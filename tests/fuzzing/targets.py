"""What the fuzzers do with a mutated file. The only outcomes allowed are success and PdlError."""

import re
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pdlpy
from tests.support import EXAMPLE, REPOSITORY

_SEEDS = Path(__file__).parent / "seeds"
_TOKEN = re.compile(r'"[^"\n]*"|[%@#!^]?[\w.$]+|\s+|.', re.DOTALL)
_ODD = (
    *'(){}[]<>"`\\,:=?*-\n\r\0%#!^@',
    "->",
    "//",
    "${",
    "...",
    "0",
    "-1",
    "9" * 25,
    "1e999",
    "é",
    "\udcff",
)


def _read(*paths):
    return [path.read_text(encoding="utf-8") for path in paths]


_MODELS = _read(_SEEDS / "structure.mlir", EXAMPLE, _SEEDS / "regions.mlir")


@cache
def _rule_sets():
    return [
        pdlpy.load_patterns(name) for name in ("rocm", _SEEDS / "rules.pdl", _SEEDS / "regions.pdl")
    ]


def read_ir(text):
    """Explaining is slow, so one input in four gets that far."""
    with suppress(pdlpy.PdlError):
        module = pdlpy.parse_ir(text)
        assert str(module) == text
        for op in module.walk():
            with suppress(pdlpy.PdlError):
                for attribute in (op.attributes or {}).values():
                    attribute.get(0)
                _ = [value.type for value in op.operands + op.results]
        for patterns in _rule_sets():
            if not pdlpy.apply(patterns, module, max_rewrites=100).applied and len(text) % 4 == 0:
                str(pdlpy.explain(patterns, module))
        str(module)


def read_rules(text):
    with suppress(pdlpy.PdlError):
        patterns = pdlpy.parse_patterns(text, skip_unsupported=True)
        for model in _MODELS:
            module = pdlpy.parse_ir(model)
            if pdlpy.apply(patterns, module, max_rewrites=100).settled and len(text) % 4 == 0:
                str(pdlpy.explain(patterns, module))
            str(module)
        pdlpy.convert(patterns)


def verify_rules(text):
    with suppress(pdlpy.PdlError):
        report = pdlpy.verify(pdlpy.parse_patterns(text), timeout=0.5)
        assert str(report) and report.to_json()


def read_dialect(text):
    with tempfile.TemporaryDirectory() as folder, suppress(pdlpy.PdlError):
        path = Path(folder, "toy.dialect")
        path.write_bytes(text.encode("utf-8", "surrogateescape"))
        patterns = pdlpy.parse_patterns(_TOY_RULES, dialects=[path])
        module = pdlpy.parse_ir(_TOY_MODEL, dialects=[path])
        pdlpy.apply(patterns, module, max_rewrites=100)
        return str(module)


_TOY_MODEL, _TOY_RULES = _read(_SEEDS / "toy.mlir", _SEEDS / "toy.pdl")
_LIBRARIES = [REPOSITORY / "patterns" / f"{name}.pdl" for name in ("rocm", "cpu", "wmma")]
TARGETS = {
    "ir": (read_ir, _MODELS),
    "forms": (
        read_ir,
        _read(_SEEDS.parent.parent / "dialects" / "samples.mlir")[0].split("// -----"),
    ),
    "language": (read_rules, _read(_SEEDS / "rules.pdl") * 3 + _read(*_LIBRARIES)),
    "regions": (read_rules, _read(_SEEDS / "regions.pdl")),
    "verify": (verify_rules, _read(_SEEDS / "values.pdl")),
    "dialect": (read_dialect, _read(_SEEDS / "toy.dialect")),
    "pdl": (read_rules, _read(_SEEDS / "dialect.mlir")),
    "tuning": (read_rules, _read(_SEEDS / "spec.mlir")),
}


def mutate(text, chooser):
    """Changes whole tokens or lines, so that much of what comes out gets past the first check."""
    parts = text.splitlines(keepends=True) if chooser.random() < 0.2 else _TOKEN.findall(text)
    for _ in range(chooser.choice((1, 1, 2, 4))):
        if not parts:
            break
        at = chooser.randrange(len(parts))
        alike = [p for p in parts if p[:1] == parts[at][:1] or (p + parts[at]).isalnum()]
        match chooser.randrange(10):
            case 0:
                del parts[at : at + chooser.choice((1, 1, 2, 5))]
            case 1:
                parts.insert(at, chooser.choice(parts))
            case 2:
                parts[at] = chooser.choice(_ODD)
            case 3:
                parts[at] = chooser.choice(parts)
            case 4 if chooser.random() < 0.2:
                del parts[at:]
            case _:
                parts[at] = chooser.choice(alike or parts)
    return "".join(parts)
