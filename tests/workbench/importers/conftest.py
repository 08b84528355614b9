import io

import openpyxl
import pytest

from labile.importers.graphs import read_graph


@pytest.fixture
def read(tmp_path):
    """Write a file, and read it as a graph."""

    def read(content, name="graph.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return read


@pytest.fixture
def weights(read):
    """Write a file, and read it as a dict from each edge to its weight."""

    def weights(*arguments, **options):
        edges = read(*arguments, **options).edges(data="weight")
        return {(cue, outcome): weight for cue, outcome, weight in edges}

    return weights


@pytest.fixture
def xlsx():
    """Make a workbook's bytes from the rows of each named sheet."""

    def xlsx(hidden=(), **sheets):
        book, file = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(file)
        return file.getvalue()

    return xlsx
