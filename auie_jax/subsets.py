"""Choosing a few of many."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spaced(items: Sequence[Item], most: int) -> Sequence[Item]:
    """At most `most` of `items`, evenly spaced from the first."""
    return items[:: max(-(-len(items) // most), 1)]
