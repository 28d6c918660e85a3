"""How the coverage reports write their numbers."""


def percent(share: float | None) -> str:
    """Never 100% for less than all, nor 0% for more than none."""
    if share is None:
        return "-"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def flops_text(flops: int | None) -> str:
    if flops is None:
        return "dynamic"
    scale = min((len(str(flops)) - 1) // 3, 6)
    return (
        f"{flops // 1000 ** max(scale - 1, 0) / 1000:.1f} {' kMGTPE'[scale]}"
        if scale
        else str(flops)
    )


def bounds_text(least: int, most: int | None) -> str:
    if most is None:
        return f"proved to be at least {flops_text(least)}" if least else "not bounded"
    return f"proved to be from {flops_text(least)} to {flops_text(most)}"


def weight_text(flops: int, most: int | None) -> str:
    """A figure that may fall short has a `+`, and one that says nothing is a `?`."""
    if most is not None and most <= flops:
        return flops_text(flops)
    return f"{flops_text(flops)}+" if flops else "?"
