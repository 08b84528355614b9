"""Reading sets of facts."""

import json

import pytest

from labile import LabileError
from labile.evaluation import facts


def test_a_set_is_read_without_its_heading_and_numbers(record, saved):
    [found] = facts.read(saved([record]))
    assert (found.name, len(found.facts)) == ("towns", 6)
    assert found.facts[0] == "Zoë Marsh was born in the city of Tarn."
    assert found.questions[1].answered_by("The mayor of Tarn is Kit Salter.")
    assert not found.questions[1].answered_by("The mayor of Tarn is Ivo Brandt.")


def test_other_ways_to_save_it_read_the_same(record, saved):
    [expected] = facts.read(saved([record]))
    heading, *lines = record["context"].splitlines()
    backwards = {**record, "context": "\r\n\r\n".join([heading, *reversed(lines)])}
    assert facts.read(saved(backwards, "utf-8-sig")) == [expected]
    assert facts.read(saved(json.dumps(record).replace(" Br", "\xa0Br"))) == [expected]
    assert facts.read(saved([record], "utf-16")) == [expected]
    assert facts.read(saved(f"{json.dumps(record)}\r\n" * 2)) == [expected] * 2


@pytest.mark.parametrize("typed", ["O’Neil", "o'neil.", "\uff2f'Neil"])
def test_how_an_answer_was_typed_does_not_matter(typed):
    question = facts.Question("Who is the mayor?", (typed,))
    assert question.answered_by("Kit O'Neil is the mayor.")
    assert not question.answered_by("Kit Neil is the mayor.")


def test_a_bare_answer_is_not_taken_letter_by_letter(saved):
    [found] = facts.read(saved({"context": "1. A b.", "questions": ["Q?"], "answers": ["Leeds"]}))
    assert (found.name, found.questions[0].accepted) == ("set 1", ("Leeds",))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"context": "No numbers here."}, "no numbered facts"),
        ({"context": "1. One.\nTwo."}, "a number before the fact 'Two.'"),
        ({"context": "1. One.\n1. Two."}, "Two facts have the number 1"),
        ({"context": None}, r"Expected `str`, got `null` - at `\$.context`"),
        ({"answers": [["x"]]}, "4 questions, but 1 answers"),
        ({"answers": [[" "]] * 4}, r"\$.answers\[0\]\[0\]"),
        ({"answers": [[]] * 4}, r"\$.answers\[0\]"),
        ({"questions": [], "answers": []}, r"\$.questions"),
    ],
)
def test_a_bad_set_is_named_with_its_cause(record, saved, change, cause):
    with pytest.raises(LabileError, match=f"facts.json: set 2: .*{cause}"):
        facts.read(saved([record, record | change]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "there are none"), ("[\n{,", "Line 2: This is not JSON"), ("[" * 9999, "too deeply")],
    ids=["empty", "broken", "deep"],
)
def test_what_is_not_json_is_refused(saved, text, cause):
    with pytest.raises(LabileError, match=cause):
        facts.read(saved(text))


def test_sizes_are_limited(record, saved):
    with pytest.raises(LabileError, match="limit of 5,000,000 bytes"):
        facts.read(saved(" " * 5_000_001))
    many = "\n".join(f"{number}. A fact." for number in range(20_001))
    with pytest.raises(LabileError, match="limit is 20,000"):
        facts.read(saved(record | {"context": many}))
