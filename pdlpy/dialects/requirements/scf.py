"""What loops and switches require of their bounds and cases."""

from pdlpy.dialects.op_view import OpView, need


def distinct(op: OpView, key: str) -> None:
    need(len(set(op.integers(key))) == len(op.integers(key)), f"{key} must all differ")


def parallel_steps(op: OpView) -> None:
    for position in range(len(op.types("step"))):
        step = op.constant("step", position)
        need(step is None or step.value > 0, "a step must be positive")


def forall_bounds(op: OpView) -> None:
    lists = [op.sizes(f"static{key}") for key in ("LowerBound", "UpperBound", "Step")]
    need(len(set(map(len, lists))) == 1, "each loop must have two bounds and a step")
    mapping = op.items("mapping")
    need(len(mapping) in (0, len(lists[0])), "mapping must have an entry for each loop")
