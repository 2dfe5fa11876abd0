"""The usual mistakes in the usual rules, each written out so that its numbers can be matched."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from talweg.analysis.compare.trials import Trial

# (options, slips, trial, points) -> the update from each point
Rule = Callable[[Mapping[str, Any], Collection[str], Trial, np.ndarray], Iterator[np.ndarray]]

# Any rule can make these two.
HINTS = {
    "sign": "The sign is wrong: your update goes uphill.",
    "forgets": "The state is not kept: every step is taken as if it were the first. Store it for the next call.",
    "uncorrected": "There is no bias correction. Divide each average by 1 − βᵗ, with its own β.",
    "m_uncorrected": "The gradient's average has no bias correction. Divide it by 1 − β₁ᵗ.",
    "s_uncorrected": "The squared gradient's average has no bias correction. Divide it by 1 − β₂ᵗ.",
    "corrected": "It has a bias correction, which this rule does not.",
    "stores_corrected": "The bias correction is stored in the state, so it is applied again at every step.",
    "t_stuck": "The step count t is not kept in the state: the bias correction always has t = 1.",
    "t_early": "The step count t begins at 0, so the bias correction divides by zero. Raise t before you use it.",
    "t_late": "The step count t begins at 2 in the bias correction. At the first step it is 1.",
    "b1_twice": "The squared gradient's average is corrected with β₁. Divide it by 1 − β₂ᵗ.",
    "t_times": "The bias correction has β times t. It needs β to the power t.",
    "eps_inside": "ε is inside the square root. Add it after: √s + ε.",
    "eps_early": "ε is added before the root is corrected for bias, as in Keras. Here it is added after.",
    "no_eps": "The divisor has no ε (epsilon), so a zero gradient would be divided by zero.",
    "no_root": "The square root is missing from the divisor.",
    "unsquared": "The gradient is not squared, so the root is taken of a negative number.",
    "norm": "The squares are summed over all entries. Keep one for each entry of w.",
    "s_stale": "It divides by the old squared gradients. Update them first.",
    "s_added": "The new average of squares is added to the old one. It should replace it: =, not +=.",
    "m_lost": "Part of the state is not kept: the gradient's average is zero again at every step.",
    "s_lost": "Part of the state is not kept: the squared gradients are forgotten after every step.",
    "swapped": "β₁ and β₂ are swapped. β₁ belongs to the gradient, and β₂ to its square.",
    "reversed": "The average's weights are swapped. The old value gets the decay, and the new one gets 1 − decay.",
    "unweighted": "The new squared gradient lacks its weight, 1 − decay.",
    "summed": "The squared gradients are summed and never decay, as in AdaGrad.",
    "other_max": "It differs in AMSGrad, which divides by the largest average so far.",
    "coupled": "Weight decay is added to the gradient, as in Adam with L2. AdamW keeps it out of the averages.",
    "decoupled": "Weight decay is kept out of the averages, as in AdamW. This rule adds it to the gradient.",
    "no_decay": "There is no weight decay.",
    "averaged": "This is the other form of momentum, an average: v ← μv + (1 − μ)g. Here it is a sum: v ← μv + g.",
    "ahead": "This is Nesterov's form of momentum, which steps by g + μv. Plain momentum steps by v.",
    "plain": "This is plain momentum. With the gradient taken at w, Nesterov's form steps by g + μv.",
    "textbook": 'This is the other form of Nesterov, with the gradient taken ahead of w. Compare with form="textbook".',
    "framework": 'This is the other form of Nesterov, in which w is the look-ahead point. Use form="framework".',
    "stale": "It steps by the old velocity. Update the velocity first.",
    "reversing": "The old velocity has the wrong sign, so the momentum pushes back.",
    "last_added": "The old velocity is added in the step. Subtract it: (1 + μ)v − μ·v_old.",
    "rate_twice": "The learning rate is applied twice: in the velocity, and again in the step.",
}


def _heavy_ball(
    options: Mapping[str, Any], slips: Collection[str], trial: Trial, points: np.ndarray
) -> Iterator[np.ndarray]:
    lr, mu, v = options["lr"], options["momentum"] * (-1 if "reversing" in slips else 1), 0 * trial.start
    form = next((name for name in ("plain", "ahead", "textbook", "framework") if name in slips), options.get("form"))
    for done, w in enumerate(points):
        last = v * ("forgets" not in slips)
        probe = w - lr * mu * last if form == "textbook" else w
        g = trial.gradient(done, probe) + options["weight_decay"] * ("no_decay" not in slips) * probe
        g = g * (1 - mu) if "averaged" in slips else g
        v = mu * last + g
        used = last if "stale" in slips else v
        ahead = g + mu * (used + 2 * last * ("last_added" in slips))
        yield -(lr ** (1 + ("rate_twice" in slips))) * (ahead if form in ("ahead", "framework") else used)


def _adaptive(is_decoupled: bool) -> Rule:
    """Adam, of which RMSProp lacks the first average and the correction, and AdaGrad the decay as well."""

    def rule(options: Mapping[str, Any], slips: Collection[str], trial: Trial, points: np.ndarray) -> Iterator[Any]:
        b1, b2 = options.get("beta1", 0), options.get("beta2", options.get("decay", 1))
        b1, b2 = (b2, b1) if "swapped" in slips else (1 - b1 if b1 else 0, 1 - b2) if "reversed" in slips else (b1, b2)
        kept, added = (1, 1) if b2 == 1 or "summed" in slips else (b2, 1 if "unweighted" in slips else 1 - b2)
        corrects = options.get("bias_correction", False) != ("uncorrected" in slips or "corrected" in slips)
        eps, decay = options["eps"] * ("no_eps" not in slips), options["weight_decay"] * ("no_decay" not in slips)
        is_apart = is_decoupled != ("coupled" in slips or "decoupled" in slips)
        m = s = largest = 0 * trial.start
        for done, w in enumerate(points):
            g = trial.gradient(done, w) + decay * w * (not is_apart)
            t = 1 if {"forgets", "t_stuck"} & {*slips} else done + 1 + ("t_late" in slips) - ("t_early" in slips)
            m = b1 * m * (not {"forgets", "m_lost"} & {*slips}) + (1 - b1) * g
            last, new = s * (not {"forgets", "s_lost"} & {*slips}), g if "unsquared" in slips else g**2
            s = (kept + ("s_added" in slips)) * last + added * (new.sum() if "norm" in slips else new)
            used = last if "s_stale" in slips else s
            largest = np.maximum(largest * ("forgets" not in slips), used)
            p1, p2 = (b * t if "t_times" in slips else b**t for b in (b1, b1 if "b1_twice" in slips else b2))
            c1 = 1 - p1 if corrects and "m_uncorrected" not in slips else 1
            c2 = 1 - p2 if corrects and "s_uncorrected" not in slips else 1
            square = (largest if options.get("amsgrad", False) != ("other_max" in slips) else used) / c2
            root = square if "no_root" in slips else np.sqrt(square + eps * ("eps_inside" in slips))
            divisor = root + eps * ("eps_inside" not in slips) / (np.sqrt(c2) if "eps_early" in slips else 1)
            yield -options["lr"] * (m / c1 / divisor + decay * w * is_apart)
            if "stores_corrected" in slips:
                m, s = m / c1, s / c2

    return rule


class Family(NamedTuple):
    rule: Rule
    # Of two that give the same numbers, the earlier is named.
    slips: tuple[str, ...]


_OF_MOMENTUM = ("averaged", "stale", "reversing", "rate_twice", "no_decay")
_OF_A_DIVISOR = ("eps_inside", "no_eps", "no_root", "s_lost", "no_decay", "unsquared", "norm", "s_stale", "s_added")
_OF_ADAM = (
    *("uncorrected", "m_uncorrected", "s_uncorrected", "corrected", "stores_corrected", "t_stuck", "t_early", "t_late"),
    *(*_OF_A_DIVISOR, "eps_early", "m_lost", "swapped", "reversed", "other_max", "b1_twice", "t_times"),
)
# By built-in optimizer.
FAMILIES = {
    "momentum": Family(_heavy_ball, ("ahead", "textbook", *_OF_MOMENTUM)),
    "nesterov": Family(_heavy_ball, ("plain", "textbook", "framework", *_OF_MOMENTUM, "last_added")),
    "adagrad": Family(_adaptive(False), _OF_A_DIVISOR),
    "rmsprop": Family(_adaptive(False), (*_OF_A_DIVISOR, "corrected", "reversed", "unweighted", "summed")),
    "adam": Family(_adaptive(False), (*_OF_ADAM, "decoupled")),
    "adamw": Family(_adaptive(True), (*_OF_ADAM, "coupled")),
}


def possible(name: str, options: Mapping[str, Any]) -> list[str]:
    """The slips that a rule can make, if it is meant to be this built-in."""
    idle = "corrected" if options.get("bias_correction") else "uncorrected", options.get("form")
    return [
        "sign",
        "forgets",
        *(slip for slip in (FAMILIES[name].slips if name in FAMILIES else ()) if slip not in idle),
    ]
