"""Sets up .venv, lints and compiles the examples, and runs a plan against a stand-in server on loopback."""

import runpy

from environment import ROOT, prepare, run

python = prepare()
with runpy.run_path(str(ROOT / "examples/stand_in.py"))["running"]() as port:
    print(f"A stand-in for a vendor, not a model, is listening on 127.0.0.1:{port}.")
    for arguments in (
        ["lint", "--strict", "examples"],
        ["compile", "examples", "-o", "build/plans", "--var", f"Port={port}"],
        ["run", "build/plans/stand-in.plan.json", "Hello"],
    ):
        print("\n$ llmvendor", *arguments, flush=True)
        run(python, "-m", "llmvendor", *arguments)
