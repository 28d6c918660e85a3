"""Describes loaded rules in full, so that those from the cache can be held to those from text."""

import attrs

from pdlpy.rules.model import Term
from pdlpy.source import Location

_OF_ONE_RUN = "reload", "catalog", "natives", "origin"


def in_full(part):
    """Terms stay as they are, so they are compared by identity."""
    if isinstance(part, Location):
        return str(part)
    if isinstance(part, tuple):
        return type(part), list(map(in_full, part))
    if isinstance(part, Term) or not attrs.has(type(part)):
        return part
    names = [one.name for one in attrs.fields(type(part)) if one.init]
    kept = (name for name in names if name not in _OF_ONE_RUN)
    return type(part), {name: in_full(getattr(part, name)) for name in kept}
