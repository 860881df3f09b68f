"""One agent offers its memes to another (Hales 2002, §2.2.2)."""

from des_socsim.compiled import kernel
from des_socsim.stereolab.confidence import reinforced
from des_socsim.stereolab.dice import Dice, chances, random_bits, uniforms
from des_socsim.stereolab.lanes import Lanes, first_lane, lane, load, scaled_to, store, where
from des_socsim.stereolab.state import Record, Society


@kernel
def offer_tag_bits(
    society: Society, sender: int, receiver: int, params: Record, dice: Dice
) -> None:
    """Reinforce each offered bit that is shared, and replace those that are held too weakly."""
    confidence = load(society.minds[receiver].bit_confidence)
    force = _force(load(society.minds[sender].bit_confidence), params, dice)
    offered = params.free_bits & chances(dice, params.propagation)
    differing = int(society.tags[sender] ^ society.tags[receiver])
    adopted = offered & differing & (force > confidence)
    society.tags[receiver] ^= adopted
    confidence = where(offered & ~differing, reinforced(confidence, params), confidence)
    store(society.minds[receiver].bit_confidence, where(adopted, uniforms(dice), confidence))


@kernel
def offer_rules(sender: Record, receiver: Record, params: Record, dice: Dice) -> None:
    """Each offered rule in turn reinforces its twin, or challenges one of the receiver's rules.

    Its target is the rule with the same pattern or, if there is none, a random one after rule 0.
    """
    patterns, p, q = load(receiver.patterns), load(receiver.p), load(receiver.q)
    confidence, all_rules = load(receiver.rule_confidence), (1 << params.rules) - 1
    offered = all_rules & chances(dice, params.propagation)
    force = _force(load(sender.rule_confidence), params, dice)
    random_targets = scaled_to(random_bits(dice), params.rules - 1)
    new_confidence = uniforms(dice)
    while offered:
        rule = first_lane(offered) & 31
        offered &= offered - 1
        same_pattern = all_rules & (patterns == sender.patterns[rule])
        twin = same_pattern & (p == sender.p[rule]) & (q == sender.q[rule])
        target = same_pattern or 2 << lane(random_targets, rule)
        replaced = target & ~twin & (confidence < lane(force, rule))
        patterns = where(replaced, sender.patterns[rule], patterns)
        p, q = where(replaced, sender.p[rule], p), where(replaced, sender.q[rule], q)
        confidence = where(twin, reinforced(confidence, params), confidence)
        confidence = where(replaced, lane(new_confidence, rule), confidence)
    store(receiver.patterns, patterns)
    store(receiver.p, p)
    store(receiver.q, q)
    store(receiver.rule_confidence, confidence)


@kernel
def _force(sender_confidence: Lanes, params: Record, dice: Dice) -> Lanes:
    """What must exceed a target's confidence to replace it: the sender's, or a uniform draw."""
    return sender_confidence if params.sender_higher else uniforms(dice)
