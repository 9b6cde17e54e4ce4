"""The courses planted in the synthetic burn cohort, which the miners must find again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Course:
    name: str
    share: float  # of all patients; nobody follows two courses
    severity_bias: float  # positive where the badly burned are likelier to follow it
    first_days: tuple[int, ...]  # when it may start, counted from 0
    # What the simulation is steered to: (days after the start, variable, mean, SD).
    targets: tuple[tuple[int, str, float, float], ...]
    # The timed pattern that results under clinical cuts: (days after the start, variable, state).
    events: tuple[tuple[int, str, str], ...]
    death_log_odds: float  # on top of what the revised Baux score predicts


BURN_SHOCK = Course(
    name="Burn shock",
    share=0.26,
    severity_bias=0.6,
    first_days=(0, 1),
    targets=(
        (0, "urine_output", 0.40, 0.045),
        (0, "base_excess", -4.0, 0.8),
        (1, "base_excess", -7.6, 1.0),
        (1, "ph", 7.29, 0.016),
    ),
    events=(
        (0, "urine_output", "low"),
        (0, "base_excess", "low"),
        (1, "ph", "low"),
        (1, "bicarbonate", "low"),
    ),
    death_log_odds=2.3,
)

FLUID_CREEP = Course(
    name="Fluid creep",
    share=0.18,
    severity_bias=0.8,
    first_days=(0, 1),
    targets=(
        (0, "fluid_intake", 7.8, 0.8),
        (0, "urine_output", 1.4, 0.18),
        (2, "fluid_intake", 4.4, 0.45),
        (2, "urine_output", 1.1, 0.25),
    ),
    events=((0, "fluid_intake", "high"), (0, "urine_output", "high"), (2, "fluid_balance", "high")),
    death_log_odds=0.5,
)

DIURESIS = Course(
    name="Diuresis and alkalosis",
    share=0.28,
    severity_bias=-0.6,
    first_days=(2, 3),
    targets=(
        (0, "fluid_intake", 1.7, 0.15),
        (0, "urine_output", 2.85, 0.2),
        (1, "base_excess", 4.0, 0.8),
    ),
    events=((0, "urine_output", "high"), (0, "fluid_balance", "low"), (1, "base_excess", "high")),
    death_log_odds=0.0,
)

COURSES = (BURN_SHOCK, FLUID_CREEP, DIURESIS)
