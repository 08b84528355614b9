import json

import pytest


@pytest.fixture
def record():
    """A set in the shape of FactConsolidation."""
    facts = [
        "Zoë Marsh was born in the city of Tarn.",
        "The mayor of Tarn is Ivo Brandt.",
        "The river Ouse flows through the town of Selby.",
        "Zoë Marsh was born in the city of São Brás.",
        "The mayor of São Brás is Lena Roth.",
        "The mayor of Tarn is Kit Salter.",
    ]
    lines = ["Here is a list of facts:", *(f"{n}. {fact}" for n, fact in enumerate(facts))]
    return {
        "context": "\n".join(lines),
        "questions": [
            "In which city was Zoë Marsh born?",
            "Who is the mayor of Tarn?",
            "Which town does the river Ouse flow through?",
            "Who runs the city where Zoë Marsh was born?",
        ],
        "answers": [["São Brás"], ["K. Salter", "kit salter"], ["Selby"], ["Lena Roth"]],
        "metadata": {"source": "towns", "demo": None},
    }


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path = tmp_path / "facts.json"
        path.write_bytes(text.encode(encoding))
        return path

    return save
