#!/usr/bin/env python3
"""Prints kernels/library/fastest.h: the kernel that the library prefers on each tier of CPU.

A tier is the widest ISA that a CPU has. Each run that timed that ISA votes on the kernels which
such a CPU can run. The winner is the one whose worst loss to a run's best is smallest, where a
kernel's speed is the geometric mean of its rates at the sizes l2 and dram, or for a matmul, at
every shape and batch of the run.
"""

import argparse
import csv
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SIZES = ("l2", "dram")
UNTIMED_LOSS = 1.1  # what is assumed of a kernel that a run did not time


class Work(NamedTuple):
    format: str
    op: str
    may_repack: bool


Speeds = dict[Work, dict[str, float]]  # by variant


def read_isas() -> dict[str, set[str]]:
    """What each ISA needs, narrowest first: its architecture, and the flags that add to that."""
    isas: dict[str, set[str]] = {}
    table = (ROOT / "kernels/library/isas.h").read_text()
    row = r'^ *ISA\((\w+), *(\w+),.*, *(\w+), *"(.*)"\)'
    for name, architecture, base, flags in re.findall(row, table, re.MULTILINE):
        added = {flag for flag in flags.split() if re.match("-m(?!prefer)", flag)}
        isas[name] = isas.get(base, set()) | added | ({architecture} - {"any"})
    return isas


def isa_of(variant: str) -> str:
    return variant.partition("_")[0]


def read_speeds(run: Path, isas: dict[str, set[str]]) -> Speeds:
    rates: dict[tuple[Work, str], list[float]] = defaultdict(list)
    with (run / "summary.csv").open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            is_batch = row["op"] == "matmul"
            if row["isa"] in isas and row["threads"] == "1" and (is_batch or row["size"] in SIZES):
                work = Work(row["format"], row["op"], is_batch or bool(row["repack_ns_per_weight"]))
                rates[work, row["variant"]].append(float(row["gweights_per_s"]))
    speeds: Speeds = defaultdict(dict)
    for (work, variant), own in rates.items():
        if len(own) >= len(SIZES):
            speeds[work][variant] = geometric_mean(own)
    for work in speeds:
        if work.may_repack:
            speeds[work] |= speeds.get(work._replace(may_repack=False), {})
    return speeds


def timed_isas(speeds: Speeds) -> set[str]:
    return {isa_of(variant) for variants in speeds.values() for variant in variants}


def fastest(work: Work, tier: str, runs: list[Speeds], isas: dict[str, set[str]]) -> str | None:
    votes = [
        {name: speed for name, speed in run[work].items() if isas[isa_of(name)] <= isas[tier]}
        for run in runs
        if work in run and tier in timed_isas(run)
    ]

    def losses(name: str) -> list[float]:
        each = (max(v.values()) / v[name] if name in v else UNTIMED_LOSS for v in votes if v)
        return sorted(each, reverse=True)

    return min(sorted({name for vote in votes for name in vote}), key=losses, default=None)


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("    " + " ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="default: results/reference-*")
    paths = parser.parse_args().runs or sorted(ROOT.glob("results/reference-*"))
    for path in paths:
        if not (path / "summary.csv").is_file():
            parser.error(f"{path} is not a run: it has no summary.csv")
    isas = read_isas()
    runs = [read_speeds(path, isas) for path in paths]
    timed = set().union(*map(timed_isas, runs))
    tiers = [isa for isa in isas if isa in timed and not isa.startswith("auto")]
    rows = []
    for work in sorted({work for run in runs for work in run}):
        cells = [fastest(work, tier, runs, isas) for tier in tiers]
        variants = [f'"{cell}",' if cell else "NULL," for cell in cells]
        variants[0] = "{" + variants[0]
        variants[-1] = variants[-1][:-1] + "}},"
        repack = "true," if work.may_repack else "false,"
        rows.append([f'{{"{work.format}",', f'"{work.op}",', repack, *variants])
    print(f"""\
// The fastest kernel that was measured for each tier of CPU, which is the widest ISA that it has.
// scripts/dispatch.py writes this file from the runs in results/: edit those, and not this.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// clang-format off
enum {{ MEASURED_TIERS = {len(tiers)} }};
static const char *const measured_tiers[] = {{{", ".join(f'"{tier}"' for tier in tiers)}}};

typedef struct {{
    const char *format, *op;
    bool may_repack;
    const char *variants[MEASURED_TIERS];
}} Fastest;

static const Fastest fastest[] = {{
{aligned(rows)}
    {{0}},
}};
// clang-format on""")


if __name__ == "__main__":
    main()
