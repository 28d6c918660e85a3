"""StableHLO's dimension numbers, whose text can leave fields out or draw them as layouts."""

import re

_PAIRED = ("batching_dimensions", "contracting_dimensions")
_DEFAULTS = {
    "dot": {f"{side}_{name}": "[]" for name in _PAIRED for side in ("lhs", "rhs")},
    "gather": {
        **dict.fromkeys(("offset_dims", "collapsed_slice_dims", "start_index_map"), "[]"),
        **dict.fromkeys(("operand_batching_dims", "start_indices_batching_dims"), "[]"),
        "index_vector_dim": "0",
    },
    "scatter": {
        **dict.fromkeys(("update_window_dims", "inserted_window_dims"), "[]"),
        **dict.fromkeys(("input_batching_dims", "scatter_indices_batching_dims"), "[]"),
        "scatter_dims_to_operand_dims": "[]",
        "index_vector_dim": "0",
    },
    "conv": {
        **{f"{part}_spatial_dimensions": "[]" for part in ("input", "kernel", "output")},
        **{f"{x}_{y}_dimension": "0" for x in ("input", "output") for y in ("batch", "feature")},
        **{f"kernel_{part}_feature_dimension": "0" for part in ("input", "output")},
    },
}
_LETTERS = {"b": "batch", "f": "feature", "i": "input_feature", "o": "output_feature"}
_ATTRIBUTE = re.compile(r"#stablehlo\.(\w+) ?< ?(?:raw )?(.*?)[, ]*>")
_LAYOUTS = re.compile(r"\[([^\]]*)\] ?x ?\[([^\]]*)\] ?-> ?\[([^\]]*)\]")


def with_every_field(text: str) -> str:
    """So that a rule can ask for any field, and two spellings of one value are equal."""
    found = _ATTRIBUTE.fullmatch(text)
    if found is None or found[1] not in _DEFAULTS:
        return text
    name, inside = found.groups()
    if layouts := _LAYOUTS.fullmatch(inside):
        inside = ", ".join(map(_fields_of_layout, ("input", "kernel", "output"), layouts.groups()))
    written = set(re.findall(r"\w+", inside))
    missing = [f"{key} = {value}" for key, value in _DEFAULTS[name].items() if key not in written]
    return f"#stablehlo.{name}<{', '.join(filter(None, [inside, *missing]))}>"


def _fields_of_layout(part: str, layout: str) -> str:
    """`b, 0, 1, f`: the letters' positions, and those of the spatial dimensions in their order."""
    items = [item.strip() for item in layout.split(",")]
    named = ((at, _LETTERS[item]) for at, item in enumerate(items) if item in _LETTERS)
    fields = [f"{part}_{name}_dimension = {at}" for at, name in named]
    spatial = sorted((len(item), item, at) for at, item in enumerate(items) if item.isdecimal())
    return ", ".join([*fields, f"{part}_spatial_dimensions = {[at for *_, at in spatial]}"])
