"""Checking values by dotted path against a pydantic model, with errors that name the key."""

import difflib
import functools
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from ..analysis.dotted import nest
from ..envs.errors import BadInputError

Model = TypeVar("Model", bound=BaseModel)

_MOST_FAULTS_SHOWN = 5


def validate(model: type[Model], values: Mapping[str, Any], prefix: str = "") -> Model:
    given = {path: value for path, value in values.items() if _is_setting(model, path, value, prefix)}
    for path in given:
        if group := next((other for other in given if path.startswith(f"{other}.")), None):
            raise BadInputError(f"{prefix}{group} is given both whole and by its key {path}. Use keys alone.")
    try:
        return model.model_validate(nest(given))
    except ValidationError as error:
        faults = [_describe(fault, prefix) for fault in error.errors()[:_MOST_FAULTS_SHOWN]]
        raise BadInputError("\n".join(faults)) from None


@functools.cache
def types_at(model: type[BaseModel], path: str) -> frozenset[Any]:
    """The types that a path can hold. Empty if there is no such key."""
    found: set[Any] = {model}
    for key in path.split("."):
        found = {option for parent in found for option in _children(parent, key)}
    return frozenset(found)


def unknown_key(key: str, known: Iterable[str], prefix: str = "") -> BadInputError:
    known = list(known)
    same_name = [path for path in known if path.rpartition(".")[2] == key.rpartition(".")[2]]
    if nearest := difflib.get_close_matches(key, known, n=1, cutoff=0.8) or same_name:
        return BadInputError(f"Unknown key {prefix}{key}. Did you mean {prefix}{nearest[0]}?")
    group = key.rpartition(".")[0]
    nearby = [path for path in known if group and path.startswith(f"{group}.")]
    allowed = nearby or dict.fromkeys(path.partition(".")[0] for path in known)
    guess = "".join(f" Did you mean {prefix}{path}?" for path in difflib.get_close_matches(key, known, n=1))
    return BadInputError(f"Unknown key {prefix}{key}.{guess} Allowed: {', '.join(allowed)}.")


def known_paths(model: type[BaseModel]) -> Iterator[str]:
    for name in model.model_fields:
        yield name
        for group in filter(_is_model, types_at(model, name)):
            yield from (f"{name}.{path}" for path in known_paths(group))


def _is_setting(model: type[BaseModel], path: str, value: Any, prefix: str) -> bool:
    """False for a group with nothing in it, as is left when all its keys are commented out."""
    types = types_at(model, path)
    if not types:
        raise unknown_key(path, known_paths(model), prefix)
    if all(_is_model(option) or get_origin(option) is dict for option in types):
        if value is None or value == {}:
            return False
        if not isinstance(value, Mapping | list):
            raise BadInputError(f"{prefix}{path}={reprlib.repr(value)}: should be a group of keys.")
    if isinstance(value, bool) and types <= {int, float, NoneType}:  # pydantic would take it for 0 or 1.
        raise BadInputError(f"{prefix}{path}={value}: should be a number.")
    return True


def _describe(fault: Mapping[str, Any], prefix: str) -> str:
    path = prefix + ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    message += "" if message.endswith((".", "?")) else "."
    if isinstance(fault["input"], Mapping | BaseModel):  # About several keys, which its message names.
        return f"{path.rstrip('.')}: {message}" if path else message
    return f"{path}={reprlib.repr(fault['input'])}: {message}"


def _is_model(annotation: Any) -> bool:
    return (
        get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)
    )


def _children(parent: Any, key: str) -> set[Any]:
    if get_origin(parent) is dict:
        return _options(get_args(parent)[1])
    if _is_model(parent) and key in parent.model_fields:
        return _options(parent.model_fields[key].annotation)
    return set()


def _options(annotation: Any) -> set[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _options(arguments[0])
    if origin is Literal:
        return {type(argument) for argument in arguments}
    if origin in (Union, UnionType):
        return {option for argument in arguments for option in _options(argument)}
    return {annotation}
