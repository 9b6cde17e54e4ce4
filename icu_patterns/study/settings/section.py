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


def explain(error: ValidationError) -> str:
    """What is wrong with some settings, in one line."""
    problems = (
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
        for problem in error.errors()[:3]
    )
    return "; ".join(problem.removeprefix(": ").rstrip(".") for problem in problems) + "."
