"""The one `Settings` model: what widgets edit, options fill, caches key on and files hold."""

from typing import Any, Self

from pydantic import Field

from icu_patterns.features.fuzzy.settings import Fuzzy
from icu_patterns.features.outcome_patterns.settings import Prediction
from icu_patterns.readers.options import ReadOptions
from icu_patterns.study.settings.crisp import Banding, Comparison, Search
from icu_patterns.study.settings.scope import Scope
from icu_patterns.study.settings.section import Section

__all__ = ["Banding", "Comparison", "Fuzzy", "Prediction", "Scope", "Search", "Settings"]


MAX_MIN_GROUP = 100


class Settings(Section):
    seed: int = Field(0, ge=0)
    min_group: int = Field(
        5, ge=1, le=MAX_MIN_GROUP
    )  # reports and downloads describe no fewer people
    reading: ReadOptions = ReadOptions()
    scope: Scope = Scope()
    banding: Banding = Banding()
    search: Search = Search()
    comparison: Comparison = Comparison()
    fuzzy: Fuzzy = Fuzzy()
    prediction: Prediction = Prediction()

    def changed(self, section: str, **changes: Any) -> Self:
        """A checked copy with some fields of one section changed."""
        current = getattr(self, section)
        return self.but(**{section: type(current)(**{**dict(current), **changes})})
