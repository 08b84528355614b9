"""Protocol files, as people write and save them."""

import pytest

import labile
from labile.experiments import protocol

TEXT = '''title = "Amnesia needs a reminder"
subjects = 4
before = """
train tone -> shock
wait {age}
"""
after = """
wait 1d
test tone as "next day"
"""

[variables]
age = "1d"

[groups]
"reminder + drug" = """
present tone
give anisomycin
"""
"drug only" = "give anisomycin"

[[comparisons]]
claim = "It takes both"
of = "reminder + drug"
less_than = "drug only"
'''


def curly(text):
    opening = True
    for letter in text:
        yield ("“" if opening else "”") if letter == '"' else letter
        opening ^= letter == '"'


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace(" = ", "\u00a0=\u00a0").encode(),
        "".join(curly(TEXT)).encode(),
        "".join(curly(TEXT)).replace("->", "–>").encode("cp1252"),
        TEXT.replace('"next day"', "“next day”").encode(),
        TEXT.replace('"give anisomycin"', '["Give Anisomycin"]').encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "CR", "NBSP", "curly", "Word", "curly name", "list"],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "p.toml").write_bytes(data)
    assert list(labile.run(tmp_path / "p.toml").rows()) == list(labile.run(TEXT).rows())


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("subjects = 4", "subjcts = 4", 2, "Did you mean 'subjects'?"),
        ("subjects = 4", "subjects = 0", 2, "from 1 to 100000"),
        ("subjects = 4", "subjects = nan", 2, "not nan"),
        ("subjects = 4", "seed = -1", 2, "The seed must be"),
        ("subjects = 4", 'species = "cat"', 2, "Unknown species 'cat'"),
        ("subjects = 4", "start = 9", 2, "a time of day"),
        ("train tone -> shock", "trian tone -> shock", 4, "Did you mean 'train'?"),
        ("{age}", "{ag}", 5, "Unknown variable 'ag'. Did you mean 'age'?"),
        ('age = "1d"', 'age = "-1d"', 5, "cannot be negative"),
        ('age = "1d"', "age = 1d", 13, "goes in quotes"),
        ('age = "1d"', "threshold = 1", 13, "as a parameter is"),
        ("[variables]", "[parameters]\nhop = 3\n[variables]", 13, "hop must be a number"),
        ("[variables]", "[stimuli]\n\nshock = 3\n[variables]", 14, "The salience of 'shock'"),
        ("present tone", "present tnoe", 17, "Did you mean 'tone'?"),
        ('= "give anisomycin"', '= "wait 1h\\ngive coffee"', 20, "Unknown drug 'coffee'"),
        ('= "give anisomycin"', "= 3", 20, "must be text in quotes"),
        ('"drug only" =', "drug only =", 20, "A name with spaces goes in quotes"),
        ('"drug only" =', '"Reminder + Drug" =', 20, "two groups called"),
        ('"drug only" =', "after =", 20, "belongs above the first [table]"),
        ('give anisomycin\n"""', "give anisomycin", 16, "closing quote is missing"),
        ('test tone as "next day"', "", 16, "measures nothing"),
        ('than = "drug only"', 'than = "drug"', 25, "Unknown group 'drug'"),
        ('than = "drug only"', 'than = { group = "drug only", trial = 2 }', 25, "from 1 to 1"),
        ('than = "drug only"', 'than = "reminder + drug"', 22, "the same measurement"),
        ('less_than = "drug only"', "", 22, "exactly one of"),
        ("wait 1d\n", 'test tone as "early"\n', 24, "Say which test"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(old, new, line, cause):
    with pytest.raises(labile.LabileError) as error:
        protocol.read(TEXT.replace(old, new, 1))
    assert cause in str(error.value)
    assert error.value.line == line


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04word/document.xml", "Save it as plain text"),
        (b"\0\1\2", "not text"),
        (b"#" * 200_001, "larger than the limit"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"", "measures nothing"),
    ],
    ids=["docx", "binary", "large", "nested", "empty"],
)
def test_what_is_no_protocol_is_named(tmp_path, data, cause):
    (tmp_path / "p.toml").write_bytes(data)
    with pytest.raises(labile.LabileError, match=cause):
        labile.run(tmp_path / "p.toml")


def test_a_refusal_names_its_group_and_line():
    with pytest.raises(
        labile.RefusedError, match=r"Line 20: In the group 'drug only'.*labile edge"
    ):
        labile.run(TEXT.replace('"give anisomycin"', '"modify tone -> shock 0.1"'))


def test_a_run_that_is_too_large_is_refused_before_it_starts():
    with pytest.raises(labile.LabileError, match=r"allow [\d,]+ subjects a group, not 100,000"):
        labile.run(
            TEXT.replace("present tone", 'present tone x999 as "next day"'), subjects=100_000
        )


def test_variables_and_parameters_can_be_changed():
    def first(**values):
        return next(labile.run(f'species = "ideal"\n{TEXT}', values=values).rows())

    assert first(age="3d")["time_h"] == pytest.approx(first()["time_h"] + 48)
    assert first(threshold=2)["response"] > first()["response"] + 0.2
    with pytest.raises(labile.LabileError, match="Did you mean 'age'"):
        first(agee="3d")


def test_an_error_in_a_file_names_it_and_keeps_its_line(tmp_path):
    path = tmp_path / "bad.toml"
    path.write_text('title = "Bad"\nsubjects = 0\n')
    with pytest.raises(labile.LabileError, match=r"bad\.toml: Line 2: The number") as caught:
        labile.run(path)
    assert caught.value.line == 2
    assert caught.value.cause.startswith(f"{path}: The number")
