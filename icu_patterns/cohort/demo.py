"""A synthetic, seeded cohort of adults in their first five days on a burn unit.

Each patient gets a level per day for intake, urine, base excess and pH. Planted courses overwrite
some of those levels, and the charted readings are then drawn around them.
"""

from dataclasses import replace

import numpy as np

from icu_patterns.cohort.catalogue import ENTRIES, FLAG_STATES
from icu_patterns.cohort.demo_courses import COURSES
from icu_patterns.cohort.model import Cohort, FollowUp, Outcome, Phase, Series, Trait, Variable
from mining.bands import Bands

DAYS = 5
CHART_HOURS = 2  # between fluid entries
GAS_HOURS = 6  # between blood gases, when none is skipped
PHASES = (Phase("resuscitation", 0, 48), Phase("stabilisation", 48, 24 * DAYS))

# The burn preset, in mL/kg/h: (cuts, the normal band, cuts during resuscitation).
BURN_PRESET = {
    "fluid_intake": ((1.0, 3.3, 10.4), 1, (1.0, 6.0, 10.4)),
    "urine_output": ((0.3, 0.5, 2.4, 4.1), 2, (0.3, 0.5, 1.0, 2.0)),
    "fluid_balance": ((-1.8, -0.6, 1.8, 4.2), 2, (-1.8, -0.6, 5.0, 9.4)),
    "crystalloid": ((3.3, 10.4), 0, (6.0, 10.4)),
    "colloid": ((0.3, 0.6), 0, None),
    "blood": ((0.1, 0.4), 0, None),
}
PRESET_NOTE = "burn preset"

_NO_COURSE = -1
_Levels = dict[str, np.ndarray]  # float64[patient, day] by variable


def demo_cohort(patients: int = 363, seed: int = 2010) -> Cohort:
    rng = np.random.default_rng(seed)
    age = np.minimum(18 + rng.gamma(2.6, 11, patients), 94).round()
    weight = np.clip(rng.lognormal(np.log(75), 0.17, patients), 42, 145).round()
    area = np.minimum(15 + rng.gamma(1.9, 10.5, patients), 92).round()
    inhalation = (rng.random(patients) < _logistic((area - 55) / 22)).astype(np.float64)
    baux = age + area + 17 * inhalation
    frailty = rng.normal(size=patients)  # what no score on admission sees
    severity = (area - 35) / 22 + (age - 47) / 45 + (inhalation - 0.3) * 0.6 + 0.7 * frailty

    levels = _daily_levels(rng, weight, area, inhalation, severity)
    course = _plant_courses(rng, levels, severity)
    extra_risk = np.array([*(planted.death_log_odds for planted in COURSES), 0.0])[course]
    died = rng.random(patients) < _logistic(0.065 * (baux - 136) + 1.5 * frailty + extra_risk)

    series = _fluid_chart(rng, levels, weight, area) + _blood_gases(rng, levels, severity)
    traits = (
        Trait("age", "Age", age, "years"),
        Trait("weight", "Weight", weight, "kg"),
        Trait("burned_area", "Burned area", area, "%"),
        Trait("inhalation_injury", "Inhalation injury", inhalation, categories=FLAG_STATES),
        Trait("revised_baux", "Revised Baux score", baux, severity_score=True),
    )
    death = Outcome("Death in hospital", ("survived", "died"), died.astype(np.int8), 1)
    digits = len(str(patients))
    return Cohort(
        name="Synthetic burn cohort",
        ids=tuple(f"S{number:0{digits}}" for number in range(1, patients + 1)),
        series={one.variable.name: one for one in series if len(one.value)},
        outcomes=(replace(death, follow_up=_hospital_stays(rng, area, died)),),
        traits={trait.name: trait for trait in traits},
        window_hours=24.0 * DAYS,
        complete=True,
        synthetic=True,
        phases=PHASES,
        phase_cuts={
            (name, PHASES[0].name): cuts for name, (_, _, cuts) in BURN_PRESET.items() if cuts
        },
    )


def _hospital_stays(rng: np.random.Generator, area: np.ndarray, died: np.ndarray) -> FollowUp:
    """Survivors stay about a day per per cent burned, and most deaths come within a month."""
    more_days = np.where(died, rng.gamma(1.5, 9, len(area)), rng.gamma(6, (area - DAYS) / 6))
    return FollowUp(24 * (DAYS + np.ceil(more_days)), "leaving the hospital")


