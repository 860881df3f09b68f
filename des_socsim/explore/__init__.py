"""Explore a model's parameter space in studies that survive a crash (Hales 2002, §3)."""

from typing import TYPE_CHECKING

from des_socsim.lazy import lazy_package

if TYPE_CHECKING:
    from des_socsim.explore.conducting import Study as Study
    from des_socsim.explore.dimensions import Categorical as Categorical
    from des_socsim.explore.dimensions import Integer as Integer
    from des_socsim.explore.dimensions import Real as Real
    from des_socsim.explore.dimensions import Stepped as Stepped
    from des_socsim.explore.load import climb_winners as climb_winners
    from des_socsim.explore.load import export_csv as export_csv
    from des_socsim.explore.load import load_study as load_study
    from des_socsim.explore.spaces import EXTENDED_SPACE as EXTENDED_SPACE
    from des_socsim.explore.spaces import PAPER_SPACE as PAPER_SPACE
    from des_socsim.explore.studies import climb as climb
    from des_socsim.explore.studies import grid as grid
    from des_socsim.explore.studies import rerun as rerun
    from des_socsim.explore.studies import resume_study as resume_study
    from des_socsim.explore.studies import sample as sample

_NAMES = {
    "conducting": ["Study"],
    "dimensions": ["Categorical", "Integer", "Real", "Stepped"],
    "load": ["climb_winners", "export_csv", "load_study"],
    "spaces": ["EXTENDED_SPACE", "PAPER_SPACE"],
    "studies": ["climb", "grid", "rerun", "resume_study", "sample"],
}
__all__, __getattr__, __dir__ = lazy_package(__name__, _NAMES)
