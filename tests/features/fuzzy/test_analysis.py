import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from icu_patterns.cohort.catalogue import CLINICAL_ORDER, ENTRIES
from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.cohort.model import Variable
from icu_patterns.errors import InputError
from icu_patterns.features.fuzzy.analysis.link_file import read_links
from icu_patterns.features.fuzzy.analysis.memberships import numeric_concepts
from icu_patterns.features.fuzzy.analysis.outline import outline_of
from icu_patterns.features.fuzzy.analysis.results import crisp_evidence, fuzzy_result
from icu_patterns.features.fuzzy.presentation.figures import hierarchy_picture, membership_curves
from icu_patterns.features.fuzzy.presentation.text import (
    degree_rows,
    filter_notices,
    rule_card,
    rule_sentence,
)
from icu_patterns.features.fuzzy.settings import Link, Top
from icu_patterns.features.settings_file import read_settings, write_settings
from icu_patterns.readers.formats.sources import Source
from icu_patterns.readers.loading import load
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import Disclosure
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.settings import Settings
from tests.shared_data import shared

DEFAULTS = Settings()


@pytest.fixture(scope="module")
def demo():
    return StudyData(demo_cohort())


def with_variables(study, *variables, values=None):
    """The demo, with its pH readings under other names too."""
    ph = study.cohort.series["ph"]
    ph = ph if values is None else replace(ph, value=values(ph.value))
    added = {variable.name: replace(ph, variable=variable) for variable in variables}
    return StudyData(replace(study.cohort, series=study.cohort.series | added))


def links(study, text):
    return read_links(Source.from_bytes("tree.csv", text.encode()), study.cohort)


def curves(study, settings, name, phase=""):
    graded = fuzzy_result(study, settings).graded
    one = numeric_concepts(study, graded, settings.banding)[name]
    return membership_curves(one, graded.concepts[name].partition, phase)


def worded(findings):
    base, states = findings.base, findings.states
    return {
        frozenset((at, states[item].text) for at, item in base[row]): findings.patients[row]
        for row in range(len(base))
    }


def test_the_demo_sums_its_fluids_unless_variables_are_chosen(demo):
    graded = fuzzy_result(demo, DEFAULTS).graded
    parts = graded.outline.hierarchy.children("fluid intake")
    assert parts == ["crystalloid", "colloid", "blood"]
    chosen = DEFAULTS.changed("scope", variables=("fluid_intake",))
    whole = fuzzy_result(demo, chosen).graded.concepts["fluid_intake"]
    np.testing.assert_allclose(graded.concepts["fluid intake"].values, whole.values, atol=0.01)


def test_an_ordinary_intake_does_not_make_its_organ_system_deranged(demo):
    summed, whole = (
        fuzzy_result(demo, DEFAULTS.changed("fuzzy", split_sums=split)).graded.concepts
        for split in (True, False)
    )
    assert summed["fluid intake"].labels == ("low", "normal", "high", "very high")
    high = curves(demo, DEFAULTS, "fluid intake", "resuscitation").data[3]
    assert high.x[np.argmax(high.y >= 50)] == pytest.approx(6, abs=0.1)
    system = "renal and fluids"
    np.testing.assert_allclose(summed[system].grades / 100, whole[system].grades / 100, atol=0.02)


def test_a_sum_that_is_no_variable_of_the_cohort_has_triangles(demo):
    own = links(demo, "child,parent,sum\ncolloid,given,yes\ncrystalloid,given,yes\n")
    graded = fuzzy_result(demo, DEFAULTS.changed("fuzzy", hierarchy=own)).graded
    assert graded.concepts["given"].labels == ("small", "middle", "large")


def test_a_child_without_a_say_does_not_make_its_parent_measured(demo):
    study = with_variables(demo, ENTRIES["lactate"].variable, values=np.ones_like)
    own = links(study, "child,parent\nlactate,shock\nurine,shock\n")
    result = fuzzy_result(study, DEFAULTS.changed("fuzzy", hierarchy=own))
    assert [state.sources for state in result.levels[0].states] == [("urine_output",)]
    assert filter_notices(result) == []


