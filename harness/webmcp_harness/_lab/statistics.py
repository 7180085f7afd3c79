"""Intervals and tests in which the page, not the run, is the unit of sampling."""

from collections.abc import Collection
from math import comb, sqrt
from statistics import NormalDist

SIGNIFICANCE_LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2)


def compute_effective_size(cluster_sizes: Collection[int]) -> float:
    """Return Kish's effective sample size, given that a cluster's members are fully correlated.

    For clusters of equal size, it is the number of clusters.
    """
    return sum(cluster_sizes) ** 2 / (sum(size**2 for size in cluster_sizes) or 1)


def compute_wilson_interval(share: float, sample_size: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval of `share`. It is (0, 1) if `sample_size` is 0."""
    if not sample_size:
        return 0, 1
    weight = _Z**2 / sample_size
    center = (share + weight / 2) / (1 + weight)
    radius = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(center - radius, 0), min(center + radius, 1)


def compute_sign_test_p_value(positive_count: int, negative_count: int) -> float:
    """Return the p-value of the exact two-sided sign test."""
    count = positive_count + negative_count
    tail = sum(comb(count, k) for k in range(min(positive_count, negative_count) + 1))
    return min(2 * tail / (1 << count), 1)
