"""Key findings and families from their definitions, one pattern and one patient at a time."""

import numpy as np
import statsmodels.api as sm


def occurs(timing, first, second, slots, whole_slots):
    """`first` and `second` are the sets of slots in which a patient has each state."""
    half, run = slots // 2, max(2, slots // 2)
    return {
        "ever": bool(first),
        "late": any(slot >= half for slot in first),
        "end": slots - 1 in first,
        "sustained": any(set(range(at, at + run)) <= first for at in range(whole_slots - run + 1)),
        "both_halves": any(a < half <= b for a in first for b in first),
        "together": bool(first & second),
        "then": any(a < b for a in first for b in second),
    }[timing]


def poisson(shown, event, covariates):
    """The ratio and the difference with their intervals. The latter is by the delta method."""
    design = np.c_[shown, np.ones(len(event)), covariates].astype(float)
    model = sm.GLM(event.astype(float), design, sm.families.Poisson())
    fit = model.fit(cov_type="HC0", tol=1e-12)
    sides = design[shown], design[shown] * (np.arange(design.shape[1]) > 0)
    (with_, without) = risks = [np.exp(side @ fit.params) for side in sides]
    gradient = (risks[0] @ sides[0] - risks[1] @ sides[1]) / shown.sum()
    difference, error = np.mean(with_ - without), np.sqrt(gradient @ fit.cov_params() @ gradient)
    ratio = np.exp([fit.params[0], *fit.conf_int()[0]])
    return [*ratio, *(difference + 1.959963984540054 * error * np.array([0, -1, 1]))]


def logistic(event, covariates):
    design = np.c_[np.ones(len(event)), covariates]
    return sm.GLM(event.astype(float), design, sm.families.Binomial()).fit()


def chi_square(fit, shown):
    return float(np.ravel(fit.score_test(exog_extra=shown[:, None].astype(float))[0])[0])


def pick_forward(shown, event, covariates, handicaps, draws, seed):
    """Every model is fitted in full, also to each drawn outcome."""
    random, picks = np.random.default_rng(seed), []

    def strengths(outcome):
        fit = logistic(outcome, np.c_[covariates, shown[picks].T])
        open_ = (at for at in range(len(shown)) if at not in picks)
        return fit, {at: chi_square(fit, shown[at]) / handicaps[at] for at in open_}

    while True:
        fit, observed = strengths(event)
        drawn = (random.random(len(event)) < fit.fittedvalues for _ in range(draws))
        by_chance = np.array([max(strengths(outcome)[1].values()) for outcome in drawn])
        best = max(observed, key=observed.get)
        if (observed[best] > by_chance).mean() < 0.95:
            return picks
        picks.append(best)


def fold(sets, may_lead):
    def alike(one, other):
        return 2 * len(one & other) >= max(len(one | other), 1)

    leaders = []
    for at, own in enumerate(sets):
        if may_lead[at] and not any(alike(own, sets[leader]) for leader in leaders):
            leaders.append(at)
    return [next((at for at in leaders if alike(own, sets[at])), -1) for own in sets]
