import numpy as np
import pandas as pd
import pytest
from scipy import stats

from polymerid.survey.counting.counts import count_groups, count_samples
from polymerid.survey.counting.intervals import WeightedCount, poisson_interval, proportion_interval
from polymerid.survey.counting.sieves import with_empty_sieves
from polymerid.survey.samples import sample
from polymerid.survey.settings import Counting

MATERIALS = {"PE": "plastic", "PET": "plastic", "CELLULOSE": "natural", "unknown": "unknown"}


def Sample(name, blank=False, amount=np.nan, unit="", share=1.0, batch=""):
    return sample.Sample(name, [sample.Fraction(name, share)], blank, amount, unit, batch)


def sieved(name, shares, blank=False, amount=np.nan):
    """Its fractions are called NAME/SIEVE."""
    fractions = [
        sample.Fraction(f"{name}/{sieve}", shares[sieve], {"fraction": sieve}) for sieve in shares
    ]
    return sample.Sample(name, fractions, blank, amount, "L", is_sieved=True)


def tables(tally, samples):
    fractions = with_empty_sieves(
        sample.fraction_table(samples, ["fraction"]).assign(station="one")
    )
    rows = [(*key, MATERIALS[key[1]]) for key, count in tally.items() for _ in range(count)]
    particles = pd.DataFrame(rows, columns=["sample", "polymer", "material"])
    particles = particles[particles["sample"].isin(fractions.index)]
    return particles, fractions.index.get_indexer(particles["sample"]), fractions


def by_polymer(tally, *samples):
    return count_samples(*tables(tally, samples), "polymer").set_index(["sample", "polymer"])


def pooled(tally, *samples, by="station"):
    return count_groups(*tables(tally, samples), Counting((by,)), "polymer").set_index("polymer")


def test_poisson_intervals_are_garwoods():
    low, high = poisson_interval(np.array([0, 1, 10, 100]))
    assert low == pytest.approx([0, 0.0253, 4.7954, 81.364], abs=1e-3)
    assert high == pytest.approx([3.6889, 5.5716, 18.390, 121.627], abs=1e-3)


@pytest.mark.parametrize(("count", "in_blanks"), [(0, 0), (0, 4), (3, 0), (9, 2), (40, 55)])
def test_the_blank_test_is_scipys_exact_binomial(count, in_blanks):
    total = count + in_blanks
    expected = stats.binomtest(count, total, 0.2, "greater").pvalue if total else 1
    tally = {("a", "PE"): count, ("b", "PE"): in_blanks, ("far", "PE"): 1}
    samples = Sample("a", share=0.5), Sample("b", True), Sample("c", True), Sample("far")
    assert by_polymer(tally, *samples).loc["a", "PE"].p_value == pytest.approx(expected)


def test_concentration_allows_for_the_share_analysed():
    row = by_polymer({("a", "PE"): 10}, Sample("a", False, 4.0, "L", 0.25)).loc["a", "PE"]
    assert (row.estimated_total, row.concentration, row.unit) == (40, 10, "L")
    assert (row.concentration_low, row.concentration_high) == pytest.approx((4.795, 18.39), 1e-3)


def test_only_a_clear_excess_stands_above_the_blanks():
    tally = {("a", "PE"): 12, ("a", "PET"): 4, ("b", "PET"): 3}
    above = by_polymer(tally, Sample("a"), Sample("b", blank=True))["above_blank"]
    assert above["a"].to_dict() == {"PE": True, "PET": False}
    assert above["b"].isna().all()


def test_a_blank_of_which_little_was_analysed_weighs_more():
    tally = {("a", "PE"): 20, ("b", "PE"): 2}
    row = by_polymer(tally, Sample("a"), Sample("b", blank=True, share=0.1)).loc["a", "PE"]
    assert row.expected_from_blanks == pytest.approx(20)
    assert not row.above_blank


def test_clean_blanks_do_not_hide_a_dirty_one():
    blanks = [Sample(name, blank=True) for name in "bcd"]
    row = by_polymer({("a", "PE"): 25, ("b", "PE"): 30}, Sample("a"), *blanks).loc["a", "PE"]
    assert row.p_value < 0.05
    assert "one blank holds as many" in row.reason
    assert not row.above_blank


def test_without_blanks_nothing_is_claimed():
    assert by_polymer({("a", "PE"): 99}, Sample("a"))["above_blank"].isna().all()


def test_totals_keep_plastics_apart():
    tally = {("a", "PE"): 2, ("a", "PET"): 3, ("a", "CELLULOSE"): 7, ("a", "unknown"): 1}
    totals = count_samples(*tables(tally, [Sample("a")]), "material").set_index("material")
    assert totals["count"].to_dict() == {"plastic": 5, "natural": 7, "unknown": 1}


def test_composition_has_the_exact_binomial_interval():
    tally = {("a", "PE"): 2, ("a", "PET"): 3, ("a", "CELLULOSE"): 7}
    rows = by_polymer(tally, Sample("a", share=0.3)).loc["a"]
    for column, whole in (("percent", 12), ("percent_of_plastics", 5)):
        expected = 100 * np.array([2 / whole, *stats.binomtest(2, whole).proportion_ci()])
        found = rows.loc["PE", [column, f"{column}_low", f"{column}_high"]]
        assert list(found) == pytest.approx(expected)
    assert np.isnan(rows.loc["CELLULOSE", "percent_of_plastics"])


