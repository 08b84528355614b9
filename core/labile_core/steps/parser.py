"""Splitting a step's line into words, as people type them, and writing names back as words."""

import re
from collections.abc import Callable, Mapping

from labile_core.errors import LabileError, quote, unknown
from labile_core.units import UNITS

LONGEST_LINE = 8000
TIMES = "xN"  # The keyword of the option that is typed `x3`, `3x` or `3 times`.

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<comment>\#.*)
      | (?P<quoted>"(?:[^"\\]|\\.)*" | [“”„][^“”]*[“”] | '[^']*' | ‘[^’]*’)
      | (?P<arrow>[-–—]>|→)
      | (?P<plus>(?<=\s)\+(?![\d.]) | \+(?=\s|["“']) | (?<=\S)\+(?=\w))
      # A plus inside a word joins two cues; at its end, as in CS+, it is part of the name.
      | (?P<word>(?:(?<=\de)\+|(?<=\s)\+|(?![-–—]>|\+[\w"“])[^\s"“”→])+)
    )""",
    re.VERBOSE,
)
_BARE = re.compile(r"\w[\w.-]*\+?")
_TIMES_WORD = re.compile(r"[x×]([\d.,+-].*)|([\d.,+-].*)[x×]")
_TIMES_SIGNS = ("x", "×", "times")
_STARTS_NUMBER = re.compile(r"[\d.,]")


class Words:
    """A cursor over one line. Each method takes what it names off the front, or says why not."""

    def __init__(self, line: str):
        if len(line) > LONGEST_LINE:
            raise LabileError(f"A step can have at most {LONGEST_LINE} characters.")
        self._tokens: list[tuple[str, str]] = []
        line, position = line.rstrip(), 0
        while position < len(line):
            match = _TOKEN.match(line, position)
            if not match or not match.lastgroup:
                raise LabileError(f"A quotation mark has no partner in {quote(line[position:])}.")
            if match.lastgroup != "comment":
                self._tokens.append((match.lastgroup, match[match.lastgroup]))
            position = match.end()

    def __bool__(self) -> bool:
        return bool(self._tokens)

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[ahead][1].casefold() if ahead < len(self._tokens) else ""

    def _expected(self, what: str) -> LabileError:
        found = f"found {quote(self._tokens[0][1])}" if self else "the line ends"
        return LabileError(f"Expected {what}, but {found}.")

    def word(self, what: str = "a value") -> str:
        """Take a word, or a phrase in quotes."""
        if not self or self._tokens[0][0] not in ("word", "quoted"):
            raise self._expected(what)
        kind, text = self._tokens.pop(0)
        if kind == "word":
            return text
        return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] == '"' else text[1:-1]

    def at(self, *choices: str) -> bool:
        """Tell whether one of these comes next."""
        return self._peek() in choices

    def at_quotes(self) -> bool:
        """Tell whether a phrase in quotes comes next."""
        return bool(self) and self._tokens[0][0] == "quoted"

    def has(self, keyword: str) -> bool:
        return any(text.casefold() == keyword for _, text in self._tokens)

    def sentence(self) -> str:
        """Take a phrase that has to be in quotes."""
        if not self.at_quotes():
            raise self._expected('a sentence in quotes, such as "Anna lives in Leeds"')
        return self.word()

    def listed(self) -> str:
        """Take names with commas between them."""
        text = self.word("a name")
        while self and (text.endswith(",") or self._peek().startswith(",")):
            text += self.word("a name")
        return text

    def take_before_quotes(self, keyword: str) -> bool:
        """Take a word if it comes next, and a phrase in quotes after it."""
        return [kind for kind, _ in self._tokens[1:2]] == ["quoted"] and self.take(keyword)

    def verb(self) -> str:
        """Take the first word, and leave the colon of `mix:`."""
        verb = self.word("a step, such as 'wait'")
        if verb.endswith(":"):
            self._tokens.insert(0, ("word", ":"))
        return verb.removesuffix(":")

    def take(self, *choices: str) -> bool:
        """Take the next word if it is one of these."""
        found = self.at(*choices)
        if found:
            self._tokens.pop(0)
        return found

    def require(self, keyword: str) -> None:
        """Take a word that has to come next."""
        if not self.take(keyword):
            raise self._expected(repr(keyword))

    def clauses(self) -> list["Words"]:
        """Take the rest of the line, cut at each colon or comma that ends a word."""
        clauses = [Words("")]
        for kind, text in self._tokens:
            ends_clause = kind == "word" and text[-1] in ":,"
            text = text[:-1] if ends_clause else text
            if text:
                clauses[-1]._tokens.append((kind, text))
            if ends_clause:
                clauses.append(Words(""))
        self._tokens = []
        return clauses

    def optional_number(self) -> str | None:
        """Take a number, if one comes next."""
        return self.word() if _STARTS_NUMBER.match(self._peek()) else None

    def rest(self) -> str:
        """Take all that is left, as text."""
        text = " ".join(text.strip('"') for _, text in self._tokens)
        self._tokens = []
        return text

    def count_of(self, *nouns: str) -> str | None:
        """Take `20 items`, if that comes next."""
        if self._peek(1) not in nouns:
            return None
        count = self.word("a number")
        self.word()
        return count

    def cues(self) -> list[str]:
        """Take one name, or several joined by `+`."""
        cues = [self.word("a cue")]
        while self.take("+"):
            cues.append(self.word("a cue after '+'"))
        return cues

    def optional_outcome(self) -> str | None:
        """Take `-> name`, if it is there."""
        return self.word("an outcome after '->'") if self.take("->", "→", "–>", "—>") else None

    def outcome(self) -> str:
        """Take `-> name`."""
        outcome = self.optional_outcome()
        if outcome is None:
            raise self._expected("'->' and an outcome (a name with spaces goes in quotes)")
        return outcome

    def duration(self) -> str:
        """Take a duration, which may be several words: `1 h 30 min`."""
        if self._peek()[:1].isalpha():
            raise self._expected("a duration, such as 6h")
        text = self.word("a duration, such as 6h")
        while self and (self._has_unit() or (text[-1:].isdigit() and self._peek() in UNITS)):
            text += " " + self.word()
        if text[-1:].isdigit() and self._peek().isalpha():
            text += " " + self.word()  # A misspelt unit, for which `units` suggests the right one.
        return text

    def _has_unit(self) -> bool:
        unit = self._peek().lstrip("0123456789.,") or self._peek(1)
        return bool(_STARTS_NUMBER.match(self._peek())) and unit in UNITS

    def _times(self) -> str | None:
        match = _TIMES_WORD.fullmatch(self._peek())
        if match:
            self._tokens.pop(0)
            return match[1] or match[2]
        if self.take("x", "×"):
            return self.word("a number of trials")
        if _STARTS_NUMBER.match(self._peek()) and self._peek(1) in _TIMES_SIGNS:
            count = self.word()
            self.word()
            return count
        return None

    def options(self, known: Mapping[str, "Option"]) -> dict[str, object]:
        """Take the rest of the line as options in any order, keyed by the field that each sets."""
        found: dict[str, object] = {}
        while self:
            keyword = TIMES
            value: object = self._times() if TIMES in known else None
            if value is None:
                keyword = self._tokens.pop(0)[1]
                if not known:
                    raise LabileError(f"Expected the step to end, but found {quote(keyword)}.")
                if keyword.casefold() not in known:
                    raise unknown("option", keyword, known)
                keyword = keyword.casefold()
                value = known[keyword][1](self)
            if known[keyword][0] in found:
                raise LabileError(f"The option {keyword!r} is given twice.")
            found[known[keyword][0]] = value
        return found


# The field that an option sets, and how its value is read.
Option = tuple[str, Callable[[Words], object]]


def quoted(text: str) -> str:
    """Put text in quotes, so that `Words.word` reads it back."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def written(*names: str) -> str:
    """Write a name or a compound, with quotes only where they are needed."""
    return " + ".join(name if _BARE.fullmatch(name) else quoted(name) for name in names)


def digits(number: float) -> str:
    """Write a number exactly, and a whole one without its point."""
    return repr(float(number)).removesuffix(".0")
