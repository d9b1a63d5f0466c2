"""Client CPU against the official SDKs and the Rust-cored clients, interleaved against one server."""

import ast
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from clients import CLIENTS, SDKS
from harness import HERE, figure, print_table, serving
from workloads import FAMILIES, descriptor

import llmvendor

ROUNDS = 5
ROWS = {
    "cold": "start to first reply, ms",
    "small": "small call, µs",
    "large": "200 turns and 20 tools, µs",
    "event": "stream event, µs",
    "paced": "event that arrives alone, µs",
    "tasks": "async call among 64 tasks, µs",
    "memory": "peak memory, MB",
}


def measure(name, family, url, mode):
    result = subprocess.run(
        [sys.executable, HERE / "measure.py", name, family, url, mode], capture_output=True, text=True
    )
    if result.returncode:
        print(f"{name} cannot run {family} ({mode}): {result.stderr.strip().splitlines()[-1][:150]}", file=sys.stderr)
        if name == "llmvendor":
            raise SystemExit(result.stderr)
    return {} if result.returncode else ast.literal_eval(result.stdout.splitlines()[-1])


def collect(url, family):
    """The least that each client took in any round. For a peer, the better of sync and async counts."""
    best = {name: {} for name, client in CLIENTS.items() if family in client.families}
    for mode in ["cold", "cold", "warm"] * ROUNDS:
        for name, figures in best.items():
            for row, value in measure(name, family, url, mode).items():
                row = row if name == "llmvendor" else row.removesuffix(", async")
                figures[row] = min(value, figures.get(row, value))
    return best


def report(family, best):
    ours, sdk = best.pop("llmvendor"), next(name for name in best if name in SDKS)
    rows, chart = [(family, "llmvendor", "async", sdk, "ratio", "fastest peer", "ratio")], []
    for row, title in ROWS.items():
        rival = min((name for name in best if row in best[name]), key=lambda name: best[name][row])
        cells = [figure(ours[row]), figure(ours[f"{row}, async"]) if f"{row}, async" in ours else ""]
        cells += [figure(best[sdk][row]), f"{best[sdk][row] / ours[row]:.1f}x"] if row in best[sdk] else ["", ""]
        ratio = best[rival][row] / ours[row]
        rows.append((title, *cells, f"{rival} {figure(best[rival][row])}", f"{ratio:.1f}x"))
        chart.append(
            f"{title.rpartition(',')[0]:26} {'█' * min(60, round(ratio * 10)):9} {ratio:.1f}x the fastest peer"
        )
    print_table(*rows)
    print("\n".join(chart), end="\n\n", flush=True)


def main(families):
    with serving() as url, tempfile.TemporaryDirectory() as plans:
        os.environ["BENCHMARK_PLANS"] = plans
        for family in families:
            plan = llmvendor.compile_string(descriptor(family, url))
            Path(plans, f"{family}.plan.json").write_bytes(llmvendor.dump_plan(plan))
            report(family, collect(url, family))


if __name__ == "__main__":
    main(sys.argv[1:] or FAMILIES)
