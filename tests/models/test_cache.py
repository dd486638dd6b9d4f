import pytest
from tiny import tiny_reader

from tta_edit import InputError
from tta_edit.models.cache import ReaderCache
from tta_edit.models.opening import open_reader
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader import Item, Reader, ReaderSettings

CONTEXT = "the mill opened on the river"
ITEMS = [Item("what opened", CONTEXT, ((4, 8),)), Item("where", CONTEXT, ((23, 28),))]


@pytest.fixture
def reader(tmp_path):
    return Reader(tiny_reader(tmp_path / "reader"), ReaderSettings(abstain="never"))


def test_answers_and_losses_are_paid_for_once(reader, tmp_path, monkeypatch):
    assert isinstance(reader, Answerer)
    expected = reader.read(ITEMS)
    assert ReaderCache(tmp_path / "cache").read(reader, ITEMS) == expected
    monkeypatch.setattr(reader, "read", lambda _: pytest.fail("it read again"))
    cache = ReaderCache(tmp_path / "cache")
    assert cache.read(reader, [item._replace(id="other") for item in ITEMS]) == expected
    assert list(cache.losses(reader, ITEMS)) == [reading.loss for reading in expected]
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0


def test_losses_leave_no_text_and_pass_for_no_answer(reader, tmp_path):
    cache, expected = ReaderCache(tmp_path / "cache"), reader.read(ITEMS)
    cache.losses(reader, ITEMS)
    stored = (tmp_path / "cache").read_bytes()
    assert not any(f'"{reading.text}"'.encode() in stored for reading in expected)
    assert cache.read(reader, ITEMS) == expected


def test_other_settings_and_functions_are_read_afresh(reader, tmp_path):
    cache = ReaderCache(tmp_path / "cache")
    assert all(reading.text for reading in cache.read(reader, ITEMS))
    silent = Reader(reader.name, ReaderSettings(abstain="always-allowed", abstain_threshold=-99))
    assert not any(reading.text for reading in cache.read(silent, ITEMS))
    answers = iter("abcdef")
    function = open_reader(lambda question, context: next(answers))
    assert [reading.text for _ in range(2) for reading in cache.read(function, ITEMS)] == list("abcd")
    with pytest.raises(InputError, match="has no loss"):
        cache.losses(function, ITEMS)
