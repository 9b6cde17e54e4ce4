"""The definitions that come with the product. They are model-compiled, like the catalogue."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product

from mining.bands import Bands

from .parsing import parse, walk

_KDIGO = (
    "KDIGO Acute Kidney Injury Work Group. KDIGO clinical practice guideline for acute kidney "
    "injury. Kidney Int Suppl 2012;2:1-138."
)
_KIDNEY = "renal and fluids"


@dataclass(frozen=True)
class Shipped:
    label: str
    words: str
    # Several criteria are counted. Each is met in any of its ways for which the data have inputs.
    criteria: tuple[tuple[str, ...], ...]
    citation: str = ""  # docs/methods/sources.md says what was opened of each
    unit: str = ""
    cuts: tuple[float, ...] = ()
    usual: int = 0
    system: str = ""
    group: str = ""
    per_kg: str = ""  # the formula for data whose fluids are per kg already
    lacking: dict[str, str] = field(default_factory=dict)  # an input: the label's end without it

    def label_as(self, formula: str) -> str:
        """The label goes wherever a result does, so it says which criteria the data lack."""
        inputs = self.formulas.get(formula, self.lacking.keys())
        return " ".join([self.label, *(own for n, own in self.lacking.items() if n not in inputs)])

    @property
    def bands(self) -> Bands | None:
        return Bands(self.cuts, self.usual, "normal", "clinical") if self.cuts else None

    @cached_property
    def formulas(self) -> dict[str, set[str]]:
        """Each with the names that it needs, the fullest first. A count may lack one criterion."""
        choices = [
            [" or ".join(some) for n in range(len(ways), -1, -1) for some in combinations(ways, n)]
            for ways in self.criteria
        ]
        kept = ([own for own in chosen if own] for chosen in product(*choices))
        enough = (own for own in kept if len(own) >= max(1, len(choices) - 1))
        texts = [f"count({', '.join(own)})" if own[1:] else own[0] for own in enough]
        texts += [self.per_kg] * bool(self.per_kg)
        return {own: {t.text for t in walk(parse(own)) if t.op == "name"} for own in texts}


SHIPPED = {
    "shock_index": Shipped(
        "shock index",
        "Heart rate divided by systolic pressure.",
        (("heart_rate / systolic_pressure",),),
        "Koch E, Lovett S, Nghiem T, Riggs RA, Rech MA. Shock index in the emergency department: "
        "utility and limitations. Open Access Emerg Med 2019;11:179-199.",
        cuts=(1, 1.4),
        system="circulation",
        group="perfusion",
    ),
    "pf_ratio": Shipped(
        "P/F ratio",
        "PaO2 divided by the FiO2 that was last charted.",
        (("pao2 / fio2",),),
        "ARDS Definition Task Force. Acute respiratory distress syndrome: the Berlin definition. "
        "JAMA 2012;307:2526-2533.",
        "mmHg",
        cuts=(100, 300),
        usual=2,
        system="respiration",
        group="oxygenation",
    ),
    "hypotension": Shipped(
        "hypotension",
        "Mean pressure under 65 mmHg for 3 h.",
        (("mean_arterial_pressure < 65 mmHg for 3h",),),
        system="circulation",
        group="blood pressure",
    ),
    "creatinine_rise": Shipped(
        "creatinine rise",
        "Creatinine 0.3 mg/dL above its lowest of 48 h, or 1.5 times its lowest of 7 days.",
        (
            (
                "creatinine >= lowest(creatinine, 48h) + 0.3 mg/dL "
                "or creatinine >= 1.5 * lowest(creatinine, 7d)",
            ),
        ),
        _KDIGO,
        system=_KIDNEY,
        group="kidney function",
    ),
    "oliguria": Shipped(
        "KDIGO oliguria",  # key findings call the low band of urine oliguria
        "Urine under 0.5 mL/kg/h on average over 6 h.",
        (("mean(urine_output, 6h) / weight < 0.5 mL/kg/h",),),
        _KDIGO,
        system=_KIDNEY,
        group="kidney function",
        per_kg="mean(urine_output, 6h) < 0.5 mL/kg/h",
    ),
    "aki": Shipped(
        "acute kidney injury",
        "KDIGO stage 1 or more, by those of its two criteria that the data have.",
        (("creatinine_rise", "oliguria"),),
        _KDIGO,
        system=_KIDNEY,
        group="kidney function",
        lacking={"oliguria": "by creatinine alone", "creatinine_rise": "by urine alone"},
    ),
    "lactate_clearance": Shipped(
        "lactate clearance",
        "The fall from the first lactate, where that was above 2 mmol/L.",
        (("100 * (first(lactate) - lactate) / first(lactate) where first(lactate) > 2 mmol/L",),),
        "Puskarich MA, et al. Whole blood lactate kinetics in patients undergoing quantitative "
        "resuscitation for severe sepsis and septic shock. Chest 2013;143:1548-1553.",
        "%",
        cuts=(0,),  # the first lactate itself gives 0, which must not count as poor clearance
        usual=1,
        system="circulation",
        group="perfusion",
    ),
    "fluid_balance": Shipped(
        "fluid balance",
        "Fluid intake less urine. Other losses are not counted.",
        (("fluid_intake - urine_output",),),
        unit="mL/h",
        cuts=(-125, -42, 125, 292),
        usual=2,
        system=_KIDNEY,
        group="fluid status",
    ),
    "sirs": Shipped(
        "SIRS count",
        "How many SIRS criteria hold, of those that are known.",
        (
            ("temperature > 38 °C or temperature < 36 °C",),
            ("heart_rate > 90",),
            ("respiratory_rate > 20", "paco2 < 32 mmHg"),
            ("white_cells > 12 or white_cells < 4",),
        ),
        "American College of Chest Physicians/Society of Critical Care Medicine Consensus "
        "Conference: definitions for sepsis and organ failure and guidelines for the use of "
        "innovative therapies in sepsis. Crit Care Med 1992;20:864-874.",
        cuts=(1,),
        system="temperature and infection",
        group="immune response",
        lacking={
            name: f"(no {name.replace('_', ' ')})"
            for name in ("temperature", "heart_rate", "respiratory_rate", "white_cells")
        },
    ),
}


def shipped_as(name: str, formula: str) -> Shipped | None:
    """Its words, citation, unit and bands are true only of the formula as it was shipped."""
    return SHIPPED[name] if name in SHIPPED and formula in SHIPPED[name].formulas else None
