"""Reduce a JSON document to its keys and the types of their values, and compare two such reductions."""

# The keys of these objects are data, such as a variable's name or a kind of example that was drawn.
KEYED_BY_DATA = {"counterexample", "example", "hard_cases", "structures", "unconfirmed", "values"}
ABSENT = object()
TYPE_NAMES = {
    object: "absent",
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "float",
    str: "string",
    list: "list",
    dict: "object",
}


def key_types(*values, path=""):
    """The types found at each path, such as `/claims/*/id`. A star stands for all items."""
    if not values:
        return {}
    found = {path: sorted({TYPE_NAMES[type(value)] for value in values})}
    items = [item for value in values if isinstance(value, list) for item in value]
    objects = [value for value in values if isinstance(value, dict)]
    keys = dict.fromkeys(key for each in objects for key in each)
    name = path.rpartition("/")[2]
    if name in KEYED_BY_DATA or name == "numbers":
        items += [item for each in objects for item in each.values()]
    if name == "numbers":
        # An experiment's table: its rows are listed by name, and their columns once for all rows.
        found |= {f"{path}/{row}": ["object"] for row in keys}
    elif name not in KEYED_BY_DATA:
        for key in keys:
            found |= key_types(*(each.get(key, ABSENT) for each in objects), path=f"{path}/{key}")
    return found | key_types(*items, path=f"{path}/*")


def broken_keys(released, today):
    """The paths that today's document has lost, or at which it has a type that a reader would not expect."""
    problems = []
    for path, types in released.items():
        if path not in today:
            # A list may be empty today that was not at the release.
            if not path.endswith("/*"):
                problems.append(f"{path} is gone")
            continue
        expected = {*types, "integer"} if "float" in types else set(types)
        # Where the release only ever wrote null, the type of a real value is not on record.
        if types != ["null"] and not expected.issuperset(today[path]):
            problems.append(f"{path} was {types}, and is {today[path]}")
    return problems
