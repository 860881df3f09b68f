"""From the leaves of a tree to a few short rules, in the manner of Quinlan (1993, chapter 5).

The path to a leaf includes tests that only set other regions aside, or that fit noise. Without
them, the pieces into which the tree cut one region come together again.
"""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.space.conditions import Condition, merged
from analysis.space.tree import Tree

_MOST_LEAVES = 200
_SIGNIFICANT = 1e-3  # strict, because the tree chose each test from hundreds
_HARMLESS = 0.85  # dropping a test may thin the region to this share of its density, no further
_NEW_SHARE = 0.25  # of a rule's hits must lie outside the rules ranked above it


def extract_rules(
    tree: Tree, inputs: pd.DataFrame, is_hit: np.ndarray, label: Any, replicates: float
) -> list[tuple[Condition, ...]]:
    """The rules for one class, each with the most hits that those before it do not have.

    Sets of rows are packed eight to a byte, so that a million rows take microseconds to count.
    """
    hits, everything = np.packbits(is_hit), np.packbits(np.ones(len(inputs), bool))

    @cache
    def meeting(condition: Condition) -> np.ndarray:
        return np.packbits(condition.holds(inputs))

    def inside(conditions: tuple[Condition, ...]) -> np.ndarray:
        return np.bitwise_and.reduce([everything, *map(meeting, conditions)])

    def tally(conditions: tuple[Condition, ...]) -> tuple[int, int]:
        rows = inside(conditions)
        return _size(rows & hits), _size(rows)

    def shortened(rule: tuple[Condition, ...]) -> tuple[Condition, ...]:
        while len(rule) > 1:
            narrow = tally(rule)
            wider = [rule[:i] + rule[i + 1 :] for i in range(len(rule))]
            doubts = [_doubt(narrow, tally(option), replicates) for option in wider]
            if max(doubts) < _SIGNIFICANT:
                break
            rule = wider[int(np.argmax(doubts))]
        return merged(rule)

    position = tree.classes.index(label)
    leaves = [leaf for leaf in tree.leaves if leaf.label == label and leaf.counts.any()]
    leaves.sort(key=lambda leaf: -leaf.counts[position])
    rules = [shortened(leaf.path) for leaf in leaves[:_MOST_LEAVES] if leaf.path]
    found = {rule: inside(rule) & hits for rule in rules}

    ranked, unclaimed = [], hits
    while found:
        best = max(found, key=lambda rule: _size(found[rule] & unclaimed))
        ranked.append(best)
        unclaimed = unclaimed & ~found.pop(best)
        found = {
            rule: rows
            for rule, rows in found.items()
            if _size(rows & unclaimed) >= _NEW_SHARE * _size(rows)
        }
    return ranked


def _size(rows: np.ndarray) -> int:
    return int(np.bitwise_count(rows).sum())


def _doubt(narrow: tuple[int, int], wide: tuple[int, int], replicates: float) -> float:
    """The chance that a test does nothing, from the (hits, rows) with it and without it."""
    (hits, rows), (all_hits, all_rows) = narrow, wide
    density, diluted = hits / rows, all_hits / all_rows
    if diluted >= density:
        return 1.0
    if diluted < _HARMLESS * density:
        return 0.0
    variance = diluted * (1 - diluted) * (1 / rows - 1 / all_rows) * replicates
    return special.ndtr((diluted - density) / np.sqrt(variance))
