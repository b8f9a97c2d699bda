"""Calling a function of one of the benchmark's modules, which is imported only then."""

import multiprocessing
from importlib import import_module


def call(module: str, function: str, *arguments: object) -> None:
    getattr(import_module(f"benchmarks.{module}"), function)(*arguments)


def call_apart(*arguments: object) -> None:
    """In a process of its own: a child's peak memory starts from its parent's."""
    process = multiprocessing.get_context("fork").Process(target=call, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(1)
