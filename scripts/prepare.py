"""Bring the checkout's own environment, .venv, up to date: `prepare.py [EXTRA ...]`.

Work is decided by the content of the sources, not their dates, so no stale extension ever runs.
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"
RECORD = ENVIRONMENT / "prepared.json"


def run(step: str, *arguments: str) -> None:
    print(f"{step} ...", file=sys.stderr)
    result = subprocess.run(
        [PYTHON, *arguments], cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}{step} failed")


def requirements(extras: list[str]) -> set[str]:
    manifest = tomllib.loads((ROOT / "pyproject.toml").read_text())
    project = manifest["project"]
    wanted = {*manifest["build-system"]["requires"], *project["dependencies"]}
    waiting = [f"vwlite[{extra}]" for extra in extras]
    while waiting:
        if (requirement := waiting.pop()).startswith("vwlite["):
            for extra in requirement.removeprefix("vwlite[").removesuffix("]").split(","):
                waiting += project["optional-dependencies"][extra]
        else:
            wanted.add(requirement)
    return wanted


def source_digests() -> dict[str, str]:
    sources = [ROOT / "setup.py"]
    for pattern in ("*.pyx", "*.pxd", "*.h"):
        sources += (ROOT / "vwlite").rglob(pattern)
    return {
        str(path.relative_to(ROOT)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sources
    }


def extensions() -> list[str]:
    return sorted(str(path.relative_to(ROOT)) for path in (ROOT / "vwlite").rglob("*.so"))


def only_build(extras: list[str], record: dict) -> str:
    """Return the one vector build that a plain run needs here, or nothing if all are wanted."""
    cpu = Path("/proc/cpuinfo")
    if extras or "VWLITE_SIMD" in os.environ or record.get("only") == "" or not cpu.exists():
        return ""
    with cpu.open() as lines:
        flags = set(next((line for line in lines if line.startswith("flags")), "").split())
    if not flags >= {"avx2", "bmi2"}:
        return ""
    parts = ("f", "bw", "dq", "vl", "vbmi", "_vbmi2")
    return "avx512" if flags >= {f"avx512{part}" for part in parts} else "avx2"


def compile_changed(before: dict[str, str], now: dict[str, str]) -> None:
    changed = [ROOT / path for path in now if before.get(path) != now[path]]
    for path in changed:
        path.touch()  # Cython and setuptools go by dates
    for path in extensions():
        (ROOT / path).unlink()  # the build copies back those that still have a source
    force = ["--force"] if ROOT / "setup.py" in changed else []
    run("compiling vwlite", "setup.py", "build_ext", "--inplace", *force)


def install(wanted: set[str], record: dict) -> None:
    if missing := sorted(wanted - set(record["installed"])):
        run("installing packages into .venv", "-m", "pip", "install", "--no-compile", *wanted)
        record["installed"] += missing


def build(record: dict, only: str) -> None:
    digests = source_digests()
    if (digests, extensions(), only) != (
        record["sources"],
        record["extensions"],
        record.get("only"),
    ):
        os.environ["VWLITE_ONLY_BUILD"] = only
        compile_changed(record["sources"], digests)
        [packages] = ENVIRONMENT.glob("lib/python*/site-packages")
        (packages / "vwlite.pth").write_text("../../../..\n")  # the checkout, wherever it moves
        record.update(sources=digests, extensions=extensions(), only=only)


def prepare(extras: list[str]) -> None:
    record = {"installed": [], "sources": {}, "extensions": []}
    if RECORD.exists():
        record = json.loads(RECORD.read_text())
    else:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
    try:
        install(requirements([]), record)
        with ThreadPoolExecutor() as pool:  # the build needs none of the extras
            installing = pool.submit(install, requirements(extras), record)
            build(record, only_build(extras, record))
            installing.result()
    finally:
        RECORD.write_text(json.dumps(record))


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # modules are compiled when first imported
    ENVIRONMENT.mkdir(exist_ok=True)
    with (ENVIRONMENT / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two commands of one shell pipeline start together
        prepare(sys.argv[1:])
