import errno
import os
from pathlib import Path

import pytest

from tta_edit import atomic
from tta_edit.atomic import written_whole


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def write(*paths, overwrite=False, **settings):
    with written_whole(paths, overwrite=overwrite, **settings) as streams:
        for stream in streams:
            stream.write(b"new")
    return paths[0].stat().st_mode & 0o777


def made(path, mode):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"old")
    path.chmod(mode)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("links", [True, False])
def test_a_name_taken_at_the_last_moment_undoes_the_others(tmp_path, monkeypatch, links):
    def unsupported(*_):
        raise OSError(errno.EPERM, "no links on this file system")

    if not links:
        monkeypatch.setattr(Path, "hardlink_to", unsupported)
    write(tmp_path / "free")
    monkeypatch.setattr(atomic, "require_free", lambda _: made(tmp_path / "data", 0o644))
    with pytest.raises(FileExistsError):
        write(tmp_path / "data", tmp_path / "log")
    assert contents(tmp_path) == {"data": b"old", "free": b"new"}


def test_a_link_to_nowhere_is_not_replaced(tmp_path):
    (tmp_path / "out").symlink_to(tmp_path / "unmounted")
    with pytest.raises(FileExistsError):
        write(tmp_path / "out")
    assert (tmp_path / "out").is_symlink()


def test_of_two_writers_at_once_neither_publishes_the_other_s_draft(tmp_path):
    path = tmp_path / "out[1]"
    with pytest.raises(FileExistsError), written_whole([path], overwrite=False) as (stream,):
        stream.write(b"first")
        write(path)
    assert contents(tmp_path) == {path.name: b"new"}


def test_only_an_optional_file_is_left_out_when_empty(tmp_path):
    paths = [tmp_path / "data", made(tmp_path / "log", 0o644)]
    with written_whole(paths, overwrite=True, optional=paths[1:]):
        pass
    assert contents(tmp_path) == {"data": b""}


@pytest.mark.parametrize(
    ("given", "expected"), [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o444, 0o644), (0o777, 0o644)]
)
def test_a_file_is_no_more_readable_than_its_source_or_what_it_replaces(tmp_path, given, expected):
    source, public = made(tmp_path / "in", given), made(tmp_path / "public", 0o644)
    assert write(tmp_path / "new", sources=[public, source]) == expected
    assert write(made(tmp_path / "wide", 0o666), sources=[source], overwrite=True) == expected
    assert write(source, sources=[public], overwrite=True) == expected


def test_a_private_folder_makes_its_files_private_outside_it(tmp_path):
    source = made(tmp_path / "private/in", 0o644)
    source.parent.chmod(0o700)
    assert write(tmp_path / "outside", sources=[source]) == 0o600
    assert write(source.with_name("inside"), sources=[source]) == 0o644


def test_a_folder_is_as_private_as_its_most_private_file(tmp_path):
    assert write(tmp_path / "out", sources=[made(tmp_path / "set/part", 0o600).parent]) == 0o600


def test_another_group_gets_no_access(tmp_path):
    source = made(tmp_path / "in", 0o640)
    own = source.stat().st_gid
    try:
        os.chown(source, -1, next((group for group in os.getgroups() if group != own), own + 1))
    except OSError:
        pytest.skip("this user has only one group")
    assert write(tmp_path / "out", sources=[source]) == 0o600


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_appears_whole_or_not_at_all(tmp_path, exists):
    folder = tmp_path / "out"
    if exists:
        folder.mkdir()
    with pytest.raises(KeyboardInterrupt), atomic.folder_written_whole(folder) as draft:
        (draft / "half").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.rglob("*")) == [folder] * exists
    with atomic.folder_written_whole(folder) as draft:
        (draft / "whole").touch()
        assert not (folder / "whole").exists()
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "whole"]
