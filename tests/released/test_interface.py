"""Every name, argument and option that a release offered is still there, and means the same."""

import pkgutil
import runpy
import sys
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

import farcheck as fc
from farcheck import cli, metrics, pytest_plugin, theorems
from farcheck.checks import load_implementation
from farcheck.theorems import language
from tests.released import interface
from tests.released.programs import read_json

pytestmark = pytest.mark.xdist_group("released interface")

ROOT = Path(__file__).parents[2]


def broken_parameters(released, today):
    """Why a call that fitted the parameters `released` might fail or change with the parameters `today`."""
    now = {name: (position, kind, default) for position, (name, kind, *default) in enumerate(today)}
    for position, (name, kind, *default) in enumerate(released):
        if kind in {"positional", "*", "**"}:
            # No call spells the name of such a parameter.
            alike = [each for each in today if each[1] == kind] if kind == "**" else today[position:]
            name = alike[0][0] if alike else name
        if name not in now:
            yield f"has lost the parameter {name}"
            continue
        new_position, new_kind, new_default = now.pop(name)
        if new_kind != kind and (new_kind != "either" or kind in {"*", "**"}):
            yield f"takes {name} in another way"
        elif kind not in {"keyword", "**"} and new_position != position:
            yield f"has moved {name}"
        if default and new_default != default:
            yield f"has changed the default of {name}"
    for name, (_, kind, default) in now.items():
        if not default and kind not in {"*", "**"}:
            yield f"requires the new parameter {name}"


def broken_names(release, objects):
    released = read_json(release / "interface.json")
    today = interface.describe_objects(objects)
    for name in interface.public_names():
        today |= interface.describe_name(name)
    for name, was in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        now = today[name]
        yield from (
            f"{name} has another {key}" for key in ("id", "type") if key in was and was[key] != now.get(key)
        )
        yield from (
            f"{name} is no {base}" for base in was.get("bases", ()) if base not in now.get("bases", ())
        )
        if "parameters" in was and "parameters" not in now:
            yield f"{name} cannot be called"
        elif "parameters" in was:
            yield from (f"{name} {why}" for why in broken_parameters(was["parameters"], now["parameters"]))


def still_accepts(key, was, now):
    """Whether a setting of an option, such as its default or its choices, still suits every old call."""
    if key == "required":
        return was or not now
    if key == "multiple":
        # An option that may now be repeated still takes one value.
        return now or not was
    if key in {"choices", "min", "max"} and None in (was, now):
        return now is None
    if key == "choices":
        return set(was) <= set(now)
    if key == "min":
        return now <= was
    if key == "max":
        return now >= was
    return now == was


def broken_commands(release):
    released, today = read_json(release / "commands.json"), interface.describe_commands()
    for name, settings in released.items():
        if name not in today:
            yield f"{name} is gone"
            continue
        for key, was in settings.items():
            if not still_accepts(key, was, today[name][key]):
                yield f"{name} has changed its {key}"
    for name in today.keys() - released.keys():
        if today[name].get("required") and " ".join(name.split()[:2]) in released:
            yield f"{name} is new and required"


@pytest.fixture(scope="module")
def objects():
    return interface.returned_objects()


def test_public_names_keep_their_members_and_parameters(release, objects):
    assert list(broken_names(release, objects)) == []


def test_commands_and_the_plugin_keep_their_options(release):
    assert list(broken_commands(release)) == []


def test_every_claim_lemma_and_fact_keeps_its_id(release):
    names = read_json(release / "names.json")
    assert set(names["claims"]) <= set(CliRunner().invoke(cli.commands, ["list"]).output.split())
    # `show` checks what it shows, so it is given only one lemma and one fact. The rest are looked up.
    for id in (names["lemmas"][0], names["facts"][0]):
        assert CliRunner().invoke(cli.commands, ["show", id]).exit_code == 0
    modules = pkgutil.walk_packages(theorems.__path__, "farcheck.theorems.")
    values = [value for module in modules for value in vars(import_module(module.name)).values()]
    ids = {value.id for value in values if isinstance(value, language.Claim)}
    assert {*names["lemmas"], *names["facts"]} <= ids


def test_every_planted_fault_can_be_loaded_by_name(release):
    for name in read_json(release / "names.json")["faults"]:
        assert callable(load_implementation(f"farcheck.checks.faults:{name}").Laplace), name


