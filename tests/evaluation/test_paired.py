import numpy as np
import pytest
from scipy import stats

from answerpath.evaluation.paired import equivalence_bound, holm, paired_difference, sign_flip


def scipy_p(differences, resamples):
    test = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, rng=0
    )
    return test.pvalue


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_p_is_scipys(seed):
    chance = np.random.default_rng(seed)
    differences = chance.choice([-1, -0.5, 0, 0.25, 1], 11) if seed % 2 else chance.normal(0.2, 0.5, 11)
    assert sign_flip(differences) == (pytest.approx(scipy_p(differences, np.inf)), True)


def test_right_or_wrong_scores_give_the_binomial_test_at_any_size():
    p = stats.binomtest(1100, 2100).pvalue
    assert sign_flip([1] * 1100 + [-1] * 1000 + [0] * 50) == (pytest.approx(p), True)


def test_the_sampled_p_and_the_interval_are_near_scipys():
    differences = np.random.default_rng(0).normal(0.03, 0.3, 125)
    ours = paired_difference(differences)
    interval = stats.bootstrap((differences,), np.mean, method="percentile", rng=0).confidence_interval
    assert (ours.p, ours.exact) == (pytest.approx(scipy_p(differences, 9999), abs=0.02), False)
    assert (ours.low, ours.high) == pytest.approx(interval, abs=0.005)
    ends = stats.t.interval(0.9, 124, differences.mean(), stats.sem(differences))
    assert equivalence_bound(differences) == pytest.approx(max(map(abs, ends)), abs=0.005)


def test_p_is_never_zero_and_is_one_with_no_difference():
    assert sign_flip(np.linspace(0.5, 1, 200))[0] == 1e-4
    assert sign_flip([1] * 2000)[0] > 0
    assert paired_difference([0, 0, 0]).p == 1


def test_five_percent_of_null_tests_reject():
    chance, tests = np.random.default_rng(1), 1000
    difficulty = chance.beta(0.5, 0.5, (tests, 24))
    first, second = (np.clip(difficulty + chance.normal(0, 0.3, difficulty.shape), 0, 1) for _ in range(2))
    rejected = sum(sign_flip(row, seed)[0] < 0.05 for seed, row in enumerate(second - first))
    low, high = stats.binom.interval(0.99, tests, 0.05)
    assert low <= rejected <= high


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.8]) == [1, 1]
