"""The parameters of the minority game. The docs say which values the paper gives."""

from typing import ClassVar, Self

import pydantic

from des_socsim.parameters import Parameters, parameter

MAX_WEIGHTS = 20_000_000  # in the whole population


class MinorityParams(Parameters):
    """Sato and Hashimoto's (2007) game, with switches for the controls that test its argument."""

    shape: ClassVar[tuple[str, ...]] = ("agents", "hidden", "steps", "initial_weight")

    agents: int = parameter(101, "the odd number of players", "N", ge=1, le=100_001)
    hidden: int = parameter(5, "the number of hidden units in an agent", ge=1, le=500)
    steps: int = parameter(10_000, "the number of steps in a turn", ge=1, le=10_000_000)
    beta: float = parameter(1.0, "the gain of the neurons' tanh", gt=0, le=100)
    initial_weight: float = parameter(0.5, "the largest size of a starting weight", ge=0, le=100)
    window: int = parameter(100, "the number of steps learned from", ge=1, le=10_000_000)
    learning_rate: float = parameter(0.01, "the step size of backpropagation", ge=0, le=100)
    momentum: float = parameter(0.8, "the share of an update carried to the next", ge=0, le=1)
    epochs: int = parameter(1, "the number of passes over the window", ge=0, le=10_000)
    learning: bool = parameter(True, "whether agents learn after a turn, true or false")
    context: bool = parameter(True, "whether hidden units see their last values, true or false")
    self_feedback: bool = parameter(True, "whether an agent sees its last output, true or false")

    @property
    def weights_per_agent(self) -> int:
        """How many weights and biases an agent has: 46 with five hidden units."""
        return self.hidden * (self.hidden + 4) + 1

    @pydantic.model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.agents % 2 == 0:
            raise ValueError(
                f"agents (N) is {self.agents}; it must be odd, so that one side is the minority: "
                f"use {self.agents - 1} or {self.agents + 1}"
            )
        if self.window > self.steps:
            raise ValueError(
                f"window is {self.window}, longer than a turn of {self.steps} steps; "
                "shorten the window or raise steps"
            )
        if (weights := self.agents * self.weights_per_agent) > MAX_WEIGHTS:
            raise ValueError(
                f"{self.agents:,} agents with {self.hidden} hidden units have {weights:,} weights, "
                f"and the limit is {MAX_WEIGHTS:,}; lower agents or hidden"
            )
        return self
