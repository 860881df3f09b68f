"""Clusters among the best points of a space (Hales 2002, §3.2.2 and §4.2)."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import special

from analysis.space.display import Described, listed
from analysis.space.roles import is_numeric
from analysis.space.sample import RERUN_MEAN, Names, Sample, Table, as_sample
from analysis.space.target import Choice, choose_target
from des_socsim.errors import InputError, whole_number

_LARGEST_K = 8
_FEWEST_POINTS = 4
_FITTED_POINTS = 5000  # more only slow the search; the rest join their nearest centre
_SILHOUETTE_POINTS = 1000
_WEAK, _CLEAR = 0.25, 0.5  # Kaufman and Rousseeuw's readings of the mean silhouette
_MARKS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Described):
    """Points and their clusters, which are numbered from 1 in order of size."""

    points: pd.DataFrame  # in their own units, with the outcome and a column "cluster"
    scaled: pd.DataFrame  # from 0 to 1, with a column for each category of a parameter
    curve: pd.DataFrame  # the sum of squared distances, and the mean silhouette, for each k
    chosen: str  # which points these are
    sample: Sample

    @property
    def labels(self) -> np.ndarray:
        return self.points["cluster"].to_numpy()

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)[1:]

    @property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def centres(self) -> pd.DataFrame:
        """A row a cluster: the mean of each number, and the commonest value of each category."""
        return self.points.groupby("cluster").agg(
            lambda column: column.mean() if is_numeric(column) else column.mode().iloc[0]
        )

    def table(self) -> pd.DataFrame:
        """Hales' Table 2: each cluster's size, and its "mean (deviation)" on scales of 0 to 1."""
        groups = self.scaled.groupby(self.labels)
        means, deviations = groups.mean().T, groups.std().fillna(0).T
        cells = means.map("{:.2f}".format) + deviations.map(" ({:.2f})".format)
        sizes = pd.DataFrame([[f"{size:,}" for size in self.sizes]], ["size"], cells.columns)
        return pd.concat([sizes, cells]).add_prefix("cluster ")

    def marks(self, cluster: int) -> list[str]:
        """The parameters that a cluster holds narrowly or far to one side, most telling first."""
        members = self.scaled[self.labels == cluster]
        numeric = [name for name in self.sample.parameters if name in members]
        spread = members[numeric].std()
        # Small where a parameter varies less than it would if it were uniform over its range.
        chance = special.chdtr(len(members) - 1, 12 * (len(members) - 1) * spread**2)
        telling = spread[(chance < 0.01) & (spread < 0.2)].nsmallest(_MARKS).index
        centre = self.centres.loc[cluster]
        marks = [
            f"{name} {'=' if spread[name] < 1e-9 else 'near'} {_rounded(centre[name])}"
            for name in telling
        ]
        shared = members.drop(columns=numeric).mean() >= 0.9
        return [*shared.index[shared & (len(members) > 4)], *marks]

    def findings(self) -> list[str]:
        silhouette = self.curve["silhouette"][self.k]
        sentence = f"k-means divides {self.chosen} into {self.k} cluster{'s' * (self.k > 1)}"
        if self.k == 1:
            sentence += "."
        elif silhouette < _WEAK:
            sentence += (
                f". They overlap widely (silhouette {silhouette:.2f}), so read them as "
                "tendencies, and not as distinct kinds."
            )
        else:
            quality = "are well apart" if silhouette >= _CLEAR else "are only weakly separated"
            sentence += f", which {quality} (silhouette {silhouette:.2f})."
        sentences = [sentence]
        if silhouette < _WEAK and not self.sample.is_climb:
            return sentences  # any marks would only show where k-means happened to cut
        for cluster, size in enumerate(self.sizes.tolist(), 1):
            marks = self.marks(cluster)
            sentence = f"Cluster {cluster} ({size:,} point{'s' * (size != 1)}) has "
            sentence += listed(marks) if marks else "no parameter in a narrow range"
            if RERUN_MEAN in self.points:
                mean = _rounded(self.centres[RERUN_MEAN][cluster])
                sentence += f"; on new seeds its {self.sample.outcome} averages {mean}"
            sentences.append(sentence + ".")
        return sentences

    def tables(self) -> dict[str, pd.DataFrame]:
        centres = self.centres.T.map(_rounded).add_prefix("cluster ")
        curve = self.curve.map(lambda value: "-" if pd.isna(value) else f"{value:,.2f}")
        return {
            "Clusters: mean (deviation), each parameter scaled to 0..1": self.table().reset_index(
                names="parameter"
            ),
            "Cluster centres in their own units": centres.reset_index(names="parameter"),
            "Choosing k": curve.rename(columns=lambda name: name.replace("_", " ")).reset_index(),
        }


def cluster_points(
    table: Table,
    outcome: str | None = None,
    *,
    parameters: Names = None,
    k: int | None = None,
    restarts: int = 20,
    seed: int = 0,
    **choice: Unpack[Choice],
) -> Clusters:
    """k-means over the points of interest, with every parameter scaled to run from 0 to 1.

    The points are the winners of climbs, or else the top tenth of runs. `top`, `bottom`,
    `at_least`, `at_most` or `equals` chooses among them. Unless `k` is given, it is the one from
    2 to 8 with the highest mean silhouette. Each k keeps the best of `restarts` searches.

    k-means divides any cloud of points, so trust the clusters only as far as the silhouette goes.
    """
    sample = as_sample(table, outcome, parameters)
    points, chosen = _points_of_interest(sample, choice)
    points = points.drop_duplicates(list(sample.parameters)).reset_index(drop=True)
    chosen = chosen.format(count=len(points))
    if len(points) < _FEWEST_POINTS:
        raise InputError(f"cannot cluster {chosen}: it takes {_FEWEST_POINTS} or more")
    if k is not None and whole_number("k", k, least=1) >= min(len(points), _SILHOUETTE_POINTS):
        raise InputError(f"k is {k}, too many clusters for {chosen}")

    scaled, weights = _scale(points, sample)
    options = {*range(1, min(_LARGEST_K, len(points) // 2) + 1), k or 1}
    restarts = whole_number("restarts", restarts, least=1)
    seed = whole_number("seed", seed, least=0)
    labels, curve = _k_means(scaled.to_numpy() * weights, sorted(options), restarts, seed)
    best = labels[k or curve["silhouette"].idxmax()]
    by_size = np.argsort(np.argsort(-np.bincount(best), kind="stable"))
    return Clusters(points.assign(cluster=by_size[best] + 1), scaled, curve, chosen, sample)


def _points_of_interest(sample: Sample, choice: Choice) -> tuple[pd.DataFrame, str]:
    """The rows to cluster, and words for them that still lack their count."""
    rows, chosen = sample.rows, "the {count:,} points"
    columns = [*sample.parameters, sample.outcome]
    if sample.is_climb:
        rows, chosen = _winners(sample), "the winners of {count:,} climbs"
        columns += [RERUN_MEAN] if rows[RERUN_MEAN].notna().any() else []
        if rows.empty or all(value is None for value in choice.values()):
            return rows[columns], chosen
        chosen = "the {count:,} winners"
    target = choose_target(rows[sample.outcome], choice)
    if not target.rule:
        raise InputError(f"{sample.outcome} is text; say which label to cluster with equals")
    rule = target.rule.replace("{", "{{").replace("}", "}}")
    return rows.loc[target.labels == target.wanted[0], columns], f"{chosen} with {rule}"


def _winners(sample: Sample) -> pd.DataFrame:
    """Each finished climb's best run, with its mean outcome on new seeds."""
    rows = sample.rows
    if RERUN_MEAN in rows:
        return rows
    is_rerun = rows["rerun"].astype(bool) & is_numeric(sample.outcomes)
    means = sample.outcomes[is_rerun].astype(float).groupby(rows["climb"]).mean()
    return rows.assign(**{RERUN_MEAN: rows["climb"].map(means)})[rows["winner"].astype(bool)]


