"""Analyse series, traces and studies: regimes, exponents, networks and regions."""

from typing import TYPE_CHECKING

from des_socsim.lazy import lazy_package

if TYPE_CHECKING:
    from analysis.counterfactual.damage import damage_spreading as damage_spreading
    from analysis.counterfactual.twins import intervention_effect as intervention_effect
    from analysis.dynamics.dimension import correlation_dimension as correlation_dimension
    from analysis.dynamics.established import hurst_exponent as hurst_exponent
    from analysis.dynamics.exponent import choose_embedding as choose_embedding
    from analysis.dynamics.exponent import largest_lyapunov as largest_lyapunov
    from analysis.dynamics.itinerancy import find_itinerancy as find_itinerancy
    from analysis.dynamics.itinerancy import find_stretches as find_stretches
    from analysis.dynamics.regimes import classify_series as classify_series
    from analysis.dynamics.spectrum import kaplan_yorke_dimension as kaplan_yorke_dimension
    from analysis.dynamics.spectrum import lyapunov_spectrum as lyapunov_spectrum
    from analysis.groups.export import save_network as save_network
    from analysis.groups.lives import group_lives as group_lives
    from analysis.groups.measures import find_communities as find_communities
    from analysis.groups.measures import group_measures as group_measures
    from analysis.groups.networks import agent_network as agent_network
    from analysis.groups.networks import flow_network as flow_network
    from analysis.groups.networks import stereotype_network as stereotype_network
    from analysis.groups.networks import tag_network as tag_network
    from analysis.groups.selection import group_selection as group_selection
    from analysis.groups.selection import selection_effects as selection_effects
    from analysis.groups.summary import analyse_groups as analyse_groups
    from analysis.minority.agents import agent_dynamics as agent_dynamics
    from analysis.minority.agents import agent_spectrum as agent_spectrum
    from analysis.minority.machine import state_machine as state_machine
    from analysis.minority.outcomes import game_outcomes as game_outcomes
    from analysis.minority.patterns import turn_patterns as turn_patterns
    from analysis.minority.summary import classify_game as classify_game
    from analysis.minority.summary import summarise_game as summarise_game
    from analysis.reading.table import read_table as read_table
    from analysis.reporting.build import make_report as make_report
    from analysis.space.clusters import cluster_points as cluster_points
    from analysis.space.regions import find_regions as find_regions
    from analysis.space.sensitivity import sensitivity_indices as sensitivity_indices
    from analysis.space.summary import analyse_study as analyse_study
    from analysis.survey.exponents import lyapunov_of_file as lyapunov_of_file
    from analysis.survey.regimes import classify_file as classify_file

_NAMES = {
    "counterfactual.damage": ["damage_spreading"],
    "counterfactual.twins": ["intervention_effect"],
    "dynamics.dimension": ["correlation_dimension"],
    "dynamics.established": ["hurst_exponent"],
    "dynamics.exponent": ["choose_embedding", "largest_lyapunov"],
    "dynamics.itinerancy": ["find_itinerancy", "find_stretches"],
    "dynamics.regimes": ["classify_series"],
    "dynamics.spectrum": ["kaplan_yorke_dimension", "lyapunov_spectrum"],
    "groups.export": ["save_network"],
    "groups.lives": ["group_lives"],
    "groups.measures": ["find_communities", "group_measures"],
    "groups.networks": ["agent_network", "flow_network", "stereotype_network", "tag_network"],
    "groups.selection": ["group_selection", "selection_effects"],
    "groups.summary": ["analyse_groups"],
    "minority.agents": ["agent_dynamics", "agent_spectrum"],
    "minority.machine": ["state_machine"],
    "minority.outcomes": ["game_outcomes"],
    "minority.patterns": ["turn_patterns"],
    "minority.summary": ["classify_game", "summarise_game"],
    "reading.table": ["read_table"],
    "reporting.build": ["make_report"],
    "space.clusters": ["cluster_points"],
    "space.regions": ["find_regions"],
    "space.sensitivity": ["sensitivity_indices"],
    "space.summary": ["analyse_study"],
    "survey.exponents": ["lyapunov_of_file"],
    "survey.regimes": ["classify_file"],
}
__all__, __getattr__, __dir__ = lazy_package(__name__, _NAMES)
