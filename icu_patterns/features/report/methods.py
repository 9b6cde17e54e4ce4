"""The methods, as a paper would state them, from the settings that were used."""

from collections.abc import Collection
from importlib.metadata import version

from evaluation.confirmation import SHUFFLES
from evaluation.evidence import MIN_RANKED
from icu_patterns.cohort.grid import Grid
from icu_patterns.display.charts import named_with_unit
from icu_patterns.display.sentences import gap_name
from icu_patterns.features.compare.analysis.comparison import comparison_spec
from icu_patterns.features.fuzzy.analysis.results import fuzzy_result
from icu_patterns.features.outcome_patterns.analysis.search import outcome_patterns
from icu_patterns.features.outcome_patterns.analysis.spec import gap_hours, prediction_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.disclosure import disclosure_of
from icu_patterns.study.patterns.crisp import mined
from icu_patterns.study.patterns.sequences import context_of
from icu_patterns.study.selection import select
from icu_patterns.study.settings import Banding, Search, Settings
from icu_patterns.study.settings.crisp import CUSTOM
from icu_patterns.study.slotting import slot_table
from icu_patterns.study.units import counted, duration, listed, percent
from mining.discretization import METHODS

from . import sections

_GUIL, _BATAL = METHODS["clinical"].citation, METHODS["percentiles"].citation
_TSET = (
    "Guil F, Bosch A, Marín R. TSET: an algorithm for mining frequent temporal patterns. "
    "Proc 1st Int Workshop on Knowledge Discovery in Data Streams 2004:65-74."
)
_SRIKANT = (
    "Srikant R, Agrawal R. Mining sequential patterns: generalizations and performance "
    "improvements. Proc EDBT 1996:3-17."
)
_YAGER = (
    "Yager RR. Entropy and specificity in a mathematical theory of evidence. "
    "Int J Gen Syst 1983;9:249-260."
)
_CHEN = (
    "Chen A, Ye H. Fuzzy multiple-level sequential patterns discovery from customer transaction "
    "databases. Proc ICEIS 2004:434-440."
)
_BENJAMINI = (
    "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. J R Stat Soc B 1995;57:289-300."
)
_TIMINGS = {
    "timed": ("at exact gaps from each other, starting in any slot", (_TSET,)),
    "order": ("in a given order, with any gaps", (_SRIKANT,)),
    "anchored": ("in fixed slots of the stay", ()),
}
_SUMMARIES = {"least": "lowest", "greatest": "highest"}
_MAX_NAMED = 40


def methods_of(
    study: StudyData, settings: Settings, reported: Collection[str], thorough: bool
) -> tuple[list[str], list[str]]:
    """The paragraphs and their citations, for the sections whose titles are in `reported`."""
    writer = _Writer(study, settings, thorough)
    parts = {
        sections.COHORT: writer.data,
        sections.BANDS: writer.bands,
        sections.PATTERNS: writer.patterns,
        sections.RANKING: writer.ranking,
        sections.FUZZY: writer.fuzzy,
        sections.OUTCOME: writer.outcome_patterns,
    }
    text = [part() for title, part in parts.items() if title in reported]
    text.append(f"We used icu-patterns {version('icu-patterns')}, with the seed {settings.seed}.")
    return text, writer.citations


