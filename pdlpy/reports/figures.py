"""How the coverage reports write their numbers."""

from decimal import Decimal

_PREFIXES = "kMGTPE"


def percent(share: float | None) -> str:
    """Never 100% for less than all, nor 0% for more than none."""
    if share is None:
        return "-"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def flops_text(flops: int, unit: str = "") -> str:
    scale = Decimal(flops).adjusted() // 3
    if scale == 0:
        return f"{flops} {unit}".rstrip()
    if scale > len(_PREFIXES):
        return f"{Decimal(flops):.1e} {unit}".rstrip()
    return f"{flops / 1000**scale:.1f} {_PREFIXES[scale - 1]}{unit}"


def bounds_text(least: int, most: int | None) -> str:
    if most is None:
        return (
            f"proved to be at least {flops_text(least, 'FLOPs')}" if least else "no bound is proved"
        )
    return f"proved to be from {flops_text(least)} to {flops_text(most, 'FLOPs')}"


def weight_text(flops: int, most: int | None) -> str:
    """A figure that may fall short has a `+`, and one that says nothing is a `?`."""
    if most is not None and most <= flops:
        return flops_text(flops)
    return f"{flops_text(flops)}+" if flops else "?"
