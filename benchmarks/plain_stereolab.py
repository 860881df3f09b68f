"""StereoLab as one would write it in plain SimPy with Python objects.

It is the baseline of the speed benchmark and the oracle of the tests, so it shares no rule with
the compiled model. It is meant to be fair: tags and patterns are integers, the population is kept
sorted by territory so that a window is never listed, and random numbers come from `random`.
"""

import math
import random
from bisect import bisect_left, insort
from dataclasses import dataclass

import simpy

from des_socsim import StereoLabParams


@dataclass(slots=True)
class Rule:
    care: int
    value: int
    p: float
    q: float
    confidence: float
    met_cooperation: bool


@dataclass(slots=True)
class Agent:
    number: int
    tag: int
    territory: int
    bit_confidence: list[float]
    rules: list[Rule]
    payoff: float = 0.0
    games: int = 0


class PlainSociety:
    """The rules, without a clock."""

    def __init__(self, params: StereoLabParams, seed: int) -> None:
        self.params, self.random = params, random.Random(seed)
        fixed = math.floor(params.fixed_share * params.tag_bits + 0.5 + 1e-9)
        self.free_bits = range(fixed, params.tag_bits)
        self.agents = [self.new_agent(number) for number in range(params.agents)]
        self.addresses = sorted(self.address(agent) for agent in self.agents)
        self.game_search = self.search(params.game_window, params.game_bias, params.game_refusals)
        self.culture_search = self.search(
            params.culture_window, params.culture_bias, params.culture_refusals
        )
        self.games = self.mutual = 0
        self.cooperation: list[float] = []

    def new_agent(self, number: int) -> Agent:
        params, rng = self.params, self.random
        patterns = [(0, 0)]
        while len(patterns) < params.rules:
            digits = rng.choices("01#", k=params.tag_bits)
            care = sum(1 << i for i, digit in enumerate(digits) if digit != "#")
            value = sum(1 << i for i, digit in enumerate(digits) if digit == "1")
            if (care, value) not in patterns:
                patterns.append((care, value))
        rules = [
            Rule(*pattern, rng.random(), rng.random(), rng.random(), rng.random() < 0.5)
            for pattern in patterns
        ]
        tag, territory = rng.getrandbits(params.tag_bits), rng.randrange(params.territories)
        return Agent(number, tag, territory, [rng.random() for _ in range(params.tag_bits)], rules)

    def search(self, window: float, bias: float, refusals: int) -> tuple[int, int, int]:
        bits = self.params.tag_bits
        radius = math.floor(window * (self.params.territories // 2) + 0.5 + 1e-9)
        return radius, bits - math.ceil(bias * bits - 1e-9), refusals

    def address(self, agent: Agent) -> int:
        return agent.territory * self.params.agents + agent.number

    def pair(self, radius: int, tolerance: int, refusals: int) -> tuple[Agent, Agent] | None:
        agents, addresses, rand = self.agents, self.addresses, self.random.random
        count, places = len(agents), self.params.territories
        agent = agents[int(rand() * count)]
        start, size = 0, count
        if 2 * radius + 1 < places:
            low, high = (agent.territory - radius) % places, (agent.territory + radius) % places
            start = bisect_left(addresses, low * count)
            size = bisect_left(addresses, (high + 1) * count) - start + (count if high < low else 0)
        if size == 1:
            return None
        while True:
            other = agents[addresses[(start + int(rand() * size)) % count] % count]
            if other is agent:
                continue
            if refusals == 0 or (agent.tag ^ other.tag).bit_count() <= tolerance:
                return agent, other
            refusals -= 1

    def move(self) -> None:
        agent = self.random.choice(self.agents)
        del self.addresses[bisect_left(self.addresses, self.address(agent))]
        agent.territory = self.random.randrange(self.params.territories)
        insort(self.addresses, self.address(agent))

    def game(self) -> None:
        if not (pair := self.pair(*self.game_search)):
            return
        params, rand = self.params, self.random.random
        one, other = pair
        rules = self.fire(one, other.tag), self.fire(other, one.tag)
        move, reply = (rand() < (rule.p if rule.met_cooperation else rule.q) for rule in rules)
        rules[0].met_cooperation, rules[1].met_cooperation = reply, move
        for agent, own, theirs in ((one, move, reply), (other, reply, move)):
            if own:
                agent.payoff += params.reward if theirs else params.sucker
            else:
                agent.payoff += params.temptation if theirs else params.punishment
            agent.games += 1
            if rand() < params.test_probability:
                self.test(agent)
                self.mutate(agent)
        self.games += 1
        self.mutual += move and reply
        if self.games == 10 * params.agents:
            self.cooperation.append(self.mutual / self.games)
            self.games = self.mutual = 0

    def fire(self, agent: Agent, tag: int) -> Rule:
        matching = [rule for rule in agent.rules if tag & rule.care == rule.value]
        if len(matching) <= 2:
            return matching[-1]
        rand = self.random.random
        return max(matching, key=lambda rule: (rule.care.bit_count(), rule.confidence, rand()))

    def raised(self, confidence: float) -> float:
        gain = self.params.confidence_gain
        confidence += gain if self.params.confidence_update == "additive" else gain * confidence
        return confidence if confidence < 1 else 1.0

    def lowered(self, confidence: float) -> float:
        loss = self.params.confidence_loss
        confidence -= loss if self.params.confidence_update == "additive" else loss * confidence
        return confidence if confidence > 0 else 0.0

    def test(self, agent: Agent) -> None:
        satisfied = agent.payoff / agent.games >= self.params.satisfaction_threshold
        agent.payoff, agent.games = 0.0, 0
        update = self.raised if satisfied else self.lowered
        agent.bit_confidence = [update(confidence) for confidence in agent.bit_confidence]
        for rule in agent.rules:
            rule.confidence = update(rule.confidence)

    def mutate(self, agent: Agent) -> None:
        rand, rate = self.random.random, self.params.mutation_rate
        for bit in self.free_bits:
            if rand() >= agent.bit_confidence[bit] and rand() < rate:
                agent.tag ^= 1 << bit
                agent.bit_confidence[bit] = rand()
        for rule in agent.rules:
            if rand() < rule.confidence:
                continue
            before = rule.care, rule.value, rule.p, rule.q
            if rule is not agent.rules[0]:
                care, value = self.mutated_pattern(rule.care, rule.value)
                if (care, value) != before[:2] and not self.with_pattern(agent, care, value):
                    rule.care, rule.value = care, value
            if rand() < rate:
                rule.p = self.nudged(rule.p)
            if rand() < rate:
                rule.q = self.nudged(rule.q)
            if (rule.care, rule.value, rule.p, rule.q) != before:
                rule.confidence = rand()

    def mutated_pattern(self, care: int, value: int) -> tuple[int, int]:
        rand, rate = self.random.random, self.params.mutation_rate
        for digit in range(self.params.tag_bits):
            if rand() < rate:
                bit, heads = 1 << digit, rand() < 0.5
                if not care & bit:
                    care, value = care | bit, value | bit if heads else value
                elif heads:
                    care, value = care & ~bit, value & ~bit
                else:
                    value ^= bit
        return care, value

    def nudged(self, strategy: float) -> float:
        step = (2 * self.random.random() - 1) * self.params.mutation_size
        return min(1.0, max(0.0, strategy + step))

    def with_pattern(self, agent: Agent, care: int, value: int) -> Rule | None:
        for rule in agent.rules:
            if rule.care == care and rule.value == value:
                return rule
        return None

    def persuades(self, sender_confidence: float, target_confidence: float) -> bool:
        if self.params.acceptance == "sender_higher":
            return sender_confidence > target_confidence
        return self.random.random() >= target_confidence

    def culture(self) -> None:
        if not (pair := self.pair(*self.culture_search)):
            return
        rand, propagation = self.random.random, self.params.propagation
        sender, receiver = pair if rand() < 0.5 else pair[::-1]
        held = receiver.bit_confidence
        for bit in self.free_bits:
            if rand() >= propagation:
                continue
            if not (sender.tag ^ receiver.tag) >> bit & 1:
                held[bit] = self.raised(held[bit])
            elif self.persuades(sender.bit_confidence[bit], held[bit]):
                receiver.tag ^= 1 << bit
                held[bit] = rand()
        for rule in sender.rules:
            if rand() >= propagation:
                continue
            target = self.with_pattern(receiver, rule.care, rule.value)
            if target and target.p == rule.p and target.q == rule.q:
                target.confidence = self.raised(target.confidence)
                continue
            target = target or receiver.rules[1 + int(rand() * (len(receiver.rules) - 1))]
            if self.persuades(rule.confidence, target.confidence):
                target.care, target.value = rule.care, rule.value
                target.p, target.q, target.confidence = rule.p, rule.q, rand()


def run_plain(params: StereoLabParams, seed: int, cycles: int) -> list[float]:
    """Each cycle's cooperation, from three SimPy processes that may fire in every time unit."""
    society, env = PlainSociety(params, seed), simpy.Environment()

    def process(rate, event):
        rand = society.random.random
        while len(society.cooperation) < cycles:
            if rand() < rate:
                event()
            yield env.timeout(1)

    env.process(process(params.game_rate, society.game))
    env.process(process(params.culture_rate, society.culture))
    env.process(process(params.move_rate, society.move))
    env.run()
    return society.cooperation