def test_a_hierarchy_in_a_workbook(demo):
    def loaded(*rows):
        data = io.BytesIO()
        with xlsxwriter.Workbook(data) as book:
            book.add_worksheet("Notes").write(0, 0, "Our tree is on the next sheet")
            sheet = book.add_worksheet("Tree")
            for number, row in enumerate([("Child", "Parent", "Sum"), *rows], 2):
                sheet.write_row(number, 1, row)
        return read_links(Source.from_bytes("tree.xlsx", data.getvalue()), demo.cohort)

    assert loaded(("pH", "gas"), ("colloid", 1, True)) == (
        Link(child="pH", parent="gas"),
        Link(child="colloid", parent="1", summed=True),
    )
    with pytest.raises(InputError, match=r"tree.xlsx, row 5 .* another parent"):
        loaded(("pH", "a"), ("pH", "b"))
    with pytest.raises(InputError, match="damaged"):
        read_links(Source.from_bytes("tree.xlsx", b"child,parent"), demo.cohort)


@pytest.mark.parametrize("cohort", ["demo", "set A"])
@pytest.mark.slow
def test_defaults_give_patterns_and_new_rules_at_all_three_levels(demo, cohort):
    study = demo
    if cohort == "set A":
        study = StudyData(load([Source.from_path(shared("physionet2012/set-a.tar.gz"))]))
    levels = fuzzy_result(study, DEFAULTS).levels
    assert [own.name for own in levels] == ["organ systems", "groups", "variables"]
    for own in levels:
        assert len(own.maximal) >= 5
        assert [rule.repeats for rule in own.level.rules.listed(slice(5))] == [False] * 5


def test_the_top_rule_of_the_demo_is_the_planted_burn_shock(demo):
    variables = fuzzy_result(demo, DEFAULTS).levels[2]
    rules = variables.level.rules.listed(slice(5))
    shown = [re.sub(r" \(.*?\)", "", rule_sentence(variables, rule)) for rule in rules]
    assert shown[0] == (
        "If urine low and fluid balance high ⇒ later pH low and base excess very low"
    )
    assert "If urine low and base excess low ⇒ later pH low and bicarbonate low" in shown
    assert rules[-1].lift > 3


@pytest.mark.parametrize("method", ["clinical", "mean-sd", "entropy"])
def test_at_fuzziness_0_the_variable_level_is_the_crisp_base(demo, method):
    settings = DEFAULTS.changed("banding", method=method)
    settings = settings.changed("search", kind="order", support=0.4)
    settings = settings.changed(
        "fuzzy",
        split_sums=False,
        filtered=False,
        max_length=0,
        abnormal_only=False,
        fuzzy_supports=(0.9, 0.9, 0.4),
    )
    sharp = fuzzy_result(demo, settings.changed("fuzzy", fuzziness=0)).levels[2]
    assert worded(sharp.maximal) == worded(mined(demo, settings).patterns)
    assert len(sharp.maximal.base) > 20
    assert crisp_evidence(demo, settings)[2] == sharp.evidence


def test_every_catalogue_variable_has_its_place(demo):
    study = with_variables(demo, *(ENTRIES[name].variable for name in CLINICAL_ORDER))
    outline = outline_of(study, DEFAULTS.changed("scope", variables=CLINICAL_ORDER))
    for name in CLINICAL_ORDER:
        variable = ENTRIES[name].variable
        path = [outline.labels[concept] for concept in outline.hierarchy.path(name)]
        assert path == [variable.system, variable.group, variable.label]


def test_an_unknown_variable_is_mined_and_its_name_stays_text(demo):
    study = with_variables(demo, Variable("<i>x</i>", "<i>x</i>"), Variable("acidity", "acidity"))
    settings = DEFAULTS.changed("scope", variables=("ph", "<i>x</i>", "acidity"))
    result = fuzzy_result(study, settings)
    for level in result.levels:
        assert {"<i>x</i>", "acidity"} <= {level.states[i].variable for i in level.large.base.items}
    cards = "".join(rule_card(level, rule) for rule in level.level.rules.listed())
    figures = hierarchy_picture(result), curves(study, settings, "<i>x</i>")
    for shown in cards, *(str(figure.to_dict()) for figure in figures):
        assert "&lt;i&gt;x" in shown
        assert "<i>" not in shown


def test_a_constant_variable_joins_no_pattern(demo):
    study = with_variables(demo, ENTRIES["lactate"].variable, values=np.ones_like)
    settings = DEFAULTS.changed("scope", variables=("ph", "lactate"))
    result = fuzzy_result(study, settings.changed("fuzzy", abnormal_only=False, filtered=False))
    for level in result.levels:
        assert {level.states[item].sources for item in level.large.base.items} == {("ph",)}


