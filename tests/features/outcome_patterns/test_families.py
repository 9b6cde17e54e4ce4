"""Outcome patterns open on one pattern per family."""

from itertools import combinations

import numpy as np

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.terminal import blocks_text
from icu_patterns.features.chapters import Request
from icu_patterns.features.outcome_patterns.analysis.confirmed import confirmed_patterns
from icu_patterns.features.outcome_patterns.analysis.families import parts_of
from icu_patterns.features.outcome_patterns.report import CHAPTERS
from icu_patterns.study.cache import StudyData
from icu_patterns.study.settings import Settings
from mining.recent.patterns import Step, matches, relations
from mining.recent.score import bayesian_score
from tests.twins import findings as twin

STUDY = StudyData(demo_cohort())
SETTINGS = Settings(scope={"variables": ("urine_output", "ph", "base_excess", "fluid_balance")})


def test_a_part_keeps_the_relations_of_its_states():
    for overlaps in np.ndindex(4, 3, 2, 1):
        pattern = tuple(Step(*own) for own in enumerate(overlaps))
        parts, whole = parts_of(pattern), relations(pattern)
        kept = [tuple(step.state for step in part) for part in parts]
        assert kept == [own for size in (1, 2, 3) for own in combinations(range(4), size)]
        for states, part in zip(kept, parts, strict=True):
            assert all(
                whole[states[a], states[b]] == how for (a, b), how in relations(part).items()
            )


def test_families_follow_their_definition():
    result = confirmed_patterns(STUDY, SETTINGS)
    found, families = result.found, result.families
    for label in (0, 1):
        own = np.flatnonzero((result.statuses == 0) & (result.labels == label))
        inside, sets, may_lead, seen = found.outcomes.codes == label, [], [], set()
        for index in own.tolist():
            pattern, shown = found.findings[index].pattern, result.matches(index).groups.shown
            rivals = [
                matches(found.records, [part], gap)[0] & ~shown
                for part in parts_of(pattern)
                for gap in (found.rules.gap, 1000)
            ]
            scores = [
                bayesian_score(
                    *((who & side).sum() for who in (shown, rest) for side in (inside, ~inside))
                )
                for rest in rivals
            ]
            beats = min(scores, default=1) >= 0.95
            assert families.beats_parts[index] == beats
            states = frozenset(result.states[step.state] for step in pattern)
            filler = label == 1 and any(state.level == 0 for state in states)
            may_lead.append(beats and not filler and states not in seen)
            seen |= {states} if beats else set()
            sets.append(set(np.flatnonzero(shown)))
        expected = [own[at] if at >= 0 else -1 for at in twin.fold(sets, may_lead)]
        assert families.leader[own].tolist() == expected
        assert 0 < families.leads[own].sum() < families.beats_parts[own].sum() < len(own)


def test_the_report_opens_on_harmful_leaders_and_its_table_keeps_all():
    result, request = confirmed_patterns(STUDY, SETTINGS), Request(STUDY, SETTINGS)
    leaders = result.leaders(result.ordered())
    assert result.labels[leaders].tolist() == sorted(result.labels[leaders], reverse=True)
    finding, blocks = CHAPTERS[0].describe(request)
    (cards,) = (block for block in blocks if block.kind == "cards")
    for index, row in zip(leaders.tolist(), cards.rows(), strict=False):
        similar = (result.families.leader == index).sum() - 1
        assert row["Pattern"] == result.sentence(index) + f" … and {similar} similar" * bool(
            similar
        )
    assert "lead a family" in blocks_text(blocks, "")
    # Age and the Baux score explain these leaders, so the headline gives plain rates.
    assert not (result.adjusted(leaders).low > 1).any() and finding.endswith(
        f"is {cards.rows()[0]['With']}, against {cards.rows()[0]['Without']}."
    )
    plain = CHAPTERS[0].describe(Request(STUDY, SETTINGS.changed("adjustment", traits=[])))
    assert "leading up to the end of day 5, goes with" in plain.finding
    (records,) = CHAPTERS[0].tables.values()
    assert len(records(request)) == (result.statuses == 0).sum() > 3 * len(leaders)
