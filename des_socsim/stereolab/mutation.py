"""Memes held with little confidence mutate (Hales 2002, §2.1.3 and §2.2.4)."""

from des_socsim.compiled import kernel
from des_socsim.stereolab.confidence import clipped
from des_socsim.stereolab.dice import Dice, chances, random_bits, uniforms
from des_socsim.stereolab.lanes import Lanes, Mask, lane, load, store, where
from des_socsim.stereolab.state import CARE, DIGITS, Record, Society


@kernel
def mutate_tag(society: Society, agent: int, params: Record, dice: Dice) -> None:
    """A free bit is exposed with probability 1 - confidence, and then flips with probability MT."""
    mind = society.minds[agent]
    confidence = load(mind.bit_confidence)
    flipped = params.free_bits & (uniforms(dice) < (1 - confidence) * params.mutation_rate)
    society.tags[agent] ^= flipped
    store(mind.bit_confidence, where(flipped, uniforms(dice), confidence))


@kernel
def mutate_rules(mind: Record, params: Record, dice: Dice) -> None:
    """A rule is exposed with probability 1 - confidence. One that changes gets a new confidence."""
    confidence, p, q, patterns = (
        load(mind.rule_confidence),
        load(mind.p),
        load(mind.q),
        load(mind.patterns),
    )
    exposed = uniforms(dice) >= confidence
    new_p = where(exposed, _nudged(p, params, dice), p)
    new_q = where(exposed, _nudged(q, params, dice), q)
    proposed = where(exposed, _with_digits_changed(patterns, params, dice), patterns)
    repatterned = _still_unique(patterns, proposed, params.rules)
    changed = repatterned | (new_p != p) | (new_q != q)
    store(mind.p, new_p)
    store(mind.q, new_q)
    store(mind.patterns, where(repatterned, proposed, patterns))
    store(mind.rule_confidence, where(changed, uniforms(dice), confidence))


@kernel
def _nudged(strategy: Lanes, params: Record, dice: Dice) -> Lanes:
    """With probability MT, move by a uniform step of at most MS."""
    step = (uniforms(dice) * 2 - 1) * params.mutation_size
    return where(chances(dice, params.mutation_rate), clipped(strategy + step), strategy)


@kernel
def _with_digits_changed(patterns: Lanes, params: Record, dice: Dice) -> Lanes:
    """With probability MT, each digit becomes one of the other two of 0, 1 and #."""
    hit = patterns & 0
    for digit in range(params.tag_bits):
        hit = where(chances(dice, params.mutation_rate), hit | 1 << digit, hit)
    # On heads, # becomes 1 and a bit becomes #. On tails, # becomes 0 and a bit flips.
    care, heads = patterns >> CARE, random_bits(dice) >> CARE
    value = patterns ^ (hit & (care | heads))
    care = care ^ (hit & (care ^ DIGITS | heads))
    return care << CARE | value & care


@kernel
def _still_unique(patterns: Lanes, proposed: Lanes, rules: int) -> Mask:
    """The rules after rule 0 whose proposed pattern, taken in turn, is not one the agent has."""
    taken, kept = 0, (1 << rules) - 1
    for rule in range(1, rules):
        pattern = lane(proposed, rule)
        clashes = (patterns == pattern) & (kept ^ taken) | (proposed == pattern) & taken
        taken |= int(clashes == 0) << rule
    return taken
