"""The `lda.priors` setting."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.methods.blocks import Array

SMALLEST_RATIO = 1e-308  # below it, a prior may round to 0, which stands for a class without rows


def resolve_priors(setting: str | Mapping[str, float] | Array, classes: Sequence[str], counts: Array) -> Array:
    """The priors (K,) that `lda.priors` means, for classes with these `counts` of rows."""
    if isinstance(setting, str):
        weights = counts if setting == "proportional" else np.ones(len(counts))
    elif not isinstance(setting, Mapping):
        weights = setting
    elif set(setting) == set(classes):
        weights = _given_weights(setting, classes)
    else:
        raise Refusal(
            f"`lda.priors` names {listing(setting)}, but the classes are {listing(classes) or 'none'}. "
            "Give one prior for each class, with its name in quotes."
        )
    return weights / (weights.sum() or 1)


def _given_weights(setting: Mapping[str, float], classes: Sequence[str]) -> Array:
    weights = np.array([setting[name] for name in classes], float)
    largest = weights.max(initial=0)
    if np.any(weights / largest < SMALLEST_RATIO):
        raise Refusal(
            f"In `lda.priors`, the smallest weight must be at least {SMALLEST_RATIO:g} of the largest. "
            "To leave a class out, use `rows.drop`."
        )
    # So that the sum cannot overflow. Scaling by a power of 2 changes no digit of the priors.
    _, exponent = np.frexp(largest)
    return np.ldexp(weights, -exponent)
