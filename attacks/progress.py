"""How a long search tells of its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# progress(title, total) is a context that gives the function to call after each unit of work.
Progress = Callable[[str, int], AbstractContextManager[Callable[..., None]]]


def silent(title: str, total: int) -> AbstractContextManager[Callable[..., None]]:
    return nullcontext(lambda *note: None)