class _Writer:
    """Numbers the citations in the order in which they are first made."""

    def __init__(self, study: StudyData, settings: Settings, thorough: bool) -> None:
        self.study, self.settings, self.thorough = study, settings, thorough
        self.table = slot_table(study, settings.scope)
        self.total = disclosure_of(study, settings).total
        self.citations: list[str] = []

    def cite(self, *works: str) -> str:
        self.citations += [work for work in works if work not in self.citations]
        numbers = sorted(self.citations.index(work) + 1 for work in works)
        return f" [{', '.join(map(str, numbers))}]" if works else ""

    def data(self) -> str:
        cohort, scope, grid = self.study.cohort, self.settings.scope, self.table.grid
        who = counted(len(self.table), "synthetic patient" if cohort.synthetic else "patient")
        if exclusions := select(self.study, scope.filters).exclusions:
            who += (
                f" of {self.total(len(cohort))} ({'; '.join(own.condition for own in exclusions)})"
            )
        variables = self.table.variables
        if grid.preslotted:
            return f"We studied the sequences of {who}, over {counted(len(variables), 'item')}."
        what = counted(len(variables), "variable")
        if len(variables) <= _MAX_NAMED:
            what = listed([named_with_unit(variable) for variable in variables])
        kinds = {variable.kind for variable in variables}
        summary = _SUMMARIES.get(scope.summary, scope.summary)
        values = {
            "level": f"a measurement's {summary} reading",
            "amount": "a volume's rate per hour (each entry spread over the time that it covered)",
            "flag": "whether a yes/no held",
            "rate": "a rate's mean",
            "category": "the last category recorded",
        }
        rules = listed([text for kind, text in values.items() if kind in kinds])
        return (
            f"We studied {what} in {who}, over the first {duration(grid.window_hours)} after "
            f"{cohort.time_zero}. Missing-value codes and readings outside the plausible limits, "
            f"where a variable had any, were left out. Each stay was cut into "
            f"{counted(grid.slots, 'slot')} of {duration(grid.slot_hours)}"
            f"{f', represented by {rules}' if rules else ''}. No measurement was imputed."
        )

    def bands(self) -> str:
        banding = self.settings.banding
        method, context = (
            METHODS[banding.learnt_by],
            context_of(self.study, self.settings.scope, banding),
        )
        text = (
            f"Values were put into bands by the method “{method.label}”{self.cite(method.citation)}"
            f". {method.description}"
        )
        pairs = list(zip(self.table.variables, context.bands, strict=True))
        if banding.learnt_by == "clinical":
            text += " They were compiled by a language model and not reviewed by a clinician."
            if lacking := [v.label for v, bands in pairs if bands.method == "mean-sd"]:
                text += f" For want of clinical cuts, mean ± SD was used for {listed(lacking)}."
        if edited := [variable.label for variable, bands in pairs if bands.method == CUSTOM]:
            text += f" We set the cuts of {listed(edited)} ourselves."
        if phased := [variable.label for variable, bands in pairs if bands.stretches]:
            phases = [f"{p.name}, {p.start_hours:g}–{p.end_hours:g} h" for p in self.table.phases]
            text += f" The cuts of {listed(phased)} differed by phase ({'; '.join(phases)})."
        return text

    def patterns(self) -> str:
        result, search = mined(self.study, self.settings), self.settings.search
        context, (timing, works) = result.findings.context, _TIMINGS[search.kind]
        text = (
            f"We mined all maximal sets of events {timing}{self.cite(*works)}, that at least "
            f"{percent(result.support)} of the patients showed{_limits(search, self.table.grid)}, "
            f"{_states(search.abnormal_only, search.or_worse)}."
        )
        if (outcomes := context.outcomes) is None:
            return text
        text += (
            f" For each pattern we estimated the risk ratio of the outcome “{outcomes.name}” "
            f"({outcomes.event}) against patients whose measurements could have shown it, but who "
            "showed neither it nor a more severe version, among "
            f"{self.total(int(outcomes.counted.sum()), 'patient')} with a known outcome who were "
            "under observation and free of it at the end of the window"
        )
        if outcomes.later_stays:
            text += ", taking each person's first such stay"
        if context.held_out:
            text += ", and who were in the half that the cuts were not learnt from"
        if context.in_sample:
            return f"{text}. As the cuts were learnt from these outcomes, no tests were made."
        return (
            f"{text}. Its 95% interval is by the log method, and Fisher's exact p was corrected "
            f"for the false discovery rate over all maximal patterns{self.cite(_BENJAMINI)}."
        )

    def ranking(self) -> str:
        spec = comparison_spec(self.study, self.settings)
        methods = ""
        if not self.table.grid.preslotted:
            methods = f" under {listed([self._named(banding) for banding in spec.bandings])}"
        text = (
            f"We compared the bases of maximal patterns{methods} at "
            f"{listed([percent(support) for support in spec.supports])} support, "
            f"{_states(spec.abnormal_only, spec.or_worse)}. Each base was taken as a body of "
            f"evidence and scored by its entropy E, its non-specificity J and "
            f"Q = 1/√(E² + J²){self.cite(_GUIL, _YAGER)}; bases of fewer than {MIN_RANKED} "
            "patterns were not ranked."
        )
        if self.thorough and (sure := sections.resampled(self.study, self.settings)):
            text += (
                f" Percentile intervals and shares of wins come from {sure.resamples:,} bootstrap "
                "resamples of the patients, in each of which the cuts were learnt again."
            )
        return text

    def fuzzy(self) -> str:
        fuzzy, levels = self.settings.fuzzy, fuzzy_result(self.study, self.settings).levels
        shape = f"ramps around the cuts (fuzziness {fuzzy.fuzziness:g})"
        if fuzzy.partition == "triangles":
            shape = f"{fuzzy.triangles} even {'triangles' if fuzzy.fuzziness else 'crisp bands'}"
        thresholds = "; ".join(
            f"{own.name}: {percent(least.support)}, {percent(least.fuzzy_support)}, "
            f"{percent(least.confidence)}"
            for own in levels
            for least in [own.level.thresholds]
        )
        cap = f" of up to {counted(fuzzy.max_length, 'event')}" if fuzzy.max_length else ""
        return (
            f"Fuzzy sequential patterns{cap} were mined at {counted(len(levels), 'level')}"
            f"{self.cite(_CHEN)}, {_states(fuzzy.abnormal_only)}. Memberships were {shape}, and "
            f"counted as 0 below {fuzzy.epsilon:g}. The least support, fuzzy support and rule "
            f"confidence were set by level ({thresholds})."
        )

    def outcome_patterns(self) -> str:
        spec = prediction_spec(self.study, self.settings)
        table, chosen = outcome_patterns(self.study, spec).context.table, spec.prediction
        slot, gap = table.grid.slot_hours, gap_hours(self.study, spec)
        source = "as raw readings" if chosen.raw_readings else f"in slots of {duration(slot)}"
        return (
            f"Minimal predictive recent temporal patterns{self.cite(_BATAL)} of up to "
            f"{counted(chosen.max_states, 'state')} were mined from "
            f"{counted(len(table.variables), 'variable')}{' and their trends' * chosen.trends} "
            f"{source}, {_states(chosen.abnormal_only)}, with a gap of at most {duration(gap)}, "
            f"{percent(chosen.support)} support within an outcome group and a Bayesian score of at "
            f"least {chosen.delta:g}{', with lossy pruning' * chosen.lossy}. We report only those "
            f"that stood out from the same search on {SHUFFLES} shuffles of the outcome, and that "
            "held against patients who were measured alike and showed no more severe version."
        )

    def _named(self, banding: Banding) -> str:
        return f"“{banding.label}”{self.cite(METHODS[banding.learnt_by].citation)}"


def _states(abnormal_only: bool, or_worse: bool = False) -> str:
    text = f"{'leaving out' if abnormal_only else 'including'} normal or typical states"
    return text + ", and with each abnormal state holding in more severe bands too" * or_worse


def _limits(search: Search, grid: Grid) -> str:
    limits = []
    if search.maxspan_slots is not None and search.kind != "anchored":
        limits.append(f"{gap_name(grid, search.maxspan_slots)} from first to last event")
    if search.max_length:
        limits.append(counted(search.max_length, "event"))
    return f" (at most {listed(limits)})" if limits else ""
