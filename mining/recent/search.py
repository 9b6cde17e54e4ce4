"""Find the minimal predictive recent temporal patterns (MPRTPs) of every class."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mining.control import current, on_all_threads
from mining.kernels import blocks_for, empty_blocks, pack
from mining.patterns import support_count
from mining.recent._graph import RecentSearchTooLarge, link
from mining.recent._growth import (
    COUNTS,
    FREQUENT,
    GROWS,
    PARENT,
    PREDICTIVE,
    STEP,
    TARGET,
    RecentPlan,
    RecentScratch,
    extend,
)
from mining.recent.chains import Family, follow, root
from mining.recent.intervals import Records
from mining.recent.patterns import Finding, RecentPattern, Step
from mining.recent.rules import Rules
from mining.recent.score import TIE, log_factorials

MAX_FINDINGS = 200_000
SHUFFLING = "Shuffling outcomes"


class Scores(NamedTuple):
    """The findings of one labelling, reduced to what `evaluation.confirmation` needs.

    Attributes
    ----------
    lengths : int[finding]
        The states in each pattern.
    log_odds : float[finding]
        As in `Finding`.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = np.repeat([[1], [0]], 20, axis=0)  # high in 20 patients, normal in 20
    >>> died = np.repeat([1, 0, 1, 0], [16, 4, 4, 16])
    >>> records = abstract([Track.of_slots(lactate)], sizes=[2], count=40, now=0)
    >>> found = mine(records, died, Rules(gap=1)).scores
    >>> found.lengths, found.log_odds.round(1)
    (array([1, 1]), array([6.9, 6.9]))
    """

    lengths: np.ndarray
    log_odds: np.ndarray


@dataclass(frozen=True)
class RecentResult:
    """What `mine` found. Its counts cover the patterns tested, which is all without pruning.

    Attributes
    ----------
    findings : list of Finding
        The strongest first.
    frequent : int
        The patterns that were frequent, counted once for each class.
    spurious : int
        Those that were predictive against all records, but no better than some suffix.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = np.repeat([[1], [0]], 20, axis=0)  # high in 20 patients, normal in 20
    >>> died = np.repeat([1, 0, 1, 0], [16, 4, 4, 16])
    >>> records = abstract([Track.of_slots(lactate)], sizes=[2], count=40, now=0)
    >>> result = mine(records, died, Rules(gap=1))
    >>> len(result.findings), result.frequent, result.spurious
    (2, 4, 0)
    """

    findings: list[Finding]
    frequent: int
    spurious: int

    @property
    def scores(self) -> Scores:
        lengths = np.array([len(finding.pattern) for finding in self.findings], int)
        return Scores(lengths, np.array([finding.log_odds for finding in self.findings]))


def mine(
    records: Records, labels: np.ndarray, rules: Rules, *, keep_all: bool = False
) -> RecentResult:
    """Find the minimal predictive recent temporal patterns of every class.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    labels : int[record]
        Each record's class, numbered from 0.
    rules : Rules
        What counts as a pattern.
    keep_all : bool, default False
        Also list the other frequent patterns, with log-odds of -inf.

    Returns
    -------
    RecentResult

    Raises
    ------
    RecentSearchTooLarge
        If the search would not fit in memory.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = np.repeat([[1], [0]], 20, axis=0)  # high in 20 patients, normal in 20
    >>> died = np.repeat([1, 0, 1, 0], [16, 4, 4, 16])
    >>> records = abstract([Track.of_slots(lactate)], sizes=[2], count=40, now=0)
    >>> findings = mine(records, died, Rules(gap=1)).findings
    >>> [(one.pattern, one.counts[0]) for one in findings if one.label == 1]
    [((Step(state=1, overlaps=0),), (16, 4))]
    """
    search = _RecentSearch(records, labels[None], rules, keep_all)
    findings = []
    for batch in search.run("Searching for outcome patterns"):
        for row, score in zip(batch.rows.tolist(), batch.scores.tolist(), strict=True):
            pattern = (search.steps[row[STEP]], *batch.parents[row[PARENT]])
            counts = tuple(zip(row[-2 : COUNTS - 1 : -2], row[-1:COUNTS:-2], strict=True))
            findings.append(Finding(pattern, row[TARGET], score, counts))
    findings.sort(key=lambda one: (-one.log_odds, len(one.pattern), one.label, one.pattern))
    passed = sum(finding.log_odds > -math.inf for finding in findings)
    tally = search.tally.sum(axis=(0, 1))
    return RecentResult(findings, int(tally[FREQUENT]), int(tally[PREDICTIVE]) - passed)


def scores(records: Records, labellings: np.ndarray, rules: Rules) -> list[Scores]:
    """Score what `mine` would find under many labellings, in a single search.

    Parameters
    ----------
    records : Records
        The intervals, as `mining.recent.intervals.abstract` gives them.
    labellings : int[labelling, record]
        Such as shuffles of the outcome.
    rules : Rules
        What counts as a pattern.

    Returns
    -------
    list of Scores
        One per labelling.

    Examples
    --------
    >>> from mining.recent.intervals import Track, abstract
    >>> lactate = np.repeat([[1], [0]], 20, axis=0)  # high in 20 patients, normal in 20
    >>> died = np.repeat([1, 0, 1, 0], [16, 4, 4, 16])
    >>> records = abstract([Track.of_slots(lactate)], sizes=[2], count=40, now=0)
    >>> unrelated = np.arange(40) % 2
    >>> [len(one.lengths) for one in scores(records, np.array([died, unrelated]), Rules(gap=1))]
    [2, 0]
    """
    search = _RecentSearch(records, labellings, rules, keep_all=False)
    batches = search.run(SHUFFLING)
    owners = np.concatenate([batch.rows[:, TARGET] // search.classes for batch in batches])
    lengths = np.concatenate([np.full(len(b.rows), len(b.parents[0]) + 1) for b in batches])
    odds = np.concatenate([batch.scores for batch in batches])
    order = np.lexsort((odds, lengths, owners))
    parts = np.split(order, np.searchsorted(owners[order], np.arange(1, len(labellings))))
    return [Scores(lengths[part], odds[part]) for part in parts]


def _common_states(records: Records, members: np.ndarray, min_counts: np.ndarray) -> np.ndarray:
    """bool[state]: enough records of some class have it, or no frequent pattern could."""
    present = np.zeros((records.states, records.count), bool)
    present[records.state, records.record] = True
    counts = (np.bitwise_count(own & members).sum(axis=(1, 2)) for own in pack(present))
    return np.array([(own >= min_counts).any() for own in counts], bool)


def _sets_of(members: np.ndarray) -> np.ndarray:
    """bool[target, record] as uint64[word, record]."""
    padded = np.pad(members.T, ((0, 0), (0, -len(members) % 64)))
    octets = np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little"))
    return np.ascontiguousarray(octets.view(np.uint64).T)


class _CandidateBatch(NamedTuple):
    """Candidates that extend the patterns `parents`."""

    parents: list[RecentPattern]
    rows: np.ndarray
    scores: np.ndarray


class _Branch(NamedTuple):
    """A member of a family, and the candidates among its extensions that are extended in turn."""

    pattern: RecentPattern
    family: Family
    member: int
    candidates: np.ndarray


class _RecentSearch:
    def __init__(
        self, records: Records, labellings: np.ndarray, rules: Rules, keep_all: bool
    ) -> None:
        if labellings.shape[1] != records.count or labellings.min(initial=0) < 0:
            raise ValueError("labels must give every record a class, numbered from 0")
        self.control, self.count = current(), records.count
        self.classes = int(labellings.max(initial=0)) + 1
        members = np.concatenate(labellings[:, None] == np.arange(self.classes)[:, None])
        self.sizes = members.sum(axis=1)
        needs = {n: support_count(rules.support, n) for n in set(self.sizes.tolist())}
        min_counts = np.array([needs[size] for size in self.sizes])
        threshold = math.log(rules.delta / (1 - rules.delta)) - TIE
        options = rules.max_states, rules.lossless, rules.lossy, keep_all
        self.plan = RecentPlan(
            _sets_of(members), min_counts, log_factorials(self.count), threshold, *options
        )
        wanted = _common_states(records, pack(members), min_counts)
        self.graph = link(records, rules.gap, rules.max_states, wanted)
        self.tally = np.zeros((self.control.threads, len(min_counts) + 8, 2), np.int64)
        self.batches: list[_CandidateBatch] = []
        self.found = [0] * self.control.threads
        self.max_found = MAX_FINDINGS * len(labellings)
        self.steps = {
            overlaps * self.graph.states + number: Step(state, overlaps)
            for overlaps in range(rules.max_states)
            for number, state in enumerate(self.graph.names.tolist())
        }

    def run(self, stage: str) -> list[_CandidateBatch]:
        """Shorter patterns are far quicker to find, and may pass the limit by themselves.

        So they are counted first, for as long as their growth suggests that they will.
        """
        longest, before = self.plan.length, 1
        for length in range(1, longest if longest > 3 else 0):
            self._search(length, stage)
            found = sum(self.found)
            if length > 1 and found * (found / before) ** (longest - 1 - length) <= self.max_found:
                break
            before = max(found, 1)
        self._search(longest, stage)
        return self.batches

    def _search(self, length: int, stage: str) -> None:
        self.plan = self.plan._replace(length=length)
        self.tally[:], self.batches, self.found = 0, [], [0] * self.control.threads
        scratch = [self._scratch(thread) for thread in range(self.control.threads)]
        candidates = np.zeros((len(self.sizes), COUNTS + 2), np.int32)
        candidates[:, TARGET] = np.arange(len(candidates))
        candidates[:, COUNTS], candidates[:, COUNTS + 1] = self.sizes, self.count - self.sizes
        bounds = np.array([0, len(candidates)])
        singles = self._extend([()], root(self.count), candidates, bounds, scratch[0], 0)
        branches = [branch for top in singles for branch in self._open(top, scratch[0], 0)]
        self.control.begin(stage, len(branches))
        waiting = iter(branches)

        def work(thread: int) -> None:
            for branch in waiting:
                self._descend(branch, scratch[thread], thread)
                self.control.advance()

        on_all_threads(self.control, work)

    def _descend(self, branch: _Branch, scratch: RecentScratch, thread: int) -> None:
        for child in self._open(branch, scratch, thread):
            self._descend(child, scratch, thread)

    def _scratch(self, thread: int) -> RecentScratch:
        steps = self.graph.states * self.plan.length
        room = max(2 * steps * len(self.sizes), 1 << 14)
        sets = 64 * len(self.plan.targets), steps
        members, shown = (empty_blocks(blocks_for(self.count), own).ravel() for own in sets)
        places = np.empty(self.count, np.uint32)
        rows = np.empty((room, COUNTS + 2 * self.plan.length + 2), np.int32)
        return RecentScratch(
            places, members, shown, rows, np.empty(room), self.tally[thread], self.control.stop
        )

    def _open(self, branch: _Branch, scratch: RecentScratch, thread: int) -> Iterator[_Branch]:
        codes, firsts = np.unique(branch.candidates[:, STEP], return_index=True)
        family = follow(self.graph, branch.family, branch.member, codes)
        patterns = [(self.steps[code], *branch.pattern) for code in codes.tolist()]
        bounds = np.append(firsts, len(branch.candidates))
        return self._extend(patterns, family, branch.candidates, bounds, scratch, thread)

    def _extend(
        self,
        patterns: list[RecentPattern],
        family: Family,
        candidates: np.ndarray,
        bounds: np.ndarray,
        scratch: RecentScratch,
        thread: int,
    ) -> Iterator[_Branch]:
        """Test all extensions of a family, and yield the branches that are left to search."""
        member = 0
        while member < len(patterns):
            member, used = extend(
                self.graph, family, candidates, bounds, member, self.plan, scratch
            )
            self.control.check()
            rows, odds = scratch.rows[:used, : candidates.shape[1] + 2], scratch.scores[:used]
            kept = (odds > -np.inf) | self.plan.keep_all
            self.batches.append(_CandidateBatch(patterns, rows[kept], odds[kept]))
            self.found[thread] += int(kept.sum())
            if sum(self.found) > self.max_found:
                raise RecentSearchTooLarge
            growing = rows[rows[:, GROWS] > 0]
            if len(growing):
                for part in np.split(growing, np.flatnonzero(np.diff(growing[:, PARENT])) + 1):
                    parent = int(part[0, PARENT])
                    yield _Branch(patterns[parent], family, parent, part)
