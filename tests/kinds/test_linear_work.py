"""Work is counted in function calls, which a busy machine does not change."""

import cProfile

from tta_edit import Mutator
from tta_edit.data.augment import augment_rows
from tta_edit.data.ids import Ids
from tta_edit.data.load import read_records
from tta_edit.data.options import ReadOptions
from tta_edit.data.scratch import scratch_database

CONTEXT = (
    "The Lindau mill opened in 1851 and quickly became the biggest employer in the valley. "
    "Farmers bought flour there in large amounts. Its owner built a small school in 1870. "
    "The town later bought the old building, and a famous painter worked there for many years."
)


def calls(work):
    with cProfile.Profile() as profile:
        result = work()
    return sum(entry.callcount for entry in profile.getstats()), result


def test_a_copy_costs_the_same_however_many_variants_there_are():
    mutator = Mutator(forms=["defer", "correction", "negation"], keep_bias=-30, temperature=100)
    row = {"id": "q", "context": CONTEXT, "question": "When did the Lindau mill open?", "answer": "1851"}

    def each(variants):
        count, rows = calls(lambda: augment_rows(mutator, [row], seed=0, variants=variants))
        assert len(rows) > variants / 2
        assert [x["id"] for x in rows[1:]] == [f"q-tta{n}" for n in range(1, len(rows))]
        return count / variants

    each(5)  # The caches fill once.
    assert each(600) < 1.2 * each(60)


def test_a_repeated_id_costs_the_same_however_many_numbers_are_taken(tmp_path):
    def each(size):
        names = [*(f"q_{n}" for n in range(size)), *["q"] * size]
        path = tmp_path / "in.csv"
        path.write_text("id,context,question,answer\n" + "".join(f"{x},A mill.,What?,mill\n" for x in names))
        records = list(read_records(path, ReadOptions())[1])
        with scratch_database() as database:
            count, labelled = calls(lambda: list(map(Ids(database, records).label, records)))
        assert len({record.entries[0].question.id for record in labelled}) == 2 * size
        return count / size

    assert each(200) < 1.2 * each(20)
