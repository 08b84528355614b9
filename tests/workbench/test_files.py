"""Bytes become the text that was saved, however short it is."""

import random

import pytest

from labile import files

WESTERN = ["Rémy", "Zoë", "größe", "µg", "“x”", "a–b", "€5", "ÄÖÜ", "½", "tone", "°C"]
ANY_SCRIPT = [*WESTERN, "音", "Ωμ", "שלום", "пёс", "😀"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_short_tables_are_read_as_they_were_saved(encoding):
    draw, words = random.Random(0), WESTERN if encoding == "cp1252" else ANY_SCRIPT
    for rows in [1, 2, 5, 60] * 50:
        text = "".join(f"{draw.choice(words)},{draw.choice(words)},0.5\n" for _ in range(rows))
        assert files.decoded(text.encode(encoding), "table.csv") == text


def test_an_empty_file_is_an_empty_text():
    assert files.decoded(b"", "empty.toml") == ""
