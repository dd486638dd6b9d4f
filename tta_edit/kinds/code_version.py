"""Digests of users' code: a kind of edit that declares no version, and a function that is a reader.

They hash the pickle by which `datasets` keys its own caches. That pickle has only the name of a function or
a class that lives in a module, so the user's own are written out here.
"""

import dis
import hashlib
import importlib.util
import inspect
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import PicklingError
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from datasets.utils.py_utils import Pickler

from tta_edit.errors import InputError

#: What Python notes on a class, sometimes only once it is used.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__annotations__", "_abc_impl"}


def code_version(function: object) -> str:
    """A digest of a callable's code, defaults and closure, and of the globals and imports that it uses.

    Other installed packages count by name and version. Files that it reads are not seen.
    """
    inner = getattr(function, "func", function)  # A partial's own module is functools.
    _CodePickler(file := io.BytesIO(), _package(getattr(inner, "__module__", None))).dump(function)
    return hashlib.sha256(file.getvalue()).hexdigest()


class _CodePickler(Pickler):
    """Its pickles are never loaded. `home` is the kind's own package, which may be an installed one."""

    def __init__(self, file: io.BytesIO, home: str) -> None:
        super().__init__(file, recurse=True)
        self.home = home

    def save(self, value: Any, save_persistent_id: bool = True) -> None:
        try:
            super().save(value)
        except RecursionError:
            raise InputError("a kind's data is nested too deeply to hash: give it a `version`") from None
        except (TypeError, RuntimeError, PicklingError):  # Such as a connection to a database.
            super().save(type(value))

    def memoize(self, value: Any) -> None:
        """Whether equal constants are one object is up to the compiler, so it must not count."""
        if not isinstance(value, tuple | bytes | frozenset):
            super().memoize(value)

    def reducer_override(self, value: Any) -> Any:
        parts = self._parts(value)
        # Any built-in function will do for `id`. The parts go in as members, which may refer back to it.
        return NotImplemented if parts is None else (id, (), None, iter(parts))

    def _parts(self, value: Any) -> list[Any] | None:
        """What is pickled in the value's place, or None if its usual pickle will do."""
        if isinstance(value, CodeType):  # Not its lines, since a comment changes no edit.
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
        if isinstance(value, frozenset):  # `datasets` puts only a set in a fixed order.
            return [set(value)]
        if isinstance(value, io.IOBase):  # Its position changes with use.
            return []
        if isinstance(value, ModuleType):
            return [value.__name__, vars(value).get("__version__")]
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), self._used(value)]
        if isinstance(value, type) and self._is_users(value.__module__):
            return [value.__bases__, *(item for item in vars(value).items() if item[0] not in _BOOKKEEPING)]
        if isinstance(value, FunctionType | type):
            package = sys.modules.get(_package(value.__module__))
            return [value.__module__, value.__qualname__, package, getattr(value, "__wrapped__", None)]
        return None

    def _used(self, function: FunctionType) -> list[Any]:
        """Its closure, the globals and imports that it names, and the members of the user's modules."""
        steps = list(_instructions(function.__code__))
        names = sorted({step.argval for step in steps if step.opcode in dis.hasname})
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        for name in _imports(steps):
            with suppress(ImportError):
                absolute = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
                used += [importlib.import_module(absolute)] if self._is_users(absolute) else []
        opened = set()
        for module in used:  # It grows, to follow `package.module.helper`.
            if isinstance(module, ModuleType) and module not in opened and self._is_users(module.__name__):
                opened.add(module)
                used += [vars(module)[name] for name in names if name in vars(module)]
        return [function.__closure__, *used]

    def _is_users(self, module: str | None) -> bool:
        package = _package(module)
        if package == "tta_edit" or package in sys.stdlib_module_names:
            return False
        return package in ("__main__", self.home) or not _is_installed(package)


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _is_installed(package: str) -> bool:
    with suppress(ImportError, ValueError):
        if spec := importlib.util.find_spec(package):
            place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
            return not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)
    return False


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        if step.opname != "EXTENDED_ARG":
            yield from _instructions(step.argval) if isinstance(step.argval, CodeType) else [step]


def _imports(steps: list[dis.Instruction]) -> Iterator[str]:
    """What the import statements inside a function may load, as dotted names."""
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            name = "." * level.argval + step.argval
            yield from (f"{name}{'.' * bool(step.argval)}{member}" for member in members.argval or ())
            yield name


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
