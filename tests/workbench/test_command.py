import csv
import json
import re
import socket
import subprocess
import sys

import pytest

from labile.cli.main import main

pytestmark = pytest.mark.slow


def labile(*words):
    command = [sys.executable, "-m", "labile", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = labile("serve", "--no-browser", "--port", str(port), "--data-dir", tmp_path)
    assert result.returncode == 2
    assert result.stderr.startswith(f"labile: Port {port} is in use.")
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["serve", "--port", "70000"], "from 0 to 65535"),
        (["--port", "nan"], "from 0 to 65535"),
        (["serve", "--data-dir", __file__], "Cannot keep runs in"),
        (["serve", "--prefix", "a b"], "a path such as /lab"),
        (["serve", "--allow-origin", "a:b:c"], "a host and perhaps a port"),
        (["swerve"], "invalid choice"),
    ],
)
def test_bad_arguments_exit_with_two(words, message):
    result = labile(*words)
    assert result.returncode == 2
    assert message in result.stderr


def test_run_prints_statistics_and_writes_a_csv(tmp_path, capsys):
    out = tmp_path / "results.csv"
    assert (
        main(["run", "late-drug", "--subjects", "3", "--set", "delay=1h", "--out", str(out)]) == 0
    )
    printed = capsys.readouterr().out
    assert "FAILS  At 6 h the drug is no different from saline" in printed
    assert "depends on the noise that was assumed" in printed
    assert len(out.read_text().splitlines()) == 1 + 3 * 3 * 2


@pytest.mark.parametrize("noiseless", [["--subjects", "1"], []])
def test_a_report_is_written_even_without_spread(tmp_path, noiseless):
    file, out = tmp_path / "p.toml", tmp_path / "report.html"
    file.write_text('species = "ideal"\n[groups]\na = "train x -> y as t"\nb = "train x -> y as t"')
    assert main(["run", str(file), *noiseless, "--out", str(out)]) == 0
    assert "b against a: t" in out.read_text("utf-8")


def test_a_report_links_to_no_script_though_a_page_has_loaded_its_widgets(tmp_path):
    import panel.models.ace  # noqa: F401

    assert main(["run", "renewal", "--out", str(tmp_path / "report.html")]) == 0
    report = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall(r"<script[^>]* src=[^>]*>", report) == []
    assert "BEGIN bokeh.min.js" in report


def models_in(path):
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    assert header[-1] == "model"
    return {row[-1] for row in rows}


@pytest.mark.parametrize(
    "words",
    [
        "findings",
        "power nader",
        "survival threshold=0.75",
        "sensitivity extinction --parameter learning_rate --samples 16",
    ],
)
def test_a_rival_is_named_in_what_is_printed(capsys, words):
    words = [*words.split(), "--model", "Rescorla-Wagner"]
    assert main(words) == 0
    assert capsys.readouterr().out.startswith("Under the rival model Rescorla-Wagner.\n")
    assert main([*words, "--json"]) == 0
    assert '"model": "rescorla-wagner"' in capsys.readouterr().out


@pytest.mark.parametrize("model", ["labile", "rescorla-wagner"])
def test_a_sweep_names_its_model(tmp_path, capsys, model):
    out = tmp_path / "sweep.csv"
    assert main(["sweep", "nader", "--vary", "dose=0,1", "--model", model, "--out", str(out)]) == 0
    assert models_in(out) == {model}
    assert ("rival model Rescorla-Wagner" in capsys.readouterr().out) == (model != "labile")


def test_a_fit_names_its_model(tmp_path, capsys):
    data, out = str(tmp_path / "data.csv"), tmp_path / "fit.csv"
    assert main(["run", "renewal", "--out", data]) == 0
    words = ["fit", "renewal", data, "--free", "learning_rate", "--resamples", "0"]
    words += ["--model", "rescorla-wagner", "--out", str(out)]
    assert main([*words, "--json"]) == 0
    assert '"model": "rescorla-wagner"' in capsys.readouterr().out
    assert main(words) == 0
    assert capsys.readouterr().out.startswith("Under the rival model Rescorla-Wagner.\n")
    assert models_in(out) == {"rescorla-wagner"}


def test_findings_are_judged_at_the_given_parameters(capsys):
    assert main(["findings", "--json", "--set", "shielding=0"]) == 0
    listed = {each["id"]: each for each in json.loads(capsys.readouterr().out)}
    assert [name for name, each in listed.items() if not each["reproduced"]] == [
        "two-reminders",
        "transient-amnesia",
        "best-gap",
    ]
    assert listed["retrieval-extinction"]["contested"] is True


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run renewl", "Did you mean 'renewal'?"),
        ("run missing.toml", "Cannot read missing.toml"),
        ("run . ", "Cannot read ."),
        ("run renewal --subjects 0", "from 1 to 100000"),
        ("run renewal --seed -1", "The seed must be"),
        ("run renewal --set hop=nan", "hop must be a number"),
        ("run renewal --out results.xlsx", "must end in .csv or .html"),
        ("run renewal --out nowhere/results.csv", "there is no folder nowhere"),
        ("findings --model hebb", "Unknown model 'hebb'"),
        ("findings --set delay=1h", "Unknown parameter 'delay'"),
    ],
)
def test_bad_lab_input_exits_with_two_and_writes_nothing(
    tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
