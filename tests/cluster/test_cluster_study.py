"""A slice of the published comparison, and its rules of agreement."""

import numpy as np
import pytest

from validation.cluster_study import published, report
from validation.cluster_study.design import SCENARIOS, Population, draw_design, draw_replicate
from validation.cluster_study.methods import fit_all


def test_the_variance_of_a_prediction_is_that_of_the_drawn_rows():
    rng, population = np.random.default_rng(0), Population(2, 3, 8)
    x, beta = np.vstack([population.draw(rng) for _ in range(400)]), np.arange(8.0)
    assert population.variance_of(beta) == pytest.approx((x @ beta).var(), rel=0.03)


@pytest.mark.parametrize("scenario", ["A(a)", "B(a)"])
def test_one_replicate_is_within_the_spread_of_the_published_ones(scenario):
    replicate = draw_replicate(draw_design(scenario[0]), scenario, 0)
    assert replicate.design.clusters.sizes.max() == {"A": 10, "B": 34}[scenario[0]]
    at, fits = SCENARIOS.index(scenario), fit_all(replicate)
    for method, means in published.TEST_ERRORS.items():
        deviation = published.STANDARD_ERRORS[method][at] * np.sqrt(50)
        assert replicate.errors(fits[method])[0] == pytest.approx(means[at], abs=3 * deviation)


def test_a_cell_that_differs_is_shown_and_fails_unless_it_varies_too_much():
    errors = {name: np.add.outer(row, [-0.1, 0.1]) for name, row in published.TEST_ERRORS.items()}
    errors["CRL"][0] *= 1.2
    errors["CGL"][1] *= 1.2
    errors["EN"][0] *= 1.08
    cells = report.table_1(errors)
    assert [cell[:2] for cell in cells if cell.fails] == [("CRL", "A(a)")]
    text = report.markdown("", cells)
    assert "54 of 56 cells" in text
    assert "**13.33 (0.12)**" in text
    assert "- EN in A(a): +8.0%" in text
