"""Telling one reader function from another, in any process and however often it has been called."""

import dis
import inspect
from collections.abc import Iterator
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any

from tta_edit.kinds.code_version import code_version


def function_digest(function: Any) -> str:
    """A digest of its code, of the texts and numbers that it names, and of its helpers in the same module.

    Hashing the function itself would not do. `datasets`' `Hasher` sees only the name of one that lives in a
    module, so a changed function would get the old one's scores. Any hash of all that it can reach takes in
    a client's connections or a tally of calls, so an unchanged function could not resume.
    """
    return code_version(tuple(_fixed_parts(function, set())))


def _fixed_parts(value: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(value, str | int | float | None):
        yield value
    elif isinstance(value, tuple):
        for member in value:
            yield from _fixed_parts(member, seen)
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, FunctionType):
            yield value.__code__
        yield from _fixed_parts(_used_by(value), seen)


def _used_by(function: Any) -> tuple[Any, ...]:
    if isinstance(function, partial):
        return function.func, function.args, *function.keywords.items()
    if not isinstance(function, FunctionType):  # A method, or an object that is called.
        owner = getattr(function, "__self__", function)
        texts = [text for text in getattr(owner, "__dict__", {}).values() if isinstance(text, str)]
        called = getattr(function, "__func__", None) or getattr(function, "__wrapped__", None)
        called = called or inspect.getattr_static(type(function), "__call__")
        return called if isinstance(called, FunctionType) else None, *texts
    steps = list(_instructions(function.__code__))
    rebound = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    loaded = [step.argval for step in steps if step.opname == "LOAD_GLOBAL" and step.argval not in rebound]
    named = map(function.__globals__.get, loaded)
    own = [one for one in named if not callable(one) or getattr(one, "__module__", "") == function.__module__]
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    enclosed = [cell.cell_contents for name, cell in cells if name not in rebound and cell != CellType()]
    return function.__defaults__, *(function.__kwdefaults__ or {}).items(), *own, *enclosed


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield from _instructions(step.argval) if isinstance(step.argval, CodeType) else [step]
