"""Fuzzy multi-level patterns straight from their definitions, in exact arithmetic.

A patient's record is a list of slots, each a dict from (concept, label) to a membership in per
cents. A sequence is a tuple of steps, each a frozenset of (concept, label).
"""

import math
from fractions import Fraction
from itertools import combinations

from scipy.stats import gamma


def exact(number):
    return Fraction(str(number))


def quartile(values, share):
    ordered = sorted(map(exact, values))
    place = share * (len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place - math.floor(place))


def centres(cuts, normal, whole):
    """Where each ramp is at one half."""
    if not whole:
        return [exact(cut) for cut in cuts]
    found = []
    for number, cut in enumerate(cuts):
        near = range(math.floor(cut) - 1, math.floor(cut) + 3)
        first_above = min(value for value in near if is_above(value, cut, number, normal))
        found.append(first_above - Fraction(1, 2))
    return found


def is_above(value, cut, number, normal):
    return exact(value) > exact(cut) or (exact(value) == exact(cut) and number < normal)


def half_widths(middles, values, fuzziness, ends=()):
    spread = quartile(values, Fraction(3, 4)) - quartile(values, Fraction(1, 4))
    middles = [exact(middle) for middle in middles]
    widths = []
    for middle in middles:
        gaps = [abs(other - middle) for other in middles]
        room = min((width for width in [*gaps, spread] if width), default=0)
        widths.append(min([exact(fuzziness) / 2 * room, *(abs(exact(e) - middle) for e in ends)]))
    return widths


def label_grades(value, cuts, widths, normal, whole=False):
    """A measured value's membership in each band."""
    ramps = [100]
    for number, middle in enumerate(centres(cuts, normal, whole)):
        if width := widths[number]:
            up = min(max(Fraction(1, 2) + (exact(value) - middle) / (2 * width), 0), 1)
        else:
            up = is_above(value, cuts[number], number, normal)
        ramps.append(math.floor(100 * up + Fraction(1, 2)))
    return [below - above for below, above in zip(ramps, [*ramps[1:], 0], strict=True)]


def slot_grades(readings, parents, additive, grades_of, normal_of):
    """One slot of a record, from its measured variables. Label 0 is normal and 1 is deranged."""

    def children(name):
        return [child for child in parents if parents[child] == name]

    def value(name):
        parts = [value(child) for child in children(name)]
        parts = [part for part in parts if part is not None]
        return sum(parts) if parts else readings.get(name)

    def grades(name):
        if name in additive or not children(name):
            return [] if value(name) is None else grades_of(name, value(name))
        worst = [100 - grades(c)[normal_of(c)] for c in children(name) if grades(c)]
        return [100 - max(worst), max(worst)] if worst else []

    return {(name, label): own for name in parents for label, own in enumerate(grades(name))}


def membership(record, sequence, epsilon):
    best = max(
        (
            min(
                slot.get(item, 0)
                for slot, step in zip(slots, sequence, strict=True)
                for item in step
            )
            for slots in combinations(record, len(sequence))
        ),
        default=0,
    )
    return best if Fraction(best, 100) >= exact(epsilon) else 0


def supports(records, sequence, epsilon):
    """(support, fuzzy support)."""
    grades = [membership(record, sequence, epsilon) for record in records]
    return Fraction(sum(map(bool, grades)), len(records)), Fraction(sum(grades), 100 * len(records))


def large_sequences(records, items, epsilon, support, fuzzy_support, max_length):
    """Each large sequence, with its (support, fuzzy support)."""
    large, last, length = {}, [()], 0
    while last and length != max_length:
        candidates = {(*old, frozenset([item])) for old in last for item in items} | {
            (*old[:-1], old[-1] | {item})
            for old in last
            for item in items
            if old and item[0] not in {concept for concept, _ in old[-1]}
        }
        last, length = [], length + 1
        for sequence in candidates:
            own = supports(records, sequence, epsilon)
            if own[0] >= exact(support) and own[1] >= exact(fuzzy_support):
                large[sequence] = own
                last.append(sequence)
    return large


