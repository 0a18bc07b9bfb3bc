"""Find a model's weights in a checkpoint, however the training script wrapped them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from torch import Tensor, nn

from farcheck.readers.torch_files import read_torch_file
from farcheck.support.errors import InputError
from farcheck.support.text import quoted

MAX_NESTING = 4

# DataParallel and torch.compile put these parts into the names of the weights.
_WRAPPERS = {"module", "_orig_mod"}
_USUAL_PLACES = {"state_dict", "model_state_dict", "model_state", "model", "net", "network", "weights"}
_REMEDY = "save the weights alone, with torch.save(model.state_dict(), PATH)"


def load_weights(model: nn.Module, path: Path) -> list[str]:
    """Load the checkpoint into `model`, and return notes for the user. One that does not fit is refused."""
    saved = dict(_tensors(read_torch_file(path, _REMEDY)))
    if not saved:
        raise InputError(f"{path} holds no named tensors within {MAX_NESTING} levels of nesting; {_REMEDY}")
    own = model.state_dict(keep_vars=True)
    names = {_unwrapped(name): name for name in own}
    place, notes = _best_prefix(saved, names, path)
    found = {name.removeprefix(place): value for name, value in saved.items() if name.startswith(place)}
    state = {names[name]: value for name, value in found.items() if name in names}
    # safetensors stores tied weights once, and older checkpoints have no batch counter.
    filled = {id(own[name]) for name in state}
    missing = [n for n in own if id(own[n]) not in filled and not n.endswith("num_batches_tracked")]
    extra = [name for name in found if name not in names and name.endswith(("weight", "bias"))]
    reshaped = [
        f"{name!r} has shape {tuple(value.shape)} in the file and {tuple(own[name].shape)} in the model"
        for name, value in state.items()
        if not nn.parameter.is_lazy(own[name]) and value.shape != own[name].shape
    ]
    problems = []
    if missing:
        problems.append(f"it lacks {quoted(missing, 4)}")
    if extra:
        problems.append(f"the model has no {quoted(extra, 4)}")
    if reshaped:
        problems.append(reshaped[0])
    if problems:
        raise InputError(f"{path} does not fit the model: {'; '.join(problems)}. Name the model that made it")
    try:
        if broken := [name for name, value in state.items() if value.isnan().any()]:
            raise InputError(
                f"{path} has NaN in {quoted(broken, 4)}; use a checkpoint from before it diverged"
            )
        model.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise InputError(f"the tensors in {path} cannot be copied into the model; {_REMEDY}") from error
    return notes


def _tensors(content: object) -> Iterator[tuple[str, Tensor]]:
    """Every tensor under its dotted path, so that a nested dict reads the same as a prefix on names."""
    level: list[tuple[str, object]] = [("", content)]
    seen: set[int] = set()
    for _ in range(MAX_NESTING + 1):
        deeper: list[tuple[str, object]] = []
        for name, value in level:
            if isinstance(value, Tensor):
                if name:
                    yield _unwrapped(name[1:]), value
            elif isinstance(value, Mapping | list | tuple) and id(value) not in seen:
                seen.add(id(value))
                items = value.items() if isinstance(value, Mapping) else enumerate(value)
                deeper += [(f"{name}.{key}", item) for key, item in items if isinstance(key, str | int)]
        level = deeper


def _unwrapped(name: str) -> str:
    return ".".join(part for part in name.split(".") if part not in _WRAPPERS)


def _best_prefix(saved: Mapping[str, Tensor], names: Mapping[str, str], path: Path) -> tuple[str, list[str]]:
    """The prefix under which most of the model's names occur, and a note if there was a choice."""
    hits: dict[str, int] = {}
    for name in saved:
        for start in [0, *(at + 1 for at, character in enumerate(name) if character == ".")]:
            if name[start:] in names:
                hits[name[:start]] = hits.get(name[:start], 0) + 1
    most = max(hits.values(), default=0)
    best = [place for place, count in hits.items() if count == most] or [""]
    if len(best) == 1:
        return best[0], []
    usual = [place for place in best if set(place.split(".")[:-1]) <= _USUAL_PLACES]
    places = quoted(place.rstrip(".") or "the top level" for place in best)
    if len(usual) != 1:
        raise InputError(f"{path} holds several sets of weights that could be meant ({places}); {_REMEDY}")
    chosen = usual[0].rstrip(".") or "the top level"
    return usual[0], [f"{path.name} holds several sets of weights ({places}); {chosen!r} was used."]
