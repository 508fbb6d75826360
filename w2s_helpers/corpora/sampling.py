"""The order in which a sample takes shards, and how to find the first of them without reading everything.

A compressed file can only be read from its start. So the parts of a large folder are dealt at random into pools, and a
sample takes the shards of one pool, at random, before it opens the next.
"""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..machine import cache
from ..machine.jobs import progress
from .shard import Passage, Shard, Source, batches, shard_key

PART_BYTES, POOL_BYTES = 2_000_000, 40_000_000  # at least, on disk
_POOL_OVER_PART = 2.5  # so that no file makes up most of a pool, unless it does so of the folder
_MANY_FILES = 10


class Draw(NamedTuple):
    """The first so many shards in the order of a seed."""

    shards: int
    seed: int


def _pools(sizes: Sequence[int], seed: int) -> list[list[int]]:
    least = max(POOL_BYTES, _POOL_OVER_PART * max(sizes))
    pools: list[list[int]] = []
    filled = least
    for part in sorted(range(len(sizes)), key=lambda part: cache.key(seed, part)):
        if filled >= least:
            pools.append([])
            filled = 0
        pools[-1].append(part)
        filled += sizes[part]
    return list(map(sorted, pools))


def shuffled(shards: Sequence[Shard], sizes: Sequence[int], seed: int) -> list[Shard]:
    """`sizes` are those of the source's parts, if it has any."""
    pool_of = {part: number for number, pool in enumerate(_pools(sizes or [0], seed)) for part in pool}
    return sorted(shards, key=lambda shard: (pool_of[shard.part], cache.key(seed, shard.key)))


def all_batches(source: Source) -> Iterator[tuple[int, list[Passage]]]:
    """Each with the number of its part."""
    return _batches_of(source, range(len(source.parts))) if source.parts else ((0, b) for b in batches(source.read()))


def _batches_of(source: Source, parts: Sequence[int]) -> Iterator[tuple[int, list[Passage]]]:
    for part in progress("Reading files", parts) if len(parts) > 1 else parts:
        yield from ((part, batch) for batch in batches(source.parts[part].read()))


def drawn_batches(source: Source, pipeline: str, draw: Draw) -> Iterator[tuple[int, list[Passage]]]:
    """Those whose shards `shuffled` would put first."""
    left = draw.shards
    for pool in _pools([part.size for part in source.parts], draw.seed):
        first = heapq.nsmallest(
            left, _batches_of(source, pool), lambda found: cache.key(draw.seed, shard_key(found[1], pipeline))
        )
        yield from first
        if not (left := left - len(first)):
            return


def few_files(shards: Sequence[Shard], sizes: Sequence[int], seed: int) -> str:
    """The end of a warning, if a sample could take from only a few of a folder's large files."""
    parts = {shard.part for shard in shards}
    opened = sum(len(pool) for pool in _pools(sizes, seed) if parts.intersection(pool))
    if opened >= min(len(sizes), _MANY_FILES):
        return ""
    return "comes from only a few of its large files. If they differ in kind, put them in one zip, which is read whole."


def whole_shards(shards: list[Shard], words: int) -> tuple[list[Shard], int]:
    taken = []
    total = 0
    for shard in shards:
        so_far = total + np.cumsum(shard.sentence_lengths())
        last = min(int(np.searchsorted(so_far, words)), len(so_far) - 1)
        taken.append(shard.first(last + 1))
        total = int(so_far[last])
        if total >= words:
            break
    return taken, total


def equal_shares(shards: list[Shard], words: int) -> tuple[list[Shard], int]:
    """Sentences are taken in the order of how far into its whole shard each one begins."""
    lengths = [shard.sentence_lengths() for shard in shards]
    owners = np.repeat(np.arange(len(shards)), list(map(len, lengths)))
    depths = np.concatenate([shard.bounds()[:-1] / shard.whole().length for shard in shards])
    order = np.argsort(depths, kind="stable")
    so_far = np.cumsum(np.concatenate(lengths)[order])
    last = int(np.searchsorted(so_far, words))
    counts = np.bincount(owners[order[: last + 1]]).tolist()
    return [shard.first(count) for shard, count in zip(shards, counts, strict=False) if count], int(so_far[last])
