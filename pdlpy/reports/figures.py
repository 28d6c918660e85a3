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
