"""Measures one client in a process of its own: python measure.py CLIENT FAMILY URL cold|warm

Every figure is the process's CPU time, all threads included, and every reply is checked.
"""

import os
import sys
import time

from clients import CLIENTS
from workloads import ANSWER, EVENTS, LARGE, PACED_EVENTS, SLOW, SMALL, pieces

TASKS = 64


def checked(text, expected=ANSWER):
    if expected not in text:
        raise AssertionError(f"a wrong reply: {text[:80]!r}")


def microseconds(batch, units_a_call=1):
    """The least of five batches, each of about 40 ms on the clock."""

    def timed(calls):
        start = time.process_time()
        batch(calls)
        return (time.process_time() - start) / calls

    batch(1)
    start = time.perf_counter()
    batch(2)
    calls = max(1, int(0.08 / (time.perf_counter() - start)))
    return min(timed(calls) for _ in range(5 if calls > 1 else 3)) / units_a_call * 1e6


def warm(client):
    results = {}
    small, large, streamed = client.prepare(*SMALL), client.prepare(*LARGE), "".join(pieces(EVENTS)).strip()
    jobs = {
        "small": ("call", small, ANSWER, 1),
        "large": ("call", large, ANSWER, 1),
        "event": ("stream", small, streamed, EVENTS),
        "paced": ("stream", client.prepare(*SLOW), "".join(pieces(PACED_EVENTS)).strip(), PACED_EVENTS),
    }
    for name, (method, prepared, expected, units) in jobs.items():
        if call := getattr(client, method):

            def batch(calls, call=call, prepared=prepared, expected=expected):
                for _ in range(calls):
                    checked(call(prepared), expected)

            results[name] = microseconds(batch, units)

    import asyncio

    async def repeat(call, prepared, expected, calls):
        for _ in range(calls):
            checked(await call(prepared), expected)

    async def wave(calls):
        await asyncio.gather(*(repeat(client.acall, small, ANSWER, 4 * calls) for _ in range(TASKS)))

    run = asyncio.new_event_loop().run_until_complete
    for name, (method, prepared, expected, units) in jobs.items():
        if call := getattr(client, f"a{method}"):
            results[f"{name}, async"] = microseconds(
                lambda calls, job=(call, prepared, expected): run(repeat(*job, calls)), units
            )
    if client.acall:
        results["tasks"] = microseconds(lambda calls: run(wave(calls)), 4 * TASKS)
    with open("/proc/self/status") as status:
        results["memory"] = int(status.read().partition("VmHWM:")[2].split()[0]) / 1024
    return results


def cold(client):
    prepared = client.prepare(*SMALL)
    if client.call:
        checked(client.call(prepared))
    else:
        import asyncio

        checked(asyncio.new_event_loop().run_until_complete(client.acall(prepared)))
    return {"cold": time.process_time() * 1e3}


if __name__ == "__main__":
    name, family, url, mode = sys.argv[1:]
    print({"cold": cold, "warm": warm}[mode](CLIENTS[name](url, family)), flush=True)
    os._exit(0)  # Some clients' threads hold up an orderly exit.
