"""Moving a sentence, or a part of one."""

import re
from collections.abc import Iterator

from tta_edit.edits.edit import Edit, overlap
from tta_edit.english.analysis import Passage
from tta_edit.kinds.base import Kind
from tta_edit.kinds.reorder.adverb import adverb_moves
from tta_edit.kinds.reorder.clause import clause_moves
from tta_edit.kinds.reorder.layout import bodies
from tta_edit.kinds.reorder.phrase import phrase_moves
from tta_edit.kinds.reorder.sentence import sentence_moves
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence, grounds

_ASKS_ABOUT_ORDER = re.compile(
    r"(?i)\b(?:first|second|third|fourth|fifth|sixth|\d+(?:st|nd|rd|th)(?![ -]century)|last|lastly|"
    r"final|finally|next|then|former|latter|before|after|afterwards?|earlier|later|earliest|latest|"
    r"prior|previous\w*|preced\w+|follow\w*|subsequent\w*|succe(?:ed\w*|ssor)|order|sequence|"
    r"rank\w*|top|listed|mentioned|respectively|(?:begin|start|end)s? with)\b"
)


class Reorder(Kind):
    name = "reorder"
    version = "7"
    keeps_meaning = True

    def candidates(self, passage: Passage) -> Iterator[Edit]:
        yield from sentence_moves(passage)
        for sentence in passage.sentences:
            for body in bodies(passage, sentence):
                for form in (phrase_moves, clause_moves, adverb_moves):
                    yield from form(passage, body)

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        rests_on_order = _ASKS_ABOUT_ORDER.search(question.text)
        if rests_on_order and any(overlap(edit.reach, span) for span in grounds(question, context)):
            return objections.CHANGES_EVIDENCE
        return None

    def bears_on(self, edit: Edit, question: Question, context: str) -> bool:
        return overlap(edit.reach, evidence(question, context))
