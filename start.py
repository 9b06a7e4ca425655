"""Runs auie-jax from a clone, with nothing but Python. The first run sets up .venv.

python3 start.py enhance card -o corrected    # or any other `auie` command
python3 start.py test                         # arguments go to pytest
python3 start.py install                      # only sets up, with the developers' tools
"""

import hashlib
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = str(SCRIPTS / "python")
OLDEST, NEWEST = (3, 11), (3, 14)  # What TensorFlow and JAX both have wheels for.


def _interpreter() -> str:
    """This Python if it will do, or else a suitable one on the PATH."""
    if OLDEST <= sys.version_info[:2] <= NEWEST:
        return sys.executable
    names = (f"python3.{minor}" for minor in range(NEWEST[1], OLDEST[1] - 1, -1))
    wanted = f"Python 3.{OLDEST[1]} to 3.{NEWEST[1]}"
    advice = f"With Homebrew: brew install python@3.{NEWEST[1]}"
    return next(filter(None, map(shutil.which, names)), None) or sys.exit(
        f"auie-jax needs {wanted}, and this is {sys.version.split()[0]}. {advice}"
    )


def _pip() -> "list[str]":
    """Makes the environment, and returns the command that installs into it."""

    def succeeds(*command: str) -> bool:
        return subprocess.run(command, capture_output=True).returncode == 0

    python = _interpreter()
    if succeeds(python, "-m", "venv", str(ENVIRONMENT)):
        return [PYTHON, "-m", "pip"]
    # Debian and Ubuntu package venv's own pip apart. The system's pip can stand in for it.
    if succeeds(python, "-m", "pip", "--version") and succeeds(
        python, "-m", "venv", "--without-pip", str(ENVIRONMENT)
    ):
        return [python, "-m", "pip", "--python", PYTHON]
    sys.exit(f"Couldn't make {ENVIRONMENT}. On Debian or Ubuntu: sudo apt install python3-venv")


def _set_up(extras: str) -> None:
    """Installs the versions that CI tests, unless they are there already."""
    pins = HERE / "requirements.txt"
    state = hashlib.sha256(pins.read_bytes() + (HERE / "setup.py").read_bytes()).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{state}{extras}"
    if stamp.exists():
        return
    print(f"Setting up {ENVIRONMENT}. This happens once, and takes a few minutes.", flush=True)
    install = [
        *_pip(),
        "install",
        "--quiet",
        "--prefer-binary",
        "-c",
        pins.name,
        "-e",
        f".{extras}",
    ]
    if subprocess.call(install, cwd=HERE):
        sys.exit("The install failed. Run the same command to try again.")
    stamp.touch()
    (ENVIRONMENT / f"installed-{state}").touch()


def main(arguments: "list[str]") -> int:
    command = arguments[0] if arguments else ""
    _set_up("[onnx,dev]" if command in ("test", "install") else "")
    if command == "install":
        return 0
    if command == "test":
        child = subprocess.Popen([PYTHON, "-m", "pytest", *arguments[1:]], cwd=HERE)
    else:
        child = subprocess.Popen([str(SCRIPTS / "auie"), *arguments])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the child, which stops cleanly.
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
