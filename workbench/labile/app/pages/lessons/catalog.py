"""The lessons that a server offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from labile.teaching.attempt import LessonAttempt
from labile.teaching.lesson import Lesson
from labile.teaching.progress import Progress

DISCLAIMER = (
    "Labile is a model for teaching. It is not medical advice, and it says nothing about any real "
    "person, drug or dose."
)


@dataclass(frozen=True)
class LessonCatalog:
    lessons: Mapping[str, Lesson]
    secret: bytes
    reveals: bool  # Whether a mystery's value is shown after the answer. In a class it is not.

    def attempt(self, lesson_id: str, progress: Progress) -> LessonAttempt:
        return LessonAttempt(lesson_id, self.lessons[lesson_id], progress, self.secret)


def address(lesson_id: str) -> str:
    return f"lesson?{urlencode({'id': lesson_id})}"