def test_the_picture_and_the_notices_show_what_the_filter_dropped(demo):
    result = fuzzy_result(demo, DEFAULTS.changed("fuzzy", supports=(0.2, 0.8, 0.05)))
    boxes = {
        trace.name: [text.split(":")[0] for text in trace.text]
        for trace in hierarchy_picture(result).data
    }
    assert boxes["✗ dropped: too rare"] == ["✗ fluid intake (sum)", "✗ acidity"]
    orphans = ["– crystalloid", "– colloid", "– blood products", "– pH"]
    assert boxes["– dropped with its parent"] == orphans
    (notice,) = filter_notices(result)
    assert notice.startswith("Abnormal in under 80%")
    assert notice.endswith(": fluid intake and acidity.")


def test_the_curves_move_with_the_fuzziness_and_the_histogram_does_not(demo):
    def traces(fuzziness):
        bars, *lines = curves(demo, DEFAULTS.changed("fuzzy", fuzziness=fuzziness), "ph").data
        return list(bars.customdata), sum(((c.y > 0) & (c.y < 100)).sum() for c in lines)

    bars, sloping = zip(*map(traces, (0, 0.5, 1)), strict=True)
    assert bars[0] == bars[1] == bars[2]
    assert 0 == sloping[0] < sloping[1] < sloping[2]


@pytest.mark.parametrize(("phase", "cut"), [("resuscitation", 1), ("stabilisation", 2.4)])
def test_the_curves_cross_at_the_cuts_of_the_chosen_phase(demo, phase, cut):
    high = next(c for c in curves(demo, DEFAULTS, "urine_output", phase).data if c.name == "high")
    assert high.x[np.argmax(high.y >= 50)] == pytest.approx(cut, abs=0.03)


def test_the_degrees_share_out_the_patients_of_a_pattern(demo):
    level = fuzzy_result(demo, DEFAULTS).levels[2]
    for row in range(0, len(level.large.base), 50):
        groups = degree_rows(level, level.large.base[row])
        assert sum(group["Patients"] for group in groups) == level.large.patients[row]


def test_the_degrees_leave_as_a_file_only_without_small_groups(demo):
    level, seen = fuzzy_result(demo, DEFAULTS).levels[-1], set()
    outcomes = level.graded.context.outcomes
    sides = True, outcomes.had_event, outcomes.counted & ~outcomes.had_event
    for pattern in level.large.base:
        groups = np.digitize(level.level.database.memberships(pattern), [1, 50, 100])
        counts = {((groups == own) & side).sum() for own in range(4) for side in sides}
        seen.add(is_small := bool(counts & {1, 2, 3, 4}))
        if is_small:
            with pytest.raises(InputError, match="fewer than 5"):
                degree_rows(level, pattern, Disclosure(5))
        else:
            assert degree_rows(level, pattern, Disclosure(5)) == degree_rows(level, pattern)
    assert seen == {True, False}


def test_a_top_applies_only_in_its_own_unit(demo):
    def top_with(**top):
        settings = DEFAULTS.changed("fuzzy", partition="triangles", tops=(Top(value=3, **top),))
        return fuzzy_result(demo, settings).graded.tops["urine_output"]

    assert top_with(concept="diuresis") == top_with(concept="urine_output", unit="mL/kg/h") == 3
    assert top_with(concept="urine_output", unit="mL/h") != 3


def test_an_own_hierarchy_may_be_uneven_and_chooses_the_variables(demo):
    own = links(
        demo,
        "child,parent,sum\ncolloid,given,yes\ncrystalloid,given,yes\ngiven,water\nwater,all\n"
        "pH,all\nHCO3,\nlactate,all\n",
    )
    result = fuzzy_result(demo, DEFAULTS.changed("fuzzy", hierarchy=own))
    assert [sorted(level.level.mined) for level in result.levels] == [
        ["all", "bicarbonate"],
        ["bicarbonate", "ph", "water"],
        ["bicarbonate", "given", "ph"],
        ["bicarbonate", "colloid", "crystalloid", "ph"],
    ]
    assert result.graded.outline.notices == (
        "Not in the hierarchy, so not mined: base excess, blood products, fluid balance and urine.",
        "Not in the data, so left out of the hierarchy: lactate.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffChild;Parent\r\npH;gas\r\nHCO3;gas\r\n",
        "Our tree\n\nparent\tchild\ngas\tpH\n\n gas \tHCO3",
        '"child", "parent", "note"\n"pH", "gas", "a, b"\nHCO3, gas\n,,\n',
    ],
)
def test_a_hierarchy_as_people_save_it(demo, text):
    assert links(demo, text) == (Link(child="pH", parent="gas"), Link(child="HCO3", parent="gas"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("pH,a\na,b\n\nb,A", r"row 5 \(child “b”, parent “A”\): this makes a cycle"),
        ("a,a", "row 2 .* cycle"),
        ("pH,a\nArterial pH,b", "row 3 .* row 2 gives this child another parent"),
        ("pH,a\nbicarbonte,a", "row 3 .* neither a variable nor a parent.* mean bicarbonate"),
        (",a", "row 2 .* no name"),
        ("urine,a,yes\nHCO3,a,yes", r"row 3 .* add bicarbonate \(mmol/L\) to urine \(mL/kg/h\)"),
        ("urine,a,yes\nb,a,yes\npH,b,yes", r"row 4 .* a would add pH \(no unit\) to urine"),
        ("urine,a,yes\ncolloid,a", "row 3 .* Mark all its rows, or none"),
        ("b,a,yes\npH,b", "row 2 .* only numeric variables and other sums"),
        ("pH,a,perhaps", "row 2: write yes or no"),
        ("pH,0\n" + "\n".join(f"{n},{n + 1}" for n in range(20)), "row 2 .* limit of 12 levels"),
        ("", "no rows under the headings"),
    ],
)
def test_a_bad_hierarchy_gets_a_message_that_names_the_row(demo, rows, message):
    with pytest.raises(InputError, match=f"^tree.csv.* {message}"):
        links(demo, f"child,parent,sum\n{rows}\n")