def _daily_levels(
    rng: np.random.Generator,
    weight: np.ndarray,
    area: np.ndarray,
    inhalation: np.ndarray,
    severity: np.ndarray,
) -> _Levels:
    def wander(sd: float, memory: float = 0.3) -> np.ndarray:
        noise = rng.normal(0, sd, (len(weight), DAYS))
        for day in range(1, DAYS):
            noise[:, day] = memory * noise[:, day - 1] + np.sqrt(1 - memory**2) * noise[:, day]
        return noise

    # Parkland's 4 mL/kg per % burned on day 1 gives way to maintenance plus evaporation.
    parkland = 4 * np.minimum(area, 70) * (0.95 + 0.2 * inhalation) / 24
    body_surface = 0.1 * weight ** (2 / 3)
    upkeep = 1.2 + (25 + area) * body_surface / weight
    intake = np.outer(parkland, [1, 0.35, 0.05, 0, 0]) + np.outer(upkeep, [0, 0.7, 0.9, 0.95, 0.9])
    intake *= np.exp(np.outer(severity, [0.03, 0.08, 0.12, 0.12, 0.12]))
    urine = [0.78, 0.86, 1.1, 1.35, 1.45] * np.exp(-np.outer(severity, [0.1, 0.15, 0.25, 0.3, 0.3]))
    base_excess = np.array([-2.4, -1.2, 0.0, 0.8, 1.2]) - np.outer(
        severity, [1, 0.8, 0.6, 0.5, 0.5]
    )
    return {
        "fluid_intake": intake * np.exp(wander(0.28)),
        "urine_output": urine * np.exp(wander(0.32)),
        "base_excess": base_excess + wander(2.6),
        # pH is the metabolic part, added once courses are planted, plus this respiratory part.
        "respiratory": wander(0.042) - 0.02 * inhalation[:, None],
        "ph": np.full((len(weight), DAYS), np.nan),
    }


def _plant_courses(rng: np.random.Generator, levels: _Levels, severity: np.ndarray) -> np.ndarray:
    """Steer `levels` along the courses; return each patient's index into COURSES."""
    course = np.full(len(severity), _NO_COURSE)
    for index, planted in enumerate(COURSES):
        free = np.flatnonzero(course == _NO_COURSE)
        liability = planted.severity_bias * severity[free] + rng.normal(size=len(free))
        chosen = free[np.argsort(-liability)[: round(planted.share * len(severity))]]
        course[chosen] = index
        start = rng.choice(planted.first_days, len(chosen))
        for later, name, mean, sd in planted.targets:
            levels[name][chosen, start + later] = rng.normal(mean, sd, len(chosen))
    unsteered = 7.40 + 0.011 * levels["base_excess"] + levels["respiratory"]
    levels["ph"] = np.where(np.isnan(levels["ph"]), unsteered, levels["ph"])
    return course