def _scale(points: pd.DataFrame, sample: Sample) -> tuple[pd.DataFrame, np.ndarray]:
    """The points in the unit cube, and weights that put two categories a distance of 1 apart."""
    columns, weights = {}, []
    for name in sample.parameters:
        if is_numeric(points[name]):
            columns[name] = sample.scaled(points[name])
            weights.append(1.0)
        else:
            for value in pd.factorize(sample.rows[name], sort=True)[1]:
                columns[f"{name} = {value}"] = points[name] == value
                weights.append(np.sqrt(0.5))
    return pd.DataFrame(columns).astype(float), np.array(weights)


def _k_means(
    cube: np.ndarray, options: list[int], restarts: int, seed: int
) -> tuple[dict[int, np.ndarray], pd.DataFrame]:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    shuffled = np.random.default_rng(seed).permutation(len(cube))
    fitted, scored = shuffled[:_FITTED_POINTS], shuffled[:_SILHOUETTE_POINTS]
    labels, curve = {}, {}
    for k in options:
        model = KMeans(k, n_init=restarts if k > 1 else 1, random_state=seed).fit(cube[fitted])
        labels[k] = model.predict(cube)
        is_divided = np.ptp(labels[k][scored]) > 0
        silhouette = silhouette_score(cube[scored], labels[k][scored]) if is_divided else np.nan
        curve[k] = {"sum_of_squares": -model.score(cube), "silhouette": silhouette}
    return labels, pd.DataFrame.from_dict(curve, orient="index").rename_axis("k")


def _rounded(value: object) -> str:
    if isinstance(value, float):
        return np.format_float_positional(value, 3, fractional=False, trim="-")
    return str(value)
