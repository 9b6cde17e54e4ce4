"""Recent temporal patterns from their definition, in exact arithmetic.

A record is a list of (variable, band, start, end). A pattern is (states, relations), with the
relation of every pair in the order of `itertools.combinations`.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, groupby, pairwise, permutations, product
from math import ceil, comb, factorial


def intervals(readings):
    """From {variable: [(time, band), …]} in order of time."""
    record = []
    for variable, series in readings.items():
        for band, run in groupby(series, key=lambda reading: reading[1]):
            times = [time for time, _ in run]
            record.append((variable, band, times[0], times[-1]))
    return record


def trend(series, deviation):
    return [
        (time, 1 if abs(value - earlier) < deviation / 4 else 2 if value > earlier else 0)
        for (_, earlier), (time, value) in pairwise(series)
    ]


def shown(record, now, gap, max_states):
    """Every pattern that is an RTP in the record, the empty one included."""
    patterns = {((), ())}
    for length in range(1, max_states + 1):
        for chosen in permutations(record, length):
            variable, _, _, end = chosen[-1]
            is_last = all(other[3] <= end for other in record if other[0] == variable)
            if (is_last or now - end <= gap) and all(
                one[2:] <= two[2:] and two[2] - one[3] <= gap for one, two in pairwise(chosen)
            ):
                pairs = tuple(
                    "b" if one[3] < two[2] else "c" for one, two in combinations(chosen, 2)
                )
                patterns.add((tuple(interval[:2] for interval in chosen), pairs))
    return patterns


def possible(times, bands, now, gap, max_states):
    """The patterns that some values would show, given each variable's times of measurement."""
    courses = [
        [list(zip(own, values, strict=True)) for values in product(range(bands), repeat=len(own))]
        for own in times
    ]
    records = (intervals(dict(enumerate(chosen))) for chosen in product(*courses))
    return set().union(*(shown(record, now, gap, max_states) for record in records))


def suffix(pattern, dropped):
    states, pairs = pattern
    places = combinations(range(len(states)), 2)
    return states[dropped:], tuple(
        pair for (first, _), pair in zip(places, pairs, strict=True) if first >= dropped
    )


def beta(x, y):
    return Fraction(factorial(x - 1) * factorial(y - 1), factorial(x + y - 1))


@cache
def likelihoods(a, b, c, d):
    population, successes, draws = a + b + c + d + 2, a + c + 1, a + b + 1
    ways = sum(comb(successes, k) * comb(population - successes, draws - k) for k in range(a + 1))
    q = Fraction(ways, comb(population, draws))
    apart = beta(a + 1, b + 1) * beta(c + 1, d + 1)
    return beta(a + c + 1, b + d + 1), 2 * apart * q, 2 * apart * (1 - q)


def score(a, b, c, d):
    equal, higher, lower = likelihoods(a, b, c, d)
    return higher / (equal + higher + lower)


def frequent(records, labels, *, now, gap, support, max_states, lossy=False):
    """{(pattern, class): (records in the class, outside it, scores against each proper suffix)}."""
    held = [shown(record, now, gap, max_states) for record in records]

    @cache
    def counts(pattern, label):
        classes = [own for own, patterns in zip(labels, held, strict=True) if pattern in patterns]
        return classes.count(label), len(classes) - classes.count(label)

    def against(pattern, group, label):
        (a, b), (inside, outside) = counts(pattern, label), counts(group, label)
        return a, b, inside - a, outside - b

    def protective(pattern, label):
        equal, higher, lower = likelihoods(*against(pattern, ((), ()), label))
        return lower > max(equal, higher)

    result = {}
    for label in set(labels):
        min_count = ceil(Fraction(str(support)) * labels.count(label))
        for pattern in set().union(*held) - {((), ())}:
            if counts(pattern, label)[0] < min_count:
                continue
            suffixes = [suffix(pattern, dropped + 1) for dropped in range(len(pattern[0]))]
            if not (lossy and any(protective(one, label) for one in suffixes[:-1])):
                scores = [score(*against(pattern, one, label)) for one in suffixes]
                result[pattern, label] = (*counts(pattern, label), scores)
    return result


def confirmed(observed, shuffles):
    """For up to three states. Each argument lists (length, score); `shuffles` has 99 such lists."""

    def bar(length):
        maxima = [max((s for n, s in one if n == length), default=-1) for one in shuffles]
        return sorted(maxima)[-3 if length == 1 else -1]

    def false_rate(length, cut):
        chance = sum(n == length and s >= cut for one in shuffles for n, s in one)
        return Fraction(chance + 1, 100) / sum(n == length and s >= cut for n, s in observed)

    if not any(own > bar(length) for length, own in observed):
        return [False] * len(observed)
    cuts = [(n, s) for n, s in observed if false_rate(n, s) <= Fraction(5, 100)]
    return [any(n == length and own >= s for n, s in cuts) for length, own in observed]
