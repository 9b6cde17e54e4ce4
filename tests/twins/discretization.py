"""The discretizations, straight from their definitions. `rows` are lists with None for gaps."""

import math
import statistics
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise

from scipy.stats import norm


def pooled(rows):
    return sorted(value for row in rows for value in row if value is not None)


def quantile(values, share):
    place = share * (len(values) - 1)
    lower, upper = values[math.floor(place)], values[math.ceil(place)]
    return lower + (upper - lower) * float(place % 1)


def mean_sd(rows):
    values = pooled(rows)
    return [statistics.mean(values) + k * statistics.stdev(values) for k in (-2, -1, 1, 2)]


def percentiles(rows):
    return sorted({quantile(pooled(rows), Fraction(p, 100)) for p in (10, 25, 75, 90)})


def equal_width(rows):
    values = pooled(rows)
    return [min(values) + k * (max(values) - min(values)) / 5 for k in range(1, 5)]


def equal_frequency(rows):
    return sorted({quantile(pooled(rows), Fraction(k, 5)) for k in range(1, 5)})


def sax(rows):
    values = pooled(rows)
    return [norm.ppf(k / 5, statistics.mean(values), statistics.stdev(values)) for k in range(1, 5)]


def band_of(value, cuts):
    return sum(value >= cut for cut in cuts)


def spread_within(rows, cuts):
    clusters = {}
    for value in pooled(rows):
        clusters.setdefault(band_of(value, cuts), []).append(value)
    means = {band: sum(cluster) / len(cluster) for band, cluster in clusters.items()}
    return sum((value - means[band]) ** 2 for band in clusters for value in clusters[band])


def min_spread_within(rows):
    choices = sorted(set(pooled(rows)))[1:]
    return min(spread_within(rows, cuts) for cuts in combinations(choices, min(4, len(choices))))


def weight(points):
    return sum(share for _, _, share in points)


def bits(points):
    by_class = Counter()
    for _, label, share in points:
        by_class[label] += share
    total = sum(by_class.values())
    return -sum(part / total * math.log2(part / total) for part in by_class.values())


def passes_mdl(gain, left, right):
    both = left + right
    k, k1, k2 = (len({label for _, label, _ in part}) for part in (both, left, right))
    delta = math.log2(3**k - 2) - (k * bits(both) - k1 * bits(left) - k2 * bits(right))
    return gain > (math.log2(max(weight(both) - 1, 1)) + delta) / weight(both)


def entropy(rows, outcome):
    """The cuts, and whether the first one passed the MDL test."""
    points = [
        (value, label, Fraction(1, len(pooled([row]))))
        for row, label in zip(rows, outcome, strict=True)
        for value in pooled([row])
        if label >= 0
    ]
    min_weight = weight(points) / 20
    cuts = []
    while len(cuts) < 4:
        options = []
        for band in range(len(cuts) + 1):
            inside = [point for point in points if band_of(point[0], cuts) == band]
            for a, b in pairwise(sorted({value for value, _, _ in inside})):
                left = [point for point in inside if point[0] <= a]
                right = [point for point in inside if point[0] >= b]
                if min(weight(left), weight(right)) >= min_weight:
                    after = weight(left) * bits(left) + weight(right) * bits(right)
                    gain = bits(inside) - after / weight(inside)
                    options.append((weight(inside) * gain, (a + b) / 2, gain, left, right))
        if not options:
            break
        _, cut, gain, left, right = first_best(options)
        if not passes_mdl(gain, left, right):
            return (sorted(cuts), True) if cuts else ([cut], False)
        cuts.append(cut)
    return sorted(cuts), True


def first_best(options):
    top = max(option[0] for option in options)
    return next(option for option in options if option[0] >= top - 1e-11)


def greedy(rows, score, max_cuts):
    values = pooled(rows)
    candidates = sorted({values[p * len(values) // 100] for p in range(1, 100)} if values else ())
    cuts, path = [], []
    for _ in range(max_cuts):
        options = []
        for candidate in candidates:
            trial = sorted([*cuts, candidate])
            sizes = Counter(band_of(value, trial) for value in values)
            if all(20 * sizes[band] >= len(values) for band in range(len(trial) + 1)):
                options.append((score(trial), trial))
        if not options:
            break
        path.append(first_best(options))
        cuts = path[-1][1]
    return path


def persist(rows):
    def divergence(p, q):
        return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))

    def score(cuts):
        bands = [band_of(value, cuts) for value in pooled(rows)]
        steps = [
            (band_of(a, cuts), band_of(b, cuts))
            for row in rows
            for a, b in pairwise(row)
            if a is not None and b is not None
        ]
        scores = []
        for band in range(len(cuts) + 1):
            share = bands.count(band) / len(bands)
            staying = (steps.count((band, band)) + share) / (sum(a == band for a, _ in steps) + 1)
            size = (divergence(staying, share) + divergence(share, staying)) / 2
            scores.append(math.copysign(size, staying - share))
        return statistics.mean(scores)

    path = greedy(rows, score, 4)
    return first_best(path)[1] if path else []


def td4c(rows, outcome):
    by_class = {}
    for row, label in zip(rows, outcome, strict=True):
        if label >= 0 and pooled([row]):
            by_class.setdefault(label, []).extend(pooled([row]))

    def angle(p, q):
        dot = sum(p[band] * q[band] for band in p)
        lengths = sum(n * n for n in p.values()) * sum(n * n for n in q.values())
        return math.atan2(math.sqrt(lengths - dot * dot), dot)

    def score(cuts):
        counts = [Counter(band_of(value, cuts) for value in one) for one in by_class.values()]
        return sum(angle(p, q) for p, q in combinations(counts, 2))

    path = greedy(list(by_class.values()), score, 2)
    return path[-1][1] if path else []
