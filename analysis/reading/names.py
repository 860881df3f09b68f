"""What the names of columns mean, however they are spelled."""

import re
import unicodedata
from collections.abc import Iterable

from des_socsim.errors import unknown_name

# These always name time, and the first found is preferred.
TIME_NAMES = (
    "step", "tick", "timestep", "date", "datetime", "timestamp", "year",
)  # fmt: skip
# These name time only if the values run like time: "cycle" or "t" may as well be measured.
POSSIBLE_TIME_NAMES = (
    "time", "t", "steps", "ticks", "cycle", "turn", "round", "generation", "gen", "iteration",
    "iter", "epoch", "period", "frame", "sample", "years", "quarter", "month", "week", "day",
    "days", "hour", "hours", "minute", "second", "seconds", "index",
)  # fmt: skip
RUN_NAMES = ("runnumber", "runid", "run", "replicate", "replication", "trial", "seed")
AGENT_NAMES = ("agentid", "agent", "uniqueid", "who", "id")


def key(name: str) -> str:
    """A name without its case, punctuation or unit: "[Run number]", "Time (s)" and "run_id"."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"(?<=\w)\s*[(\[][^()\[\]]*[)\]]$|[\W_]", "", folded)


def names_time(name: str) -> bool:
    """Whether a column of this name may be the time axis."""
    return key(name) in TIME_NAMES or key(name) in POSSIBLE_TIME_NAMES


def is_nameless(name: str) -> bool:
    """Whether this is the name that we, or pandas, gave to a column without one."""
    return re.fullmatch(r"column \d+|Unnamed: \d+", name) is not None


def find_column(name: str, known: Iterable[str], what: str = "column") -> str:
    """The one of `known` that a user means by `name`."""
    known = list(known)
    if name in known:
        return name
    alike = [other for other in known if key(other) == key(name)]
    if len(alike) != 1:
        raise unknown_name(what, name, known)
    return alike[0]
