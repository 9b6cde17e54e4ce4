"""The one `Settings` model: what widgets edit, options fill, caches key on and files hold."""

from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, model_validator

from icu_patterns.readers.options import ReadOptions

from .crisp import Banding, Search
from .scope import Scope
from .section import Section, validated_at

__all__ = ["Banding", "FeatureSettings", "Scope", "Search", "Settings", "section_name"]

_FEATURE_SECTIONS: dict[str, type["FeatureSettings"]] = {}


class FeatureSettings(Section):
    """A feature's own section. Defining one makes it part of the settings and of their files."""

    section: ClassVar[str]

    def __init_subclass__(cls) -> None:
        assert cls.section not in {*_FEATURE_SECTIONS, *Settings.model_fields}, "name is taken"
        _FEATURE_SECTIONS[cls.section] = cls

    @classmethod
    def of(cls, settings: "Settings") -> Self:
        return getattr(settings, cls.section, None) or cls()


class Settings(Section):
    """It holds a feature's section only where that differs from the defaults."""

    model_config = ConfigDict(extra="allow")

    seed: int = Field(0, ge=0, description="For shuffles, folds and resamples.")
    min_group: int = Field(
        5,
        ge=1,
        le=100,
        title="the smallest group",
        description="The report, its tables and downloaded figures describe no group of fewer "
        "people. At 1, nothing is withheld.",
    )
    reading: ReadOptions = ReadOptions()
    scope: Scope = Scope()
    banding: Banding = Banding()
    search: Search = Search()

    @model_validator(mode="before")
    @classmethod
    def _check_features(cls, fields: dict[str, Any]) -> dict[str, Any]:
        checked = {name: fields[name] for name in cls.model_fields if name in fields}
        for name in sorted(fields.keys() - checked.keys()):
            own = validated_at(name, _FEATURE_SECTIONS.get(name), fields[name])
            checked |= {name: own} if own != type(own)() else {}
        return checked

    def __hash__(self) -> int:
        return hash(tuple(self))

    def section(self, name: str) -> Any:
        """The section with that name; "" is the settings' own fields."""
        if name in _FEATURE_SECTIONS:
            return _FEATURE_SECTIONS[name].of(self)
        return getattr(self, name) if name else self

    def changed(self, section: str, **changes: Any) -> Self:
        """A checked copy with some fields of one section changed."""
        current = self.section(section)
        new = type(current)(**{**dict(current), **changes})
        return self.but(**{section: new}) if section else new

    def differences(self, other: "Settings") -> list[tuple[str, str]]:
        """The section and the name of each field that differs."""
        sections = ("reading", "scope", "banding", "search", *sorted(_FEATURE_SECTIONS))
        places = [("", own) for own in type(self).model_fields if own not in sections]
        places += [
            (name, own) for name in sections for own in type(self.section(name)).model_fields
        ]
        return [
            (name, own)
            for name, own in places
            if getattr(self.section(name), own) != getattr(other.section(name), own)
        ]

    def in_full(self) -> dict[str, Any]:
        """With every default written out, so that a saved file outlasts a change of defaults."""
        full = self.model_copy(update={name: self.section(name) for name in _FEATURE_SECTIONS})
        return full.model_dump(mode="json", exclude_none=True)


def section_name(model: type[Any]) -> str:
    held = {field.annotation: name for name, field in Settings.model_fields.items()}
    return model.section if issubclass(model, FeatureSettings) else held.get(model, "")