def test_fractions_add_up_over_one_volume_and_samples_pool_theirs():
    tally = {("s/fine", "PE"): 5, ("s/coarse", "PE"): 4, ("other", "PET"): 6, ("b", "PE"): 1}
    row = pooled(
        tally,
        sieved("s", {"fine": 0.25, "coarse": 1}, amount=10),
        Sample("other", False, 2, "L"),
        Sample("b", True, 99, "L"),
    ).loc["PE"]
    assert (row["count"], row.estimated_total, row.amount, row.samples) == (9, 24, 12, 2)
    assert (row.concentration, row.share, row.corrected_concentration) == (2, 0.8, 21 / 12)


def test_equal_shares_give_the_exact_poisson_interval():
    samples = (Sample(name, False, 1, "L", 0.5) for name in "ab")
    row = pooled({("a", "PE"): 7, ("b", "PE"): 3}, *samples).loc["PE"]
    assert (row.concentration_low, row.concentration_high) == pytest.approx((4.7954, 18.39), 1e-4)


@pytest.mark.parametrize("other", [Sample("b"), Sample("b", False, 1, "kg")])
def test_a_missing_or_other_unit_gives_no_concentration(other):
    row = pooled({("a", "PE"): 7}, Sample("a", False, 1, "L"), other).loc["PE"]
    assert (row.estimated_total, np.isnan(row.concentration), row.unit) == (7, True, "")


@pytest.mark.parametrize("totals", [(40, 2, 1), (5, 20, 60), (300, 100, 10)])
def test_intervals_cover_with_different_shares(totals):
    shares, totals, random = np.array([0.1, 0.5, 1]), np.array(totals), np.random.default_rng(0)
    part, rest = (
        WeightedCount(counts @ (1 / shares), counts @ shares**-2, np.array(10))
        for counts in (random.poisson(mean * shares, (3000, 3)) for mean in (totals, totals[::-1]))
    )
    for (low, high), truth in (
        (part.interval(), totals.sum()),
        (proportion_interval(part, rest), 0.5),
    ):
        assert ((low <= truth) & (truth <= high)).mean() > 0.945


def test_blanks_serve_their_batch_and_those_without_one_serve_all():
    tally = {("a", "PE"): 9, ("b1", "PE"): 2, ("b2", "PE"): 6, ("air", "PE"): 1}
    samples = [Sample("a", batch="1"), Sample("c", batch="3"), Sample("d")]
    samples += [Sample("b1", True, batch="1"), Sample("b2", True, batch="2")]
    expected = by_polymer(tally, *samples)["expected_from_blanks"]
    np.testing.assert_array_equal(expected[:3], [2, np.nan, 4])
    expected = by_polymer(tally, *samples, Sample("air", True))["expected_from_blanks"]
    assert list(expected[:3]) == pytest.approx([1.5, 1, 3])


def test_a_sieved_blank_serves_fraction_by_fraction():
    samples = [sieved(name, {"1": 1, "2": 1}, name == "b") for name in "ab"]
    rows = by_polymer({("b/1", "PE"): 8, ("b/2", "PE"): 2}, *samples)
    assert list(rows["expected_from_blanks"][:2]) == [8, 2]


@pytest.mark.parametrize(
    ("in_blanks", "limit"),
    [([4], 4 + 3 + 4.65 * 2), ([2, 4, 6], 4 + 3 + 3.29 * 2 * (4 / 3) ** 0.5)],
)
def test_the_minimum_detectable_amount_is_open_specys(in_blanks, limit):
    tally = {(str(place), "PE"): count for place, count in enumerate(in_blanks)}
    samples = [
        Sample("a", False, 4, "L", 0.5),
        *(Sample(name, True, share=0.5) for name, _ in tally),
    ]
    for row in by_polymer(tally, *samples).loc["a", "PE"], pooled(tally, *samples).loc["PE"]:
        assert row.minimum_detectable_count == pytest.approx(limit)
        assert row.minimum_detectable_concentration == pytest.approx(limit / 2)


@pytest.mark.parametrize("sieves", [None, "xyz", "1x", "12", "123"])
def test_a_sieved_blank_is_one_blank_for_a_whole_sample(sieves):
    own = sieved("a", dict.fromkeys(sieves, 1)) if sieves else Sample("a")
    tally = {(own.fractions[0].name, "PE"): 13, ("b/1", "PE"): 4, ("b/2", "PE"): 3}
    row = pooled(tally, own, sieved("b", {"1": 1, "2": 1}, blank=True)).loc["PE"]
    assert row.expected_from_blanks == pytest.approx(7)
    assert not row.above_blank
    if sieves != "123":  # Its third sieve may hold some, though the blank's had none.
        assert row.p_value == pytest.approx(stats.binomtest(13, 20, 0.5, "greater").pvalue)


def test_a_sieve_is_divided_by_all_the_sieved_samples_and_sorted_by_size():
    tally = {("a/1 mm", "PE"): 6, ("a/300um", "PE"): 3, ("b/0.5-1 mm", "PE"): 9, ("c", "PE"): 1}
    first = sieved("a", {"1 mm": 1, "300um": 1, ">5 mm": 1}, amount=10)
    second = sieved("b", {"0.5-1 mm": 1, "300 µm": 1}, amount=20)
    rows = pooled(tally, first, second, Sample("c", False, 100, "L"), by="fraction")
    assert list(rows["fraction"]) == ["300um", "0.5-1 mm", "1 mm", ">5 mm", ""]
    assert list(rows["concentration"]) == [3 / 30, 9 / 30, 6 / 30, 0, 1 / 100]
