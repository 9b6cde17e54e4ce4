"""What every section of the settings shares."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

Share = Annotated[float, Field(gt=0, le=1)]
Hours = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    """Frozen and hashable, so that a section can key the cache. None means "follow the data"."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


def validated_at(name: str, model: type[Section] | None, value: Any) -> Section:
    """A section that was not known when `Settings` was defined. Errors name it as usual."""
    fields: dict[str, Any] = {name: model} if model else {}
    return getattr(_holder(**fields)(**{name: value}), name)


@cache
def _holder(**fields: Any) -> type[Section]:
    return create_model("Settings", __base__=Section, **fields)


def title_of(model: type[BaseModel], field: str) -> str:
    """A setting as a sentence names it."""
    return model.model_fields[field].title or f"the {field.removesuffix('_hours')}".replace(
        "_", " "
    )


def explain(error: ValidationError) -> str:
    """What is wrong with a value, as a sentence."""
    problem = error.errors()[0]
    text = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        text = "There is no such setting"
    elif problem["type"] == "model_type":
        text = "It should be a table of settings, such as { name = value }"
    elif isinstance(given := problem["input"], str | int | float) and len(str(given)) < 40:
        text = text.replace("Input should", f"{given!r} should")
    text = text.replace("Input should", "It should").replace("String should", "The text should")
    return f"{text[:1].upper() if text[1:2].islower() else text[:1]}{text[1:].rstrip('.')}."
