"""However a table is saved, it reads as the clean file does, or the message names the cause."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labile import LabileError
from labile.importers.tables import read_table

CLEAN = "rat,phase,freezing\nRémy,first tone,0.5\nBo,last tone,0.25\nAl,first tone,1\n"
COMMAS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace("first tone", '"first tone"')
    .replace("last tone", '"last tone"')
    .replace(",", "  "),
    "decimal commas": COMMAS,
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("0.25", '"0,25"'),
    "percents": CLEAN.replace("0.5", "50%").replace("0.25", "25 %").replace(",1", ",100%"),
    "Excel's hint": "sep=;\r\n" + COMMAS,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "padded": CLEAN.replace(",", " ,\N{NO-BREAK SPACE}").replace("Bo", ' "Bo"'),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "title": "Freezing, by rat\n\n" + COMMAS,
    "padded title": "Freezing by rat,,\n,,\n" + CLEAN,
    "preamble": "Date:,2024-01-02,noon\nThreshold,18\n" + CLEAN,
    "comments": "# by hand, in May, twice\n" + CLEAN.replace("Bo", "# checked, twice\nBo"),
    "empty rows": "\n\n" + CLEAN.replace("Bo", ",,\n  \nBo") + ",,\n\n",
    "footnote": CLEAN + "\nScored blind.\nSee the notebook.\n",
    "repeated header": CLEAN.replace("Bo", "rat,phase,freezing\nBo"),
    "markup": f"<HTML>\n<PRE>\n{CLEAN}</PRE>\n</HTML>\n",
}
ENCODINGS = "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"
FILES = {name: text.encode() for name, text in SAVED.items()}
FILES |= {encoding: CLEAN.encode(encoding) for encoding in ENCODINGS}


def numbers(cells, separator="\t"):
    text = "".join(f"x{separator}{cell}\n" for cell in cells)
    return read_table(text.encode(), header=False).numbers("Column B")


@pytest.mark.parametrize("saved", FILES)
def test_a_table_reads_alike_however_it_was_saved(saved):
    table = read_table(FILES[saved])
    assert table.columns == ["rat", "phase", "freezing"]
    assert table.texts("rat") == ["Rémy", "Bo", "Al"]
    assert table.texts("phase") == ["first tone", "last tone", "first tone"]
    assert table.numbers("freezing") == [0.5, 0.25, 1]


def test_the_main_table_is_found_below_a_preamble_and_a_smaller_table():
    table = read_table(
        b"Date :,1 May,,,\nMethod:,Linear,,,\n,,,,\nParts,,,,\nPart,Start,Length,,\n"
        b"quiet,0,60,,\nbeep,60,20,,\n,,,,\nBox,Rat,Part,Bouts,Still\n"
        b"left,r1,quiet,2,4.5\nleft,r1,beep,5,60\n,,,,\nright,r2,quiet,0,0\nright,r2,beep,7,81.25"
    )
    assert table.columns == ["Box", "Rat", "Part", "Bouts", "Still"]
    assert table.lines == [10, 11, 13, 14]
    assert table.numbers("still") == [4.5, 60, 0, 81.25]
    assert table.notes == [
        "Line 9 was read as the header.",
        "Left out 6 lines outside the table: 1 ('Date :'), 2 ('Method:'), 4 ('Parts') and 3 more.",
    ]


@pytest.mark.parametrize(
    ("text", "has_header"),
    [
        ("a,b\nc,d\n", False),
        ("x,y\n1,2\n3,4\n", True),
        ("1,2\n3,4\n", False),
        ("root,1\n1,2\n3,4\n", False),
        ("a,b,NA\nc,d,1\ne,f,2\n", False),
        ("a,b,heavy\na,c,1\nb,c,2\n", False),
        ("a,b,1\n\nc,d,heavy\ne,f,2\ng,h,2\n", False),
    ],
)
def test_a_header_is_words_above_numbers(text, has_header):
    table = read_table(text.encode())
    assert table.has_header is has_header
    assert table.lines[0] == 1 + has_header


def test_columns_get_names_of_their_own():
    table = read_table(b",n,N,n\n" + b"1," * 27 + b"1", header=True)
    assert table.columns[:5] == ["Column A", "n", "N (2)", "n (3)", "Column E"]
    assert table.columns[-3:] == ["Column Z", "Column AA", "Column AB"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "2"], [1.234, 2]),
        (["0,125", "0.5"], [0.125, 0.5]),
        (["1.234,5", "1 234", "1'000"], [1234.5, 1234, 1000]),
        ([".5", "+1e-3", "2,5E2", "−1"], [0.5, 0.001, 250, -1]),
        (["7%", "12,5 %", "0"], [0.07, 0.125, 0]),
        (["1", "NA", "", "-"], [1, None, None, None]),
    ],
)
def test_a_column_settles_how_its_numbers_are_written(cells, values):
    assert numbers(cells) == values


def test_a_point_is_decimal_where_commas_separate():
    assert numbers(["250", "1.800"], ",") == [250, 1.8]


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["2", "1,234"], "\t", r"Line 2: In 'Column B', '1,234' is ambiguous.*\(1234\).*1\.2340"),
        (["2", "1.234"], ";", "'1.234' is ambiguous"),
        (["250", "1.800"], "\t", "'1.800' is ambiguous"),
        (["0,5", "0.5", "1,234"], "\t", "Line 3: .* ambiguous"),
        (["40%", "60"], "\t", "'60' has no percent sign"),
        *((["1", bad], "\t", "Line 2: .* not a number") for bad in ("inf", "1e999", "1_0", "1 2")),
    ],
)
def test_a_doubtful_number_is_refused(cells, separator, message):
    with pytest.raises(LabileError, match=message):
        numbers(cells, separator)


@pytest.mark.parametrize("text", ["a,b,w\nc,d,1\ne,f,0,5\n", "a,b\nc,d\nSmith, J,e\n"])
def test_a_separator_too_many_can_be_seen_but_not_read(text):
    table = read_table(text.encode())
    assert len(table.rows[0]) == len(table.columns) == len(table.rows[-1])
    with pytest.raises(LabileError, match=r"Line 3: There are more cells .* double quotes"):
        table.texts(table.columns[0])


def test_an_encoding_that_is_guessed_is_noted_and_can_be_given():
    assert "If 'émy' on line 2 looks wrong" in read_table(CLEAN.encode("cp1252")).notes[0]
    assert read_table("звук,удар".encode("cp1251"), encoding="cp1251").rows == [["звук", "удар"]]
    with pytest.raises(LabileError, match="Unknown encoding 'klingon'"):
        read_table(b"a,b", encoding="klingon")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"tone\nice cream\nlight\n", "only one column"),
        (b'a,b\nc,"d\ne,f\n', "Line 2: A quotation mark"),
        (b"a,b\nc," + b"d" * 200_000, "Line 2: A cell is too long"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (b"%PDF-1.7", "PDF"),
        (bytes(range(256)), "not text"),
        ("звук,удар".encode("cp1251"), "Save it as UTF-8"),
        ("é,é".encode()[:-1], "damaged"),
        (b"a,b\n" * 500_002, "limit of 500,000 rows"),
        (b"a," * 1001, "limit of 1,000 columns"),
        (b"a,b\n" * 6000 + b"a," * 999, "limit of 5,000,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_its_cause(data, message):
    with pytest.raises(LabileError, match=message):
        read_table(data)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.from_regex(r"[aé1][aé1 ,;\"'.\n]{0,5}z", fullmatch=True), min_size=3,
                      max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)  # fmt: skip
def test_what_the_csv_module_writes_reads_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["x", "y", "z"], *rows])
    assert read_table(file.getvalue().encode(), header=True).rows == rows
