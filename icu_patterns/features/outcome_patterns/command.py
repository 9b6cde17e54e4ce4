"""`icu-patterns predict`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import read_cohort, reading_options
from icu_patterns.display.sentences import who_counts
from icu_patterns.display.text import rate
from icu_patterns.errors import InputError
from icu_patterns.study.cache import StudyData
from icu_patterns.study.patterns.crisp import band_notices
from icu_patterns.study.units import parse_hours, parse_share

from .analysis.confirmed import ConfirmationStatus, ConfirmedPatterns, confirmed_patterns
from .analysis.spec import gap_hours, prediction_spec
from .analysis.validation import Validation, validation
from .presentation import text as words

_COLUMNS = (
    *("class", "score", "log_odds", "confirmed", "standing", "event"),
    *(f"{n}_{who}" for who in ("with", "without", "with_suffix") for n in ("events", "patients")),
    "pattern",
)


def prediction_options(
    run: Invocation,
    support: Annotated[
        str | None, Option(help="Least share of an outcome group. Default: 10%.")
    ] = None,
    gap: Annotated[
        str | None, Option(help="What counts as recent, such as 8h. Default: two slots.")
    ] = None,
    delta: Annotated[float | None, Option(help="Least Bayesian score. Default: 0.95.")] = None,
    max_states: Annotated[int | None, Option(help="1 to 5. Default: 3.")] = None,
    trends: Annotated[bool | None, Option("--trends", help="Add rising and falling.")] = None,
    raw: Annotated[bool | None, Option("--raw", help="Use readings, not slots.")] = None,
    lossy: Annotated[bool | None, Option("--lossy", help="Prune; may miss patterns.")] = None,
    confirm: Annotated[
        bool | None,
        Option(help="Check against shuffled outcomes. Default: on.", show_default=False),
    ] = None,
    abnormal_only: options.AbnormalOnly = None,
) -> None:
    run.set(
        "prediction",
        support=support and parse_share(support),
        gap_hours=gap and parse_hours(gap),
        delta=delta,
        max_states=max_states,
        trends=trends,
        raw_readings=raw,
        lossy=lossy,
        confirm=confirm,
        abnormal_only=abnormal_only,
    )


@command(
    reading_options,
    options.scope_options,
    options.banding_options,
    options.cuts_options,
    prediction_options,
)
def predict(
    run: Invocation,
    test: Annotated[
        list[str] | None, Option(help="A second cohort to test on. Repeat it for several files.")
    ] = None,
    test_outcomes: Annotated[Path | None, Option(help="The second cohort's outcomes.")] = None,
    limit: output.Limit = None,
    format: output.Format = "table",
) -> None:
    """Minimal predictive recent temporal patterns."""
    if test_outcomes and not test:
        raise InputError("--test-outcomes needs the second cohort's readings too. Add --test DATA.")
    study, settings = run.study, run.settings
    second = StudyData(read_cohort(test, test_outcomes, settings.reading)) if test else None
    for text in second.cohort.notices if second else ():
        output.notice(f"Second cohort. {text}")
    spec = prediction_spec(study, settings)
    used = run.state_scope(spec.scope, judged=True) | {"gap_hours": gap_hours(study, spec)}
    tested = validation(study, spec, second)
    result = confirmed_patterns(study, settings)
    context = result.found.context
    for text in (*band_notices(context), who_counts(context), *tested.notices):
        output.notice(text)
    listed = result.ordered()[: output.limit_for(format, limit)]
    if format == "json":
        _print_json(result, listed, tested, used)
    elif format == "csv":
        for text in _heading(result), words.prediction_finding(tested):
            output.notice(text)
        output.print_csv(words.pattern_records(result, listed), _COLUMNS)
    else:
        _print_tables(result, listed, tested)


def _heading(result: ConfirmedPatterns) -> str:
    parts = (
        words.outcome_finding(result),
        words.chance_note(result),
        words.search_note(result.found),
    )
    return " ".join(filter(None, parts))


def _print_json(
    result: ConfirmedPatterns, listed: list[int], tested: Validation, used: dict[str, Any]
) -> None:
    found, shuffles = result.found, result.confirmation
    records = words.pattern_records(result, listed)
    output.print_json(
        used
        | {
            "patients": int(found.outcomes.counted.sum()),
            "events": int(found.outcomes.had_event.sum()),
            "frequent": found.frequent,
            "spurious": found.spurious,
            "minimal": len(found),
            "confirmed": result.count(ConfirmationStatus.CONFIRMED),
            "by_chance": shuffles and shuffles.by_chance,
            "auroc": tested.auroc,
            "tested_on": tested.tested_on,
            "models": [
                {"name": name, "auroc": model.auroc, "low": model.low, "high": model.high}
                | {"patients": model.patients, "events": model.events}
                for name, model in tested.models.items()
            ],
            "patterns": [
                words.pattern_parts(found, index) | record
                for index, record in zip(listed, records, strict=True)
            ],
        }
    )


def _print_tables(result: ConfirmedPatterns, listed: list[int], tested: Validation) -> None:
    output.print_table(_heading(result), [])
    for standing in ConfirmationStatus:
        own = [index for index in listed if result.statuses[index] == standing]
        rows = [
            {
                "Patients": r["patients_with"],
                "Outcome": r["event"],
                "With": rate(r["events_with"], r["patients_with"]),
                "Without": rate(r["events_without"], r["patients_without"]),
                "Pattern": r["pattern"],
            }
            for r in words.pattern_records(result, own)
        ]
        if total := result.count(standing):
            more = " --limit lists more." * (len(own) < total)
            heading = f"{words.STATUS_NAMES[standing]}: {total:,}. {words.MEANINGS[standing]}{more}"
            output.print_table(heading, rows)
    output.print_table(words.minimality_note(result.found), [])
    output.print_table(words.prediction_finding(tested), words.model_rows(tested))
