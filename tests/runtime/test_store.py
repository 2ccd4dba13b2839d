import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from cred_pipeline.runtime.files import decode, write_file
from cred_pipeline.runtime.store import Store, digest
from cred_utils.errors import CredError


def test_work_is_done_once_by_several_at_once(tmp_path):
    made = []
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: Store(tmp_path).get_or_make("ab1", lambda: made.append(1) or [7]), range(8)))
    assert (values, made) == ([[7]] * 8, [1])


def test_a_later_format_is_refused(tmp_path):
    write_file(Store(tmp_path).path("ab1"), '{"format": 2, "value": 1}')
    with pytest.raises(CredError, match="format 2"):
        Store(tmp_path).get("ab1")


def test_a_digest_ignores_the_order_of_keys_only():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_file(tmp_path / "labels", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CredError, match="No space left"):
        write_file(tmp_path / "labels", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_reads_alike_however_it_was_saved(encoding):
    assert decode("café – “x”\r\n€5".encode(encoding)) == "café – “x”\n€5"
