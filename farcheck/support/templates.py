"""The one Jinja environment, in which every report's templates are filled."""

from collections.abc import Callable, Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from farcheck.support.text import counted, escape, fenced, listing

_FILTERS = {"text": escape, "listing": listing, "counted": counted, "fenced": fenced}


def render(
    package: str,
    template: str,
    values: Mapping[str, object],
    filters: Mapping[str, Callable[..., str]] | None = None,
) -> str:
    """Fill a template from the `templates` folder of `package`.

    The templates that it includes or imports see `values` too. `filters` adds to the common ones.
    """
    environment = Environment(
        loader=PackageLoader(package),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {**_FILTERS, **(filters or {})}
    environment.globals.update(values)
    return environment.get_template(template).render()
