"""Write recorded calls out as a Python program."""

from collections.abc import Iterable

from farcheck.checks.calls.recipes import IMPLEMENTATION, Call, Recipes
from farcheck.checks.protocol import Implementation


def write_script(calls: Iterable[Call], recipes: Recipes, implementation: Implementation) -> str:
    """A program that makes the objects that these calls need, and prints each call's result."""
    assignments: dict[str, str] = {}

    def assign(names: Iterable[str]) -> None:
        for name in names:
            if name == IMPLEMENTATION or name in assignments:
                continue
            recipe = recipes[name]
            assign(recipe.needs)
            if recipe.source != name:
                assignments[name] = f"{name} = {recipe.source}"

    distinct = {call.source: call for call in calls}
    for call in distinct.values():
        assign(call.needs)
    imports = ["import torch", recipes.network_import, implementation.source]
    return "\n".join([*imports, "", *assignments.values(), *(f"print({each})" for each in distinct)]) + "\n"
