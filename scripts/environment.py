"""Sets up .venv for the other scripts. It needs only Python."""

import os
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prepare(extras: str = "") -> Path:
    """Installs the checkout, and returns the environment's Python."""
    folder = ROOT / ".venv"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    run(python, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", f".{extras}")
    return python


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        raise SystemExit(status)