def test_a_search_that_is_too_large_says_which_threshold_fits(demo):
    settings = DEFAULTS.changed("fuzzy", max_patterns=1000)
    with pytest.raises(InputError, match=r"level 3 \(variables\), .* fuzzy support of 10% fits"):
        fuzzy_result(demo, settings)
    fitting = fuzzy_result(demo, settings.changed("fuzzy", fuzzy_supports=(0.2, 0.1, 0.1)))
    assert 0 < len(fitting.levels[2].large.base) <= 1000


def command(*arguments):
    program = Path(sys.executable).with_name("icu-patterns")
    return subprocess.run([program, "fuzzy", "demo", *arguments], capture_output=True, text=True)


@pytest.mark.slow
def test_the_command_gives_the_numbers_of_saved_settings(demo, tmp_path):
    own = links(demo, "child,parent\npH,gas\nHCO3,gas\nurine,kidney\n")
    settings = DEFAULTS.changed("fuzzy", hierarchy=own, max_length=0, confidences=(0.5, 0))
    saved = tmp_path / "settings.toml"
    saved.write_text(write_settings(settings, demo.cohort))
    assert read_settings(saved.read_bytes(), saved.name).settings == settings
    printed = json.loads(command("--settings", saved, "--format", "json", "--limit", "2").stdout)
    for level, top in zip(printed["levels"], fuzzy_result(demo, settings).levels, strict=True):
        mined_level, rules = top.level, top.level.rules.listed(slice(2))
        assert (level["large"], level["maximal"]) == (
            len(mined_level.large),
            len(mined_level.maximal),
        )
        assert level["Q"] == top.evidence.Q
        assert [rule["lift"] for rule in level["rules"]] == [rule.lift for rule in rules]
        assert level["patterns"][0]["fuzzy_support"] == mined_level.maximal.weights.max() / 36300
        assert set(level["rules"][0]["consequent"][0]) == {"position", "variable", "state"}


@pytest.mark.slow
def test_the_command_takes_thresholds_per_level():
    options = "--fuzzy-support", "50%,0.3", "--confidence", "0.8", "--epsilon", "0"
    rows = list(csv.DictReader(io.StringIO(command(*options, "--format", "csv").stdout)))
    for level, least in ("1", 0.5), ("2", 0.3), ("3", 0.3):
        lowest = min(float(row["fuzzy_support"]) for row in rows if row["level"] == level)
        assert least <= lowest < least + 0.05
    assert min(float(row["confidence"]) for row in rows if row["kind"] == "rule") >= 0.8


@pytest.mark.slow
def test_the_command_refuses_a_bad_hierarchy(tmp_path):
    (tmp_path / "tree.csv").write_text("child,parent\npH,a\npH,b\n")
    refused = command("--hierarchy", tmp_path / "tree.csv")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Error: tree.csv, row 3" in refused.stderr


@pytest.mark.parametrize("limit", ["_MIN_EFFORT", "_SCRATCH_BYTES"])
def test_a_search_that_needs_too_much_time_or_memory_is_refused(demo, monkeypatch, limit):
    monkeypatch.setattr("mining.tree._EFFORT_PER_PATTERN", 0)
    monkeypatch.setattr(f"mining.tree.{limit}", 12_000)
    with pytest.raises(InputError, match=r"too much time or memory.* fuzzy support of .* fits"):
        fuzzy_result(StudyData(demo.cohort), DEFAULTS)