def test_the_entry_points_are_declared_and_can_be_imported(release):
    names = read_json(release / "names.json")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert names["scripts"].keys() <= project["scripts"].keys()
    # `-p no:farcheck` spells the plugin's name, and `-p farcheck.pytest_plugin` its module.
    assert names["pytest11"].keys() <= project["entry-points"]["pytest11"].keys()
    for script in names["scripts"].values():
        assert callable(pkgutil.resolve_name(script))
    for plugin in names["pytest11"].values():
        assert callable(pkgutil.resolve_name(plugin).pytest_collect_file)


def test_the_adapter_for_laplace_torch_keeps_its_address(monkeypatch):
    for module in ("laplace", "laplace.curvature"):
        monkeypatch.setitem(sys.modules, module, mock.Mock())
    # An import would leave this copy, which is bound to the mocks, in sys.modules for other tests.
    adapter = runpy.run_path(find_spec("farcheck.adapters.laplace_torch").origin)["adapter"]
    protocol = ["model", "subset_of_weights", "hessian_structure", "curvature", "prior_precision"]
    released = [[name, "either"] for name in protocol]
    assert list(broken_parameters(released, interface.parameters(adapter.Laplace))) == []


def test_the_old_address_of_input_error_gives_the_same_class():
    assert pkgutil.resolve_name("farcheck.errors:InputError") is fc.InputError


# The remaining tests break today's interface on purpose, to show that the tests above would notice.


@pytest.mark.parametrize(
    ("sabotage", "problem"),
    [
        (
            lambda patch: patch.delattr(fc.Laplace, "from_covariance"),
            "farcheck:Laplace.from_covariance is gone",
        ),
        (
            lambda patch: patch.setattr(language, "__all__", sorted({*language.__all__} - {"dot"})),
            "farcheck.theorems.language:dot is gone",
        ),
        (
            lambda patch: patch.setattr(language, "dot", lambda first, right: None),
            "farcheck.theorems.language:dot has lost the parameter left",
        ),
        (
            lambda patch: patch.setitem(fc.prove.__kwdefaults__, "timeout", 30),
            "farcheck:prove has changed the default of timeout",
        ),
        (lambda patch: patch.setattr(metrics, "auroc", None), "farcheck.metrics:auroc cannot be called"),
        (lambda patch: patch.delattr(type(fc.prove("1 > 0")), "advice"), "prove().advice is gone"),
    ],
    ids=["method", "name", "argument", "default", "function", "property"],
)
def test_a_broken_name_is_noticed(release, objects, monkeypatch, sabotage, problem):
    sabotage(monkeypatch)
    assert problem in list(broken_names(release, objects))


@pytest.mark.parametrize(
    ("changed", "compatible"),
    [
        (lambda a, b=1, new=0, *, c=2, other=0: None, True),
        (lambda a=0, b=1, c=2: None, True),
        (lambda a, new=0, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, /, b=1, *, c=2: None, False),
        (lambda a, b, *, c=2: None, False),
        (lambda a, b=1, *, c=2, new: None, False),
    ],
    ids=[
        "new optional",
        "more lenient",
        "moved",
        "keyword only",
        "positional only",
        "required",
        "new required",
    ],
)
def test_only_a_change_that_could_break_a_call_counts(changed, compatible):
    released = interface.parameters(lambda a, b=1, *, c=2: None)
    assert (list(broken_parameters(released, interface.parameters(changed))) == []) == compatible


def test_a_broken_option_is_noticed(release, monkeypatch):
    verify, reproduce = (cli.commands.commands[name] for name in ("verify", "reproduce"))
    monkeypatch.setattr(verify, "params", [each for each in verify.params if each.name != "seed"])
    monkeypatch.setattr(next(each for each in verify.params if each.name == "examples"), "default", 7)
    monkeypatch.setattr(reproduce.params[0].type, "choices", ["moons"])
    monkeypatch.delitem(cli.commands.commands, "show")
    monkeypatch.setattr(pytest_plugin, "pytest_addoption", lambda parser: None)
    assert set(broken_commands(release)) >= {
        "farcheck verify --seed is gone",
        "farcheck verify --examples has changed its default",
        "farcheck reproduce argument 1 has changed its choices",
        "farcheck show is gone",
        "pytest --farcheck-seed is gone",
    }
