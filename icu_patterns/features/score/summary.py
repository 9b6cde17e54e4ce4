"""The score beside its slower baselines, saved for the report."""

from dataclasses import replace

from icu_patterns.display.blocks import (
    Description,
    FigureBlock,
    Slide,
    TableBlock,
    Text,
    note,
)
from icu_patterns.display.prediction_figures import roc_curves
from icu_patterns.features.chapters import Request
from icu_patterns.features.summaries import (
    SummaryKind,
)
from icu_patterns.study.work.saved import SavedSummary

from .analysis.spec import score_spec
from .analysis.testing import score_test
from .presentation import figures, tables, text
from .report import as_reported, reported_score, slow_baselines


def _baselines(request: Request, saved: SavedSummary) -> Description:
    reported_score(request)
    request = as_reported(replace(request, thorough=True))
    study, second, disclosure = request.study, request.second, request.disclosure
    test = score_test(study, score_spec(study, request.settings, second), second)
    said = text.accuracy_sentence(test, disclosure)
    if not test.models:
        return Description(said)
    others = slow_baselines(request)
    models = tables.all_models(test, others)
    curves = roc_curves(
        {name: model.ranking for name, model in models.items()}, disclosure.min_group
    )
    rows = tables.model_rows(models, disclosure)
    figure = FigureBlock("score-roc", figures.ROC_ALT, lambda: curves)
    return Description(
        said,
        [
            figure,
            TableBlock("The score and its baselines", rows),
            Text(text.order_sentence(others)),
            note(text.baselines_note(others), text.large_note(others, test)),
            Slide("", [TableBlock("", tables.aurocs_only(rows)), figure]),
        ],
    )


SUMMARIES = {
    "baselines": SummaryKind(
        _baselines,
        "The score was also compared, in the same unseen patients, with models on outcome "
        "patterns and on last values, and with gradient boosting.",
    )
}
