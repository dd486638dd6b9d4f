"""A version for a kind of edit that declares none: a digest of its code."""

import copyreg
import dis
import hashlib
import importlib.util
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
#: What Python notes on a class, sometimes only once it is used.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "__annotations__", "_abc_impl"}


def code_version(function: object) -> str:
    """A digest of a callable's code, defaults and closure, and of the globals and imports that it uses.

    The user's functions and classes are followed wherever they live; a pickle would hold only the names of
    those in a module. Other installed packages count by name and version. Files that it reads are not seen.
    """
    inner = getattr(function, "func", function)  # A partial's own module is functools.
    return _Walk(_package(getattr(inner, "__module__", None))).digest(function, {})


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


@cache
def _is_installed(package: str) -> bool:
    if package == "tta_edit" or package in sys.stdlib_module_names:
        return True
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return False
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    homes = [sysconfig.get_path("purelib"), *site.getsitepackages(), site.getusersitepackages()]
    return any(Path(place).is_relative_to(home) for place in places if place for home in homes)


class _Walk:
    """`home` is the kind's own package, which is followed even if it is installed."""

    def __init__(self, home: str) -> None:
        self.own = {"__main__", home} - {"tta_edit", *sys.stdlib_module_names}

    def follows(self, module: str | None) -> bool:
        return _package(module) in self.own or not _is_installed(_package(module))

    def digest(self, root: Any, seen: dict[int, tuple[int, Any]]) -> str:
        """`seen` holds on to its objects, so that no id is used twice."""
        digest, stack = hashlib.sha256(), [root]
        while stack:
            value = stack.pop()
            if type(value) in _ATOMS:
                mark = ascii(value)
            elif isinstance(value, set | frozenset):
                mark = str(sorted(self.digest(member, dict(seen)) for member in value))
            elif id(value) in seen:
                mark = f"seen {seen[id(value)][0]}"
            else:
                if type(value) is not tuple:  # Whether equal tuples are one object is up to the compiler.
                    seen[id(value)] = len(seen), value
                parts = self.parts(value)
                mark = f"{type(value).__name__} of {len(parts)}"
                stack += parts
            digest.update(f"{mark}\n".encode())
        return digest.hexdigest()

    def parts(self, value: Any) -> list[Any]:
        if type(value) in (tuple, list):
            return list(value)
        if type(value) is dict:
            return list(value.items())
        if isinstance(value, CodeType):
            # Not its file or its lines: a comment, or another notebook cell, changes no edit.
            return [
                value.co_code,
                value.co_consts,
                value.co_names,
                value.co_varnames,
                value.co_exceptiontable,
            ]
        if isinstance(value, ModuleType):
            return [value.__name__, vars(value).get("__version__")]
        if isinstance(value, FunctionType) and self.follows(value.__globals__.get("__name__")):
            return self.function_parts(value)
        if isinstance(value, type) and self.follows(value.__module__):
            return [value.__bases__, *(item for item in vars(value).items() if item[0] not in _BOOKKEEPING)]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if callable(value) or isinstance(value, classmethod):
            wrapped = getattr(value, "__wrapped__", None)
            if isinstance(value, FunctionType | type):
                package = sys.modules.get(_package(value.__module__))
                return [value.__module__, value.__qualname__, package, wrapped]
            if wrapped is not None:
                return [wrapped]
        return _state(value)

    def function_parts(self, function: FunctionType) -> list[Any]:
        codes = list(_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # Not yet assigned.
                used.append(("", cell.cell_contents))
        for name in (name for code in codes for name in _imports(code)):
            with suppress(ImportError):
                absolute = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
                if self.follows(absolute):
                    used.append((name, importlib.import_module(absolute)))
        opened = set()
        for _, module in used:  # It grows, to follow `package.module.helper`.
            if isinstance(module, ModuleType) and module not in opened and self.follows(module.__name__):
                opened.add(module)
                used += [(name, vars(module)[name]) for name in names if name in vars(module)]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), *used]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _imports(code: CodeType) -> Iterator[str]:
    """What the import statements inside a function may load, as dotted names."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            name = "." * level.argval + step.argval
            yield from (f"{name}{'.' * bool(step.argval)}{member}" for member in members.argval or ())
            yield name


def _state(value: Any) -> list[Any]:
    """What a pickle would hold of an object. A lock or an open file has only its type."""
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return [value.tolist()]  # Its pickle holds a memory address.
    try:
        reduced = copyreg.dispatch_table.get(type(value), lambda value: value.__reduce_ex__(4))(value)
    except (TypeError, RuntimeError, pickle.PicklingError):
        return [type(value), dict(value) if isinstance(value, Mapping) else None]
    if isinstance(reduced, str):
        return [reduced]
    # The fourth and fifth parts, if there are any, iterate over the members.
    return [*reduced[:3], *(list(members or ()) for members in reduced[3:5])]
