"""How the entries of one rule differ from it."""

from attrs import define, field


@define
class Notes:
    """Each is a warning, and a comment in the spec. The dictionaries are ordered sets."""

    texts: dict[str, None] = field(factory=dict)
    gaps: dict[str, None] = field(factory=dict)  # about ops that a later entry could then get

    def gap(self, text: str) -> None:
        """The entries leave some ops that the rule takes."""
        self.texts[text] = self.gaps[text] = None

    def remark(self, text: str) -> None:
        self.texts[text] = None

    def update(self, other: "Notes") -> None:
        self.texts |= other.texts
        self.gaps |= other.gaps
