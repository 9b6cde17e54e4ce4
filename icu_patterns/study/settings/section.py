"""What every section of the settings shares."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Share = Annotated[float, Field(gt=0, le=1)]
Hours = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    """Frozen and hashable, so that a section can key the cache. None means "follow the data"."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})


def explain(error: ValidationError) -> str:
    """What is wrong with some settings, in one line."""
    problems = (
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
        for problem in error.errors()[:3]
    )
    return "; ".join(problem.removeprefix(": ").rstrip(".") for problem in problems) + "."
