"""The events of a camera or a recording."""

import json
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ._jobs import as_warnings
from ._native import Error, Watching

Area: TypeAlias = Sequence[float]


def texts_of(choices: str | Iterable[str | Area]) -> list[str]:
    """Labels and areas, as the command takes them."""
    listed = [choices] if isinstance(choices, str) else choices
    return [each if isinstance(each, str) else ",".join(map(str, each)) for each in listed]


def events_of(watching: Watching) -> Generator[dict[str, Any], None, None]:
    def step(stop: bool) -> list[str] | None:
        with as_warnings() as messages:
            return watching.step(stop, messages)

    try:
        while (events := step(stop=False)) is not None:
            yield from map(json.loads, events)
    finally:  # The receivers still hear how the visits ended.
        with suppress(Error):
            while step(stop=True) is not None:
                pass
