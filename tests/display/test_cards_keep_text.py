"""Pages draw cards as they are, so no name from a file may reach one as markup."""

from dataclasses import replace

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.display.pattern_cards import card
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.fuzzy.presentation.text import rule_card
from icu_patterns.features.key_findings.analysis.search import key_findings
from icu_patterns.features.outcome_patterns.analysis.confirmed import confirmed_patterns
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.work.state import OPENING

MARK = '"><img src=x>'


def marked_study():
    cohort = demo_cohort()
    names = ("label", "unit", "system", "group")
    series = {
        name: replace(
            own,
            variable=replace(own.variable, **{n: getattr(own.variable, n) + MARK for n in names}),
        )
        for name, own in cohort.series.items()
    }
    return StudyData(
        replace(
            cohort,
            series=series,
            outcomes=tuple(
                replace(own, classes=(f"a{MARK}", f"b{MARK}")) for own in cohort.outcomes
            ),
            traits={name: replace(own, label=MARK) for name, own in cohort.traits.items()},
            phases=tuple(replace(own, name=own.name + MARK) for own in cohort.phases),
            phase_cuts={(name, at + MARK): own for (name, at), own in cohort.phase_cuts.items()},
        )
    )


def test_every_kind_of_card_escapes_every_name():
    study, settings = marked_study(), OPENING.changed("prediction", max_states=2, trends=True)
    kinds = ("timed", "order", "anchored")
    sets = [mined(study, settings.changed("search", kind=kind)).patterns for kind in kinds]
    levels = fuzzy_result(study, settings).levels
    sets += [own.maximal for own in levels]
    sets += [confirmed_patterns(study, settings), key_findings(study, settings)]
    cards = [[card(own, index) for index in range(min(len(own), 30))] for own in sets]
    cards += [
        [rule_card(own, rule) for rule in own.level.rules.listed(slice(10))] for own in levels
    ]
    for html in map("".join, cards):
        assert "&lt;img" in html and "<img" not in html
