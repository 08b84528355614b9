"""Sensitivity, survival, power and presets."""

import json

import pytest
from scipy import stats

import labile
from labile.cli.main import main
from labile.experiments import presets
from labile.experiments.catalogue import catalogue, evaluate, examples
from labile.tuning import survivals
from labile.tuning.contrast import contrast

ONE_PAIRING = 'before = "train a -> b intensity 1\\ntest a"\n'


def test_a_result_that_one_parameter_makes_is_all_its_own():
    first, *rest = labile.sensitivity(ONE_PAIRING, samples=64)
    assert (first.parameter, first.low, first.high) == (
        "learning_rate",
        pytest.approx(0.385),
        pytest.approx(0.715),
    )
    assert (first.total, first.alone) == pytest.approx((1, 1), abs=0.1)
    assert len(rest) > 60
    assert max(each.total for each in rest) < 1e-6
    assert labile.sensitivity(ONE_PAIRING, parameters=["window_h"], samples=16) == []


def test_shares_are_those_of_a_known_product():
    """With two parameters, the shares can be integrated over a grid."""
    names = ["risk_share", "half_dose"]
    cells = {"risk_share": "0.49:0.91:60", "half_dose": "0.21:0.39:60"}
    options = {"values": {"dose": 0.3}}
    loss = labile.sweep("nader", cells, subjects=1, **options)._grid.typical(
        *contrast(examples()["nader"]).sides
    )
    exact = [loss.mean(axis=other).var() / loss.var() for other in (1, 0)]
    found = {e.parameter: e.alone for e in labile.sensitivity("nader", parameters=names, **options)}
    assert [found[name] for name in names] == pytest.approx(exact, abs=0.02)
    assert 0.3 < exact[0] < 0.7


def test_a_finding_survives_over_the_values_at_which_it_is_reproduced(monkeypatch):
    few = {name: catalogue()[name] for name in ("late-drug", "stdp-window", "best-gap")}
    monkeypatch.setattr(survivals, "catalogue", lambda: few)
    late, untouched, missed = labile.survival("window_h", over=[3, 9, 24])
    assert late.reproduced == {3: True, 6: True, 9: True, 24: False}
    assert not evaluate(few["late-drug"], {"window_h": 24}).reproduced
    assert [(e.low, e.high) for e in (late, untouched, missed)] == [(3, 9), (3, 24), (None, None)]
    with pytest.raises(labile.LabileError, match="at most 50"):
        survivals.tried("hop", "0:1:51", {})


def test_power_is_near_the_textbooks_for_the_same_effect():
    found = labile.power("propranolol")

    def textbook(size):
        freedom, shift = 2 * size - 2, abs(found.g) * (size / 2) ** 0.5
        return stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, shift)

    for size in (12, 32, found.subjects, 100):
        assert found.by_size[size] == pytest.approx(textbook(size), abs=0.04)
    assert found.by_size[found.subjects] >= 0.8 > textbook(found.subjects - 5)
    assert labile.power("propranolol", target=0.95, alpha=0.01).subjects > 2 * found.subjects


def test_no_size_finds_an_effect_that_is_not_there():
    found = labile.power("nader", group="drug only", against="saline only")
    assert found.subjects is None
    assert found.by_size[48] == pytest.approx(0.025, abs=0.015)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: labile.power(ONE_PAIRING), "needs two groups"),
        (lambda: labile.power("nader", target=1), "The power must be"),
        (lambda: labile.power("nader", group="drug only", against="Drug Only"), "with itself"),
        (lambda: labile.power("nader", test="never"), "Unknown test 'never'"),
        (lambda: labile.sensitivity("nader", parameters=["decay"]), "is a choice"),
        (lambda: labile.sensitivity("nader", parameters="hop"), "in a list"),
        (lambda: labile.sensitivity("nader", parameters=5), "in a list"),
        (lambda: labile.sensitivity("nader", spread=0), "The spread must be"),
        (lambda: labile.sensitivity("nader", threads=0), "number of threads"),
        (lambda: labile.survival("window_h", seed=-1), "The seed"),
        (lambda: labile.survival("delay"), "Unknown parameter 'delay'"),
    ],
)
def test_a_bad_question_is_explained(ask, message):
    with pytest.raises(labile.LabileError, match=message):
        ask()


def test_every_finding_has_a_result_to_tune():
    for finding in catalogue().values():
        result = contrast(finding.protocol)
        assert all(s.probe in finding.protocol.groups[s.group].probes for s in result.sides)


def test_groups_that_are_tested_in_two_contexts_are_compared_at_that_test():
    result = contrast(catalogue()["renewal"].protocol)
    assert result.of.probe.context != result.against.probe.context
    assert labile.power("renewal").subjects < 10


def test_a_preset_is_read_back_and_used_by_the_command(tmp_path, capsys):
    preset = presets.Preset('no "risk"', {"risk_share": 0.0, "decay": "exponential"})
    assert presets.read(preset.text(), "x") == preset
    (tmp_path / "p.toml").write_text(preset.text(), "utf-8")
    assert main(["power", "nader", "--json", "--preset", str(tmp_path / "p.toml")]) == 0
    assert json.loads(capsys.readouterr().out)["subjects"] is None
    for text, message in (
        ("format = 2", "A newer"),
        ("a = 1", "not a preset"),
        ("[parameters]\nhop = 2", "Line 2: hop"),
    ):
        with pytest.raises(labile.LabileError, match=message):
            presets.read(text, "x")
