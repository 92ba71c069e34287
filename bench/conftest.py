"""Every benchmark runs on one core, beside its peer, and reports a ratio with an accuracy."""

import subprocess
import time
import timeit
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from fastpose import embedding

_figures = []


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="the data folder that docs/performance.md describes")
    parser.addoption("--pictures", type=Path, help="the folder for plots; by default they are dropped")


@pytest.fixture(scope="session")
def data(pytestconfig):
    if pytestconfig.getoption("data") is None:
        pytest.skip("needs --data")
    return pytestconfig.getoption("data")


@pytest.fixture
def pictures(pytestconfig, tmp_path):
    """Where a benchmark leaves its plots."""
    return pytestconfig.getoption("pictures") or tmp_path


@pytest.fixture(scope="session")
def c_examples(pytestconfig, tmp_path_factory):
    """The folder of examples/c's programs."""
    folder, found = tmp_path_factory.mktemp("c"), f"-Dfastpose_DIR={embedding.cmake_dir()}"
    for arguments in (["-S", pytestconfig.rootpath / "examples/c", "-B", folder, found], ["--build", folder]):
        subprocess.run(["cmake", *arguments], check=True, capture_output=True)
    return folder


@pytest.fixture(autouse=True)
def one_core(benchmark):
    """Also times a fixed piece of work, against which regress.py weighs the benchmark's own time."""
    with threadpool_limits(1):
        values = np.random.default_rng(0).random((300, 300))
        seconds = timeit.repeat(lambda: (np.sort(values @ values), sum(range(50_000))), number=1, repeat=15)
        benchmark.extra_info["yardstick"] = min(seconds)
        yield


@pytest.fixture
def report(request, benchmark):
    """Records figures with the benchmark's results, as "label/name" if they have a label, and prints them."""

    def record(label=None, /, **figures):
        plain = {f"{label}/{name}" if label else name: np.asarray(v).tolist() for name, v in figures.items()}
        benchmark.extra_info.update(plain)
        _figures.append((request.node.name, plain))

    return record


@pytest.fixture
def compare(benchmark, report):
    """Times `ours` and `peer`, reports the ratio of their best times, and returns both results."""

    def run(ours, peer, rounds=5, peer_rounds=None):
        peer_seconds = float("inf")
        for _ in range(peer_rounds or rounds):
            start = time.perf_counter()
            theirs = peer()
            peer_seconds = min(peer_seconds, time.perf_counter() - start)
        result = benchmark.pedantic(ours, rounds=rounds)
        seconds = benchmark.stats.stats.min
        report(speedup=peer_seconds / seconds, seconds=seconds, peer_seconds=peer_seconds)
        return result, theirs

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def race(benchmark, report):
    """Like `compare`, with quick calls repeated until they can be timed."""

    def run(ours, peer):
        def plan(call):
            once = timeit.timeit(call, number=1)
            return max(int(0.01 / once), 1), 5 if once < 0.3 else 1

        (calls, rounds), (peer_calls, peer_rounds) = plan(ours), plan(peer)
        peer_seconds = min(timeit.repeat(peer, number=peer_calls, repeat=peer_rounds)) / peer_calls
        benchmark.pedantic(ours, rounds=rounds, iterations=calls)
        seconds = benchmark.stats.stats.min
        report(speedup=peer_seconds / seconds, seconds=seconds, peer_seconds=peer_seconds)

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for name, figures in _figures:
        values = (
            f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
            for key, value in figures.items()
        )
        terminalreporter.line(f"{name}: {', '.join(values)}")
