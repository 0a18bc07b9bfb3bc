"""Describe the Python interface and the commands of whichever farcheck is imported.

record.py stores these descriptions for a release, and the tests make them again for today's code.
"""

import ast
import builtins
import dataclasses
import importlib
import inspect
import pkgutil
from pathlib import Path
from unittest import mock

import click
import sympy as sp
import torch
from hypothesis.strategies import SearchStrategy
from torch import nn

import farcheck as fc
from farcheck import cli, pytest_plugin
from farcheck.theorems import language, lemmas

PUBLIC_MODULES = [
    "farcheck",
    "farcheck.errors",
    "farcheck.metrics",
    "farcheck.strategies",
    "farcheck.theorems.facts",
    "farcheck.theorems.language",
    *(module.name for module in pkgutil.iter_modules(lemmas.__path__, "farcheck.theorems.lemmas.")),
]
# The docs and the reports name these, although their modules are not public as a whole.
NAMED_IN_THE_DOCS = ["farcheck.checks:load_implementation", "farcheck.impl", "farcheck.theorems"]
SPECIAL_METHODS = {"__bool__", "__call__", "__getitem__", "__iter__", "__len__", "_repr_markdown_"}
PLAIN_TYPES = (bool, int, float, str, tuple, list, dict)


def public_names():
    """Every public name, written as `module:name`."""
    names = list(NAMED_IN_THE_DOCS)
    for module in map(importlib.import_module, PUBLIC_MODULES):
        offered = getattr(module, "__all__", None) or _defined_in(module)
        names += [f"{module.__name__}:{name}" for name in offered if not name.startswith("_")]
    return sorted(set(names))


def _defined_in(module):
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in vars(module):
                    yield node.id


def returned_objects():
    """One object of each kind that the public functions return, under a name that says where it came from."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 2))
        x = torch.randn(24, 2)
    labels = model(x).argmax(1)
    labels[:3] = 1 - labels[:3]  # Without a few mistakes, no temperature would be best.
    data = x, labels
    laplace = fc.Laplace(model).fit(data)
    tempered = fc.DynamicTempering(laplace, lengthscale=1.0).fit(data)
    audit = fc.audit(model, data, val=data)
    answer = fc.prove("x < 2*x", ["x >= 0"], steps=["x < 2*x"])
    checked = language.Checker().check(language.Claim("square", goal=sp.Symbol("x") ** 2 >= 0))
    return {
        "MAP()": fc.MAP(model),
        "TemperatureScaling().fit()": fc.TemperatureScaling(model).fit(data),
        "Laplace().fit()": laplace,
        "DynamicTempering().fit()": tempered,
        "DynamicTempering().certificate()": tempered.certificate(0.01),
        "outer_region()": fc.outer_region(model, x),
        "audit()": audit,
        "audit().certificate": audit.certificate,
        "audit().claims[0]": audit.claims[0],
        "audit().methods[name]": audit.methods["tempered"],
        "audit().methods[name].reliability[0]": audit.methods["tempered"].reliability[0],
        "audit().methods[name].far_confidence": audit.methods["tempered"].far_confidence,
        "audit().methods[name].far_confidence.limit": audit.methods["tempered"].far_confidence.limit,
        "claim()": fc.claim("x**2 >= 0"),
        "prove()": answer,
        "prove().steps[0]": answer.steps[0],
        "prove().result": answer.result,
        "prove().result.point": answer.result.point,
        "Checker().check()": checked,
        "Checker().check().proof[0]": checked.proof[0],
    }


def describe_name(name):
    """What a program may rely on in the value called `module:name`, and in its members if it is a class."""
    value = pkgutil.resolve_name(name)
    described = {name: _describe(value)}
    if inspect.isclass(value) and _is_ours(value):
        described |= _describe_members(name, value)
    return described


def describe_objects(objects):
    """The members of the objects that `returned_objects` gives."""
    return {
        member: description
        for name, value in objects.items()
        for member, description in _describe_members(name, value).items()
    }


def _is_ours(kind):
    return str(kind.__module__).startswith("farcheck.")


def _describe_members(name, owner):
    """Members that are only inherited from Python or a library are left out, since they change with those."""
    ancestors = inspect.getmro(owner if inspect.isclass(owner) else type(owner))
    members = {member for kind in ancestors if _is_ours(kind) for member in vars(kind)}
    members |= set(getattr(owner, "__dict__", ()))
    if dataclasses.is_dataclass(owner):
        members |= {field.name for field in dataclasses.fields(owner)}
    return {
        f"{name}.{member}": _describe(getattr(owner, member, None))
        for member in sorted(members)
        if member in SPECIAL_METHODS or not member.startswith("_")
    }


def _describe(value):
    if isinstance(value, language.Claim):
        return {"id": value.id}
    if isinstance(value, sp.Symbol | sp.MatrixSymbol | sp.FunctionClass):
        return {"id": str(value)}
    if inspect.isclass(value):
        public = {*fc.__all__, *language.__all__, *vars(builtins)} - {"object"}
        bases = [base.__name__ for base in value.__mro__[1:] if base.__name__ in public]
        if issubclass(value, Exception):
            return {"bases": bases}
        return {"bases": bases, "parameters": parameters(value)}
    if callable(value) and inspect.isroutine(inspect.unwrap(value)):
        return {"parameters": parameters(value)}
    for plain in PLAIN_TYPES:
        if isinstance(value, plain):
            return {"type": plain.__name__}
    return {}


def parameters(function):
    """Each parameter as `[name, kind]`, or as `[name, kind, default]` if it is optional."""
    kinds = ["positional", "either", "*", "keyword", "**"]
    described = []
    for parameter in inspect.signature(function).parameters.values():
        default = [] if parameter.default is parameter.empty else [_as_json(parameter.default)]
        described.append([parameter.name, kinds[parameter.kind], *default])
    return described


def _as_json(value):
    if isinstance(value, tuple | list):
        return [_as_json(item) for item in value]
    if isinstance(value, SearchStrategy):
        return "a strategy"
    if isinstance(value, Path):
        return value.as_posix()
    return value if isinstance(value, bool | int | float | str | None) else repr(value)


def describe_commands():
    """Every command with its arguments and options, and the options that the plugin adds to pytest."""
    described = _describe_command("farcheck", cli.commands, None)
    parser = mock.Mock()
    pytest_plugin.pytest_addoption(parser)
    for _, flags, settings in parser.getgroup.return_value.addoption.mock_calls:
        for flag in flags:
            kind = getattr(settings.get("type"), "__name__", None)
            described[f"pytest {flag}"] = {"default": settings.get("default"), "type": kind}
    return described


def _describe_command(name, command, parent):
    context = click.Context(command, parent, **command.context_settings)
    described, position = {name: {}}, 0
    for parameter in command.get_params(context):
        info = parameter.to_info_dict()
        description = {key: _as_json(info.get(key)) for key in ("required", "nargs", "multiple", "is_flag")}
        description["default"] = _as_json(info["default"])
        description |= {key: _as_json(info["type"].get(key)) for key in ("choices", "min", "max")}
        if isinstance(parameter, click.Argument):
            position += 1
            described[f"{name} argument {position}"] = description
        else:
            described |= {f"{name} {flag}": description for flag in parameter.opts + parameter.secondary_opts}
    for word, subcommand in getattr(command, "commands", {}).items():
        described |= _describe_command(f"{name} {word}", subcommand, context)
    return described
