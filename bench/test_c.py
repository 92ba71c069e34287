"""The C API's latency, by examples/c/latency.c."""

import subprocess

COLUMNS = ["frames", "median", "p99", "p999", "quiet_p999", "mm", "growth_kb"]


def test_latency(c_examples, benchmark, report):
    printed = benchmark.pedantic(subprocess.check_output, [c_examples / "latency"], {"text": True})
    for line in printed.splitlines()[1:5]:
        figures = dict(zip(COLUMNS, map(float, line[12:].split()), strict=True))
        report(line[:12].strip(), **figures, tail=figures["p999"] / figures["median"])
