"""Analyse series, traces and studies: regimes, exponents, networks and regions."""

from typing import TYPE_CHECKING

from des_socsim.lazy import lazy_package

if TYPE_CHECKING:
    from analysis.dynamics.dimension import correlation_dimension as correlation_dimension
    from analysis.dynamics.established import hurst_exponent as hurst_exponent
    from analysis.dynamics.exponent import choose_embedding as choose_embedding
    from analysis.dynamics.exponent import largest_lyapunov as largest_lyapunov
    from analysis.dynamics.itinerancy import find_itinerancy as find_itinerancy
    from analysis.dynamics.itinerancy import find_stretches as find_stretches
    from analysis.dynamics.regimes import classify_series as classify_series
    from analysis.dynamics.spectrum import kaplan_yorke_dimension as kaplan_yorke_dimension
    from analysis.dynamics.spectrum import lyapunov_spectrum as lyapunov_spectrum
    from analysis.groups.networks import tag_network as tag_network
    from analysis.minority.agents import agent_dynamics as agent_dynamics
    from analysis.minority.agents import agent_spectrum as agent_spectrum
    from analysis.minority.machine import state_machine as state_machine
    from analysis.minority.outcomes import game_outcomes as game_outcomes
    from analysis.minority.patterns import turn_patterns as turn_patterns
    from analysis.minority.summary import classify_game as classify_game
    from analysis.minority.summary import summarise_game as summarise_game
    from analysis.reading.table import read_table as read_table
    from analysis.space.clusters import cluster_points as cluster_points
    from analysis.space.regions import find_regions as find_regions
    from analysis.space.sensitivity import sensitivity_indices as sensitivity_indices
    from analysis.space.summary import analyse_study as analyse_study
    from analysis.survey.exponents import lyapunov_of_file as lyapunov_of_file
    from analysis.survey.regimes import classify_file as classify_file

_NAMES = {
    "dynamics.dimension": ["correlation_dimension"],
    "dynamics.established": ["hurst_exponent"],
    "dynamics.exponent": ["choose_embedding", "largest_lyapunov"],
    "dynamics.itinerancy": ["find_itinerancy", "find_stretches"],
    "dynamics.regimes": ["classify_series"],
    "dynamics.spectrum": ["kaplan_yorke_dimension", "lyapunov_spectrum"],
    "groups.networks": ["tag_network"],
    "minority.agents": ["agent_dynamics", "agent_spectrum"],
    "minority.machine": ["state_machine"],
    "minority.outcomes": ["game_outcomes"],
    "minority.patterns": ["turn_patterns"],
    "minority.summary": ["classify_game", "summarise_game"],
    "reading.table": ["read_table"],
    "space.clusters": ["cluster_points"],
    "space.regions": ["find_regions"],
    "space.sensitivity": ["sensitivity_indices"],
    "space.summary": ["analyse_study"],
    "survey.exponents": ["lyapunov_of_file"],
    "survey.regimes": ["classify_file"],
}
__all__, __getattr__, __dir__ = lazy_package(__name__, _NAMES)
