"""`icu-patterns mine`."""

from dataclasses import asdict

from icu_patterns.cli import options, output
from icu_patterns.cli.command import Invocation, command
from icu_patterns.cli.reading import reading_options
from icu_patterns.display.pattern_tables import event_records, pattern_records, worse_counts
from icu_patterns.display.sentences import patterns_finding, support_notice, who_counts
from icu_patterns.display.text import number, share
from icu_patterns.study.patterns.browsing import MOST_PATIENTS, ordered
from icu_patterns.study.patterns.crisp import band_notices, evidence_of, mined
from mining.crisp.search import load_kernels


@command(
    reading_options,
    options.scope_options,
    options.banding_options,
    options.cuts_options,
    options.support_options,
    options.rule_options,
)
def mine(run: Invocation, limit: output.Limit = None, format: output.Format = "table") -> None:
    """Maximal patterns with E, J and Q."""
    study, settings = run.study, run.settings
    used = run.state_scope(settings.scope, judged=True)
    load_kernels()
    result = mined(study, settings)
    findings = result.findings
    evidence = evidence_of(study, settings.scope, settings.banding, settings.search)
    options.note_unused_cuts(run, findings.context.table)
    for text in filter(None, [support_notice(result), *band_notices(findings.context)]):
        output.notice(text)
    if findings.risks and format != "table":
        output.notice(who_counts(findings.context))
    if not evidence.patterns and format != "table":
        output.notice(patterns_finding(result))
    listed = ordered(findings, MOST_PATIENTS)[: output.limit_for(format, limit)].tolist()
    records = pattern_records(findings, listed)
    if format == "csv":
        output.print_csv(records, ("patients", "support", "pattern"))
    elif format == "json":
        for record, index in zip(records, listed, strict=True):
            record |= worse_counts(findings, index) | {"events": event_records(findings, index)}
        counts = {"patients": findings.database.patients, "support": result.support}
        counts |= {"frequent": findings.base.frequent, "maximal": evidence.patterns}
        figures = asdict(evidence) | {"Q": evidence.Q, "seconds": result.seconds}
        output.print_json(used | counts | figures | {"patterns": records})
    else:
        heading = patterns_finding(result)
        if evidence.patterns:
            heading += f" E {number(evidence.E)}, J {number(evidence.J)}, Q {number(evidence.Q)}."
        if len(listed) < evidence.patterns:
            heading += " The commonest come first; --limit lists more."
        rows = [
            {"Patients": r["patients"], "Support": share(r["support"]), "Pattern": r["pattern"]}
            for r in records
        ]
        output.print_table(heading, rows)
