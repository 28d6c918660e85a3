"""The attributes with which IREE is told how to compile an op, and what can be read from them."""

from collections.abc import Iterator, Mapping, Sequence

from pdlpy.analysis.sizes.intervals import Number, parts
from pdlpy.frontend.importers.tuning_spec.translation import CONFIG_KEYS
from pdlpy.ir.attributes import Attribute, integers_of, mnemonic
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules import builtins as fn

Settings = Mapping[str, Attribute]

LOWERING, COMPILATION = CONFIG_KEYS
TRANSLATION = "translation_info"
KERNEL = "iree_codegen.ukernel"
CONFIGS = (*CONFIG_KEYS, "decomposition_config")
KERNEL_FILE = "rocm.builtin_name"  # IREE takes it off once it has copied the kernel in
_OF_A_KERNEL = (KERNEL, KERNEL_FILE)
DECIDING = (*CONFIGS, TRANSLATION, KERNEL)  # all that IREE's own choice for a dispatch sets
TARGET_INFO = "iree_codegen.target_info"  # of an executable's target, if that is a GPU
VETO = {KERNEL: parse_attribute('"none"')}  # IREE's own rules pass over an op that has it
_TILE_LISTS = ("workgroup", "reduction", "distribution")  # each has a tile size for each loop


def own_settings(op: Op) -> Settings:
    """Empty unless the op has a config. IREE takes one only together with its translation_info."""
    if not any(map(op.attribute, CONFIG_KEYS)):
        return {}
    found = {key: value for key in (*CONFIGS, *_OF_A_KERNEL) if (value := op.attribute(key))}
    translation = fn.INHERITED.evaluate(op, TRANSLATION)
    if COMPILATION not in found and isinstance(translation, Attribute):
        both = f"{LOWERING} = {found.pop(LOWERING)}, {TRANSLATION} = {translation}"
        return {COMPILATION: parse_attribute(f"#iree_codegen.{COMPILATION}< {both}>"), **found}
    return found


def unpacked(settings: Settings) -> Settings:
    """As IREE takes them in: a compilation_info comes apart into its two halves."""
    both = settings.get(COMPILATION)
    halves = {key: half for key in (LOWERING, TRANSLATION) if both and (half := both.get(key))}
    if TRANSLATION in halves and halves[TRANSLATION].text.startswith("<"):  # its short spelling
        halves[TRANSLATION] = parse_attribute(f"#iree_codegen.{TRANSLATION}{halves[TRANSLATION]}")
    return {**{key: one for key, one in settings.items() if key != COMPILATION}, **halves}


def is_for_a_gpu(settings: Settings) -> bool:
    lowering = unpacked(settings).get(LOWERING)
    return lowering is not None and mnemonic(lowering) == "iree_gpu.lowering_config"


def has_kernel(settings: Settings) -> bool:
    """A string such as "none" only keeps kernels away."""
    return KERNEL in settings and mnemonic(settings[KERNEL]) is not None


def tile_problems(
    settings: Settings, loops: Sequence[Number], letters: str, has_its_layout: bool
) -> Iterator[str]:
    """A rule for the same layout knows best how long the lists are, as for an implicit GEMM."""
    config = settings.get(LOWERING)
    if COMPILATION in settings:
        config = settings[COMPILATION].get(LOWERING)
    for key in _TILE_LISTS:
        tiles = integers_of(config.get(key)) if config else None
        if tiles and len(tiles) != len(loops) and not has_its_layout:
            yield f"{key} has {len(tiles)} tile sizes, for {len(loops)} loops"
        elif tiles and len(tiles) == len(loops):
            for tile, size, letter in zip(tiles, loops, letters):
                if tile > 0 and parts(size)[2] % tile:
                    verb = "does not divide" if isinstance(size, int) else "is not proved to divide"
                    yield f"the {key} tile {tile} {verb} {letter.upper()} = {size}"
