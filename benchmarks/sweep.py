"""A study on two workers against a bare loop over `run()`, and the runner's memory.

The study's time includes starting its workers and writing its file. Two bare loops at once show
about the most that this machine's two cores can give.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.timing import wall_seconds
from des_socsim import InputError
from des_socsim.explore import PAPER_SPACE, sample
from des_socsim.explore.designs import MAX_RUNS, Sample

SEED = 7

timed_sample = partial(wall_seconds, sample, seed=SEED, workers=2, progress=False)


def bare_loop(cycles: int, seconds: float) -> tuple[int, float]:
    """How many of the study's runs a warm loop makes in about `seconds`, and their exact time."""
    from des_socsim.stereolab.model import StereoLab

    for params in ({}, {"rules": 10, "tag_bits": 8, "fixed_share": 0}):  # two kernel widths
        StereoLab(params, record="macro").run(1)
    design = Sample(PAPER_SPACE, SEED, "random", MAX_RUNS, 1)
    spent = 0.0
    for run in design.starts():
        params, seed = dict(zip(PAPER_SPACE, run.point, strict=True)), design.seed_of(run.number)
        began = time.perf_counter()
        with suppress(InputError):
            StereoLab(params, seed=seed, record="macro").run(cycles, progress=False)
        spent += time.perf_counter() - began
        if spent > seconds:
            break
    return run.number + 1, spent


def fresh_processes(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, mp_context=multiprocessing.get_context("spawn"))


def speed_row(cycles: int, seconds: float, folder: Path) -> str:
    points, bare = bare_loop(cycles, seconds)
    study = timed_sample("stereolab", points=points, cycles=cycles, out=folder / f"{cycles}.db")
    with fresh_processes(2) as pool:
        loops = pool.map(bare_loop, [cycles] * 2, [seconds / 4] * 2)
        ceiling = sum(runs / spent for runs, spent in loops) / (points / bare)
    return (
        f"| {points:,} | {cycles} | {bare:.1f} | {study:.1f} | {bare / study:.2f}× "
        f"| {ceiling:.2f}× |"
    )


def memory_row(points: int, folder: Path) -> str:
    """The peak memory of a process that runs a study of a model that costs nothing."""
    out = folder / f"empty-{points}.db"
    seconds = timed_sample(lambda params, seed: 0.5, "paper", points=points, out=out)
    # Linux's own peak, since getrusage counts that of the parent that forked this process.
    status = Path("/proc/self/status").read_text()
    peak = int(status.partition("VmHWM:")[2].split()[0])
    return f"| {points:,} | {peak / 1024:.0f} | {seconds:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="the length of a bare loop")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| Runs | Cycles | Bare loop (s) | Study (s) | Speed-up | Two bare loops |")
        print("|--:|--:|--:|--:|--:|--:|")
        for cycles in (100, 10):
            print(speed_row(cycles, seconds, folder), flush=True)
        print("\n| Runs of an empty model | Runner's peak memory (MB) | Time (s) |\n|--:|--:|--:|")
        for runs in (1000, 10_000, 100_000):
            with fresh_processes(1) as pool:
                print(pool.submit(memory_row, runs, folder).result(), flush=True)


if __name__ == "__main__":
    main()
