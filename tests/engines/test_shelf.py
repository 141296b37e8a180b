import numpy as np
import pytest

from surescore.engines.shelf import Room, Shelf

NUMBERS = np.arange(1000.0)


def test_values_go_to_disk_only_once_the_room_is_full(tmp_path):
    shelf = Shelf(str(path := tmp_path / "shelf"), room := Room(10_000))
    first = shelf.write_value(NUMBERS + 1)
    assert not path.exists()
    second = shelf.write_value(NUMBERS + 2)
    assert path.exists()
    del shelf
    for read, added in ((first, 1), (second, 2)):
        np.testing.assert_array_equal(read(), NUMBERS + added)
        assert not read().flags.writeable
    assert room.left < 2000
    del first, second, read
    assert room.left == 10_000
    assert not path.exists()


def test_a_view_does_not_keep_its_array_in_memory(tmp_path):
    shelf, matrix = Shelf(str(tmp_path / "shelf"), Room(10**6)), np.asfortranarray(np.eye(9))
    whole, some = shelf.write_value((matrix, matrix[:, 2:4]))()
    assert np.shares_memory(whole, matrix)
    assert not np.shares_memory(some, matrix)
    np.testing.assert_array_equal(some, matrix[:, 2:4])


@pytest.mark.parametrize("room", [0, 10_000, 10**6])
def test_pieces_reach_their_targets_from_memory_and_disk(tmp_path, room):
    shelf = Shelf(str(tmp_path / "shelf"), Room(room))
    sent = [shelf.write_pieces({0: (NUMBERS + at,), at + 1: (at,)}, 4) for at in range(2)]
    assert [piece[0] for (piece,) in shelf.read_pieces(sent, 0).values()] == [0, 1]
    assert [shelf.read_pieces(sent, target) for target in (1, 2, 3)] == [{0: (0,)}, {1: (1,)}, {}]