def _fluid_chart(
    rng: np.random.Generator, levels: _Levels, weight: np.ndarray, area: np.ndarray
) -> list[Series]:
    """Volumes in mL/kg per entry. A missing sheet loses a whole day."""
    patients, per_day = len(weight), 24 // CHART_HOURS
    hours = (np.arange(DAYS * per_day) + 0.5) * CHART_HOURS

    def entries(rates: np.ndarray, shape: np.ndarray | float, sd: float) -> np.ndarray:
        flow = _through_the_day(rates, hours) * shape * rng.lognormal(0, sd, (patients, len(hours)))
        flow = flow.reshape(patients, DAYS, per_day)
        return flow * (24 * rates / flow.sum(axis=2))[..., None]

    # Half of the first day's fluid runs in its first 8 hours.
    intake = entries(levels["fluid_intake"], np.where(hours < 8, 1.8, 1.0), 0.12)
    urine = entries(levels["urine_output"], 1.0, 0.25).round(2)

    # Albumin starts once the capillary leak eases; blood follows excision from day 3.
    albumin_days = rng.random((patients, DAYS)) < np.outer(area / 70, [0.5, 1, 0.6, 0.3, 0.2])
    colloid_share = (albumin_days * rng.uniform(0.05, 0.16, (patients, DAYS)))[..., None]
    colloid = (intake * colloid_share * (hours >= 12).reshape(DAYS, per_day)).round(2)
    blood_days = rng.random((patients, DAYS)) < np.outer(area / 70, [0.03, 0.08, 0.4, 0.5, 0.4])
    units = blood_days * rng.integers(1, 4, (patients, DAYS))
    since_first_unit = np.arange(per_day) - rng.integers(4, per_day - 2, (patients, DAYS, 1))
    running = (since_first_unit >= 0) & (since_first_unit < units[..., None])
    blood = (running * 280 / weight[:, None, None]).round(2)
    crystalloid = np.maximum(intake - colloid - blood, 0).round(2)
    intake = (crystalloid + colloid + blood).round(2)

    intake_kept = np.repeat(rng.random((patients, DAYS)) > 0.08, per_day, axis=1)
    urine_kept = np.repeat(rng.random((patients, DAYS)) > 0.09, per_day, axis=1)
    ends = hours + CHART_HOURS / 2
    charted = [
        _series("fluid_intake", ends, intake, intake_kept),
        _series("urine_output", ends, urine, urine_kept),
        _series("fluid_balance", ends, (intake - urine).round(2), intake_kept & urine_kept),
        _series("crystalloid", ends, crystalloid, intake_kept),
        _series("colloid", ends, colloid, intake_kept),
        _series("blood", ends, blood, intake_kept),
    ]
    return [replace(one, spans=np.array([one.hours - CHART_HOURS, one.hours])) for one in charted]


def _blood_gases(rng: np.random.Generator, levels: _Levels, severity: np.ndarray) -> list[Series]:
    """pH, bicarbonate and base excess from the same samples, which thin out as the days pass."""
    per_day = 24 // GAS_HOURS
    rounds = (np.arange(DAYS * per_day) + 0.5) * GAS_HOURS
    shape = (len(severity), len(rounds))
    hours = (rounds + rng.uniform(-2.5, 2.5, shape)).round(1)
    metabolic_noise = rng.normal(0, 0.6, shape)
    base_excess = (_through_the_day(levels["base_excess"], rounds) + metabolic_noise).round(1)
    ph = _through_the_day(levels["ph"], rounds) + 0.011 * metabolic_noise
    ph = (ph + rng.normal(0, 0.012, shape)).round(2)
    # Van Slyke's equation, as a blood gas analyser applies it.
    bicarbonate = (24.4 + base_excess / 0.9287 - 14.83 * (ph - 7.4)).round(1)

    chance = _logistic(np.array([3.2, 2.4, 1.4, 0.9, 0.5]) + 0.4 * severity[:, None])
    sampled_days = np.repeat(rng.random(chance.shape) < chance, per_day, axis=1)
    kept = sampled_days & (rng.random(shape) < np.where(rounds < 48, 0.9, 0.7))
    return [
        _series("ph", hours, ph, kept),
        _series("bicarbonate", hours, bicarbonate, kept),
        _series("base_excess", hours, base_excess, kept),
    ]


def _through_the_day(daily: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """Each day's level at `hours`, gliding to the next day's over the night."""
    knots = (24 * np.arange(DAYS)[:, None] + [6, 18]).ravel()
    day = np.interp(hours, knots, np.repeat(np.arange(DAYS), 2))
    before, towards = day.astype(int), day % 1
    return daily[:, before] * (1 - towards) + daily[:, np.minimum(before + 1, DAYS - 1)] * towards


def _series(name: str, hours: np.ndarray, values: np.ndarray, kept: np.ndarray) -> Series:
    patient = np.repeat(np.arange(len(kept), dtype=np.int32), kept.sum(axis=1))
    hours = np.broadcast_to(hours, kept.shape)[kept]
    return Series(_variable(name), patient, hours, values.reshape(kept.shape)[kept])


def _variable(name: str) -> Variable:
    variable = replace(ENTRIES[name].variable, source_names=(name,))
    if name not in BURN_PRESET:
        return variable
    cuts, normal, _ = BURN_PRESET[name]
    preset = Bands(cuts, normal, "normal", "clinical", PRESET_NOTE)
    return replace(variable, unit="mL/kg/h", clinical=preset)


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