def contains(longer, shorter):
    return any(
        all(step <= other for step, other in zip(shorter, steps, strict=True))
        for steps in combinations(longer, len(shorter))
    )


def maximal(large):
    return {
        own for own in large if not any(own != other and contains(other, own) for other in large)
    }


def unrelated_support(line, first, then, epsilon):
    """The fuzzy support of A in one patient and then B in another, at most 3 places away."""
    grades = []
    for place, one in enumerate(line):
        for other in [*line[max(place - 3, 0) : place], *line[place + 1 : place + 4]]:
            halves = (
                (membership(one[:slot], first, epsilon), membership(other[slot:], then, epsilon))
                for slot in range(len(one))
            )
            grades.append(max(map(min, halves)))
    return Fraction(sum(grades), 100 * max(len(grades), 1))


def lifts(figures, patients, candidates):
    """From {rule: (AB, AB in pairs, A, B, the least AB that is listed)}, all in patients."""
    chance = {}
    for rule, (weight, paired, first, then, _) in figures.items():
        mean = max(paired, min(weight, 1))
        dispersion = max(1 - mean / first - mean / then + mean / patients, Fraction(1, patients))
        chance[rule] = float(mean), float(mean / dispersion), float(dispersion)
    p = {r: gamma.sf(float(figures[r][0]), k, scale=scale) for r, (_, k, scale) in chance.items()}
    discoveries = sorted(p, key=p.get)
    while discoveries and p[discoveries[-1]] > 0.05 * len(discoveries) / candidates:
        discoveries.pop()
    found = {}
    for rule, (expected, shape, scale) in chance.items():
        weight, *_, minimum = map(float, figures[rule])
        if rule not in discoveries:
            listed = gamma.sf(minimum, shape, scale=scale)
            expected = max(expected, min(weight, gamma.isf(listed / 2, shape, scale=scale)))
        found[rule] = weight / expected
    return found


def strong_rules(records, large, epsilon, thresholds, line_of):
    """{(A, B): (fuzzy support, confidence, lift, reverse order's fuzzy support, B repeats A)}.

    `line_of(the concepts of B)` gives the order in which the patients stand to be paired.
    """
    rules, figures, patients = {}, {}, len(records)
    for sequence, (_, fuzzy_support) in large.items():
        for steps in range(1, len(sequence)):
            first, then = sequence[:steps], sequence[steps:]
            halves = [supports(records, half, epsilon)[1] for half in (first, then)]
            confidence = fuzzy_support / halves[0]
            if confidence >= exact(thresholds.confidence):
                reverse = supports(records, then + first, epsilon)[1]
                before, after = (
                    {name for step in half for name, _ in step} for half in (first, then)
                )
                rules[first, then] = fuzzy_support, confidence, reverse, bool(before & after)
                line = [records[patient] for patient in line_of(after)]
                paired = unrelated_support(line, first, then, epsilon)
                minimum = max(
                    exact(thresholds.fuzzy_support), exact(thresholds.confidence) * halves[0]
                )
                shares = fuzzy_support, paired, *halves, minimum
                figures[first, then] = [patients * share for share in shares]
    lengths = [sum(map(len, sequence)) for sequence in large]
    longest = max(lengths, default=0)
    lift = lifts(figures, patients, sum(a + b <= longest for a in lengths for b in lengths))
    return {rule: (*own[:2], lift[rule], *own[2:]) for rule, own in rules.items()}


def ancestry(parents, name):
    return [] if name is None else [*ancestry(parents, parents[name]), name]


def mined_concepts(records, parents, kept, epsilon, min_supports):
    """For each level, the concepts that pass the filter."""
    levels = []
    for depth, minimum in enumerate(min_supports, 1):
        mined = set()
        for name, parent in parents.items():
            own_depth = len(ancestry(parents, name))
            belongs = own_depth == depth or (own_depth < depth and name not in parents.values())
            patients = sum(
                any(membership(record, ({(name, label)},), epsilon) for label in kept[name])
                for record in records
            )
            reached = parent is None or any(parent in level for level in levels)
            if belongs and reached and Fraction(patients, len(records)) >= exact(minimum):
                mined.add(name)
        levels.append(mined)
    return levels
