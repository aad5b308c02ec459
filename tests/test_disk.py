import pytest

from autograder.disk import paths_under, write_own


def test_our_own_output_is_written_again_even_after_its_folder_has_moved(tmp_path):
    write_own({tmp_path / "a" / "week.zip": b"1"})
    moved = (tmp_path / "a").rename(tmp_path / "b")
    write_own({moved / "week.zip": b"2"})
    assert [path.read_bytes() for path in paths_under(moved)] == [b"2"]


@pytest.mark.parametrize("name", ["edited", "copied", "theirs", "folder"])
def test_one_file_that_is_not_as_we_left_it_stops_them_all(tmp_path, name):
    write_own({tmp_path / "ours": b"1", tmp_path / "edited": b"1"})
    for other, data in ("edited", b"1, and more"), ("copied", b"1"), ("theirs", b"mine"):
        (tmp_path / other).write_bytes(data)
    (tmp_path / "folder").mkdir()
    before = {path: path.read_bytes() for path in paths_under(tmp_path)}
    with pytest.raises(FileExistsError, match=f"{name} would be overwritten"):
        write_own(dict.fromkeys([tmp_path / "ours", tmp_path / name, tmp_path / "new"], b"2"))
    assert {path: path.read_bytes() for path in paths_under(tmp_path)} == before


@pytest.mark.parametrize("there", [b"", b"1"])
def test_a_file_with_nothing_to_lose_becomes_ours(tmp_path, there):
    (tmp_path / "out").write_bytes(there)
    for data in b"1", b"2":
        write_own({tmp_path / "out": data})
    assert (tmp_path / "out").read_bytes() == b"2"
