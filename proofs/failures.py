"""Why a run has failed, as text: each deepest failing function, with its callers under it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from oilproof import files
from oilproof.proofs.report import PROVED, STATUSES, UNKNOWN, Result, title

_MOST_SIZES = 4


def lines(results: Sequence[Result]) -> Iterator[str]:
    """A terminal shows each of these lines, and obeys none."""
    failed = [result for result in results if result.status != PROVED]
    listed = {result.contract: result for result in reversed(failed)}
    groups: dict[str, list[tuple[Result, Result]]] = defaultdict(list)
    for result in failed:
        root = _root(result, listed)
        # What has no contract, such as a link, shares the lines of what fails for the same reason.
        groups[root.function or root.detail].append((root, result))
    for group in sorted(groups.values(), key=_depth):
        yield from (files.printable(line, 2000) for line in _explained(group))


def _root(result: Result, listed: dict[str, Result]) -> Result:
    """The deepest failure under a result. A lemma that no set lists is made up from its caller."""
    if not result.cause:
        return result
    if cause := listed.get(result.cause):
        return _root(cause, {name: each for name, each in listed.items() if each is not cause})
    return replace(
        result,
        scheme="",
        contract=result.cause,
        cause="",
        status=result.cause_status or UNKNOWN,
        symbols=(),
        detail=result.detail.removeprefix(f"it calls {result.cause}: "),
    )


def _depth(group: list[tuple[Result, Result]]) -> tuple[bool, int, int]:
    """A function that runs through fewer others is deeper."""
    return min((not r.contract, len(r.symbols), STATUSES.index(r.status)) for r, _ in group)


def _heading(root: Result) -> str:
    name = f"{root.scheme} {title(root)}" if root.scheme else f"the lemma {root.contract}"
    return f"{root.status}: {name}"


def _explained(group: list[tuple[Result, Result]]) -> Iterator[str]:
    roots = sorted((r for r, _ in group), key=lambda r: (STATUSES.index(r.status), not r.scheme))
    head = roots[0]
    # A function may fail at other sizes by itself, or because it calls itself.
    sizes = {r.contract or _heading(r): r for r in (*roots, *(r for _, r in group))}
    del sizes[head.contract or _heading(head)]
    others = [r for r in sizes.values() if r.function == head.function]
    yield _heading(head)
    yield from (f"  {line}" for line in head.detail.split("\n"))
    shown = others[:_MOST_SIZES] if head.contract else others
    yield from (f"  also {_heading(other)}" for other in shown)
    if len(others) > len(shown):
        yield f"  also at {len(others) - len(shown)} more sizes"
    callers: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for _, result in group:
        if result.function != head.function:
            callers[result.backend, result.kernel].append(result)
    if callers:
        yield "  so these are not proved:"
    for (backend, kernel), own in callers.items():
        first, *more = dict.fromkeys(result.scheme for result in own)
        sets = f"{len(more) + 1} sets" if more else first
        yield f"    {backend} {kernel} of {sets}" + f" ({len(own)} proofs)" * (len(own) > 1)
