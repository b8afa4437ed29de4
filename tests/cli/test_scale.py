"""Any number of workers, and any interruption, give the output of a clean run."""

import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from filelock import FileLock

from spacy_pieces.corpora import Shard, read_shards
from spacy_pieces.corpora.streams import File
from spacy_pieces.corpora.texts import SHARD_CHARACTERS
from spacy_pieces.jobs import corpus_stats, encode_corpus, encoding, outputs, processes
from spacy_pieces.jobs.processes import Processes
from spacy_pieces.jobs.workers import in_order

from .samples import (
    PIECES,
    error_of,
    output_of,
    random_texts,
    write_texts,
    write_vocabulary,
)

SMALL = {"shard_characters": 1000}


@pytest.fixture
def corpus(tmp_path):
    return write_texts(tmp_path / "corpus.txt", random_texts(400))


def encoded(vocab, corpus, name, **settings):
    encode_corpus(vocab, corpus, corpus.with_name(name), **SMALL, **settings)
    return corpus.with_name(name).read_bytes()


def midway(monkeypatch, action):
    """Do something once, after the 20th shard has been handed out."""

    def shards(*arguments):
        monkeypatch.undo()
        for number, shard in enumerate(read_shards(*arguments)):
            if number == 20:
                action()
            yield shard

    monkeypatch.setattr(encoding, "read_shards", shards)


def interrupt():
    raise KeyboardInterrupt


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("format", ["parquet", "jsonl", "spacy"])
def test_processes_give_the_same_bytes(vocab, corpus, format):
    alone = encoded(vocab, corpus, f"one.{format}")
    assert encoded(vocab, corpus, f"three.{format}", n_process=3) == alone


def test_spawned_workers_give_the_same_bytes(vocab, corpus, monkeypatch):
    """As on macOS and Windows."""
    wanted = encoded(vocab, corpus, "one.jsonl")
    monkeypatch.setattr(
        processes, "multiprocessing", multiprocessing.get_context("spawn")
    )
    assert encoded(vocab, corpus, "two.jsonl", n_process=2) == wanted


def test_stats_are_the_same_for_any_shards_and_processes(vocab, corpus):
    assert corpus_stats(vocab, corpus, n_process=2, **SMALL) == corpus_stats(
        vocab, corpus
    )


def test_killed_workers_are_replaced(vocab, corpus, monkeypatch):
    killed = []

    def kill():
        killed.extend(multiprocessing.active_children())
        for process in killed:
            process.kill()

    clean = encoded(vocab, corpus, "clean.parquet")
    midway(monkeypatch, kill)
    assert encoded(vocab, corpus, "out.parquet", n_process=2) == clean
    assert killed
    assert not multiprocessing.active_children()


def large_result(shard):
    return bytes(10**7)


def test_worker_killed_halfway_through_its_answer():
    with closing(Processes(large_result, 1)) as workers:
        result = workers.submit(Shard())
        wait_until(next(iter(workers._running)).poll)
        multiprocessing.active_children()[0].kill()
        assert result() == bytes(10**7)


def die(shard):
    os._exit(1)


def test_shard_that_kills_every_worker():
    shard = Shard(["text"], [File(None, "text")], [7])
    with closing(Processes(die, 2)) as workers:
        result = workers.submit(shard)
        with pytest.raises(ChildProcessError, match="standard input, line 7"):
            result()


def test_workers_error_names_its_file(vocab, tmp_path):
    (tmp_path / "a.spacy").write_text("damaged")
    assert "a.spacy' is damaged" in error_of("stats", vocab, tmp_path, "-n", 2)


def test_reading_stays_just_ahead_of_results():
    submitted = []
    waits = (submitted.append(n) or (lambda n=n: n) for n in range(100))
    ahead = [len(submitted) - n for n in in_order(waits, ["worker"] * 2)]
    assert (len(ahead), max(ahead)) == (100, 7)


def test_killed_run_resumes(vocab, tmp_path):
    chunk = "the cat " * 1000
    texts = [f"{n} {chunk}" for n in range(9 * SHARD_CHARACTERS // len(chunk))]
    corpus, path = write_texts(tmp_path / "a.txt", texts), tmp_path / "out.parquet"
    line = [sys.executable, "-m", "spacy", "pieces", "encode", vocab, "-", path, "-n2"]
    with subprocess.Popen(line, stdin=subprocess.PIPE) as process:
        process.stdin.write(corpus.read_bytes())  # and left open, so it can't finish
        process.stdin.flush()
        wait_until(lambda: len(list(tmp_path.rglob("*.part"))) > 1)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    wait_until(lambda: all(map(has_ended, workers)))
    assert workers
    assert not list(tmp_path.rglob("*.parquet"))

    report = json.loads(output_of("encode", vocab, corpus, path, "--json"))
    assert 0 < report["reused_shards"] < report["shards"]
    output_of("encode", vocab, corpus, tmp_path / "clean.parquet")
    assert path.read_bytes() == (tmp_path / "clean.parquet").read_bytes()
    assert not list(tmp_path.glob(".*"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def interrupted(vocab, corpus, monkeypatch):
    midway(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        encoded(vocab, corpus, "out.jsonl")
    assert not list(corpus.parent.rglob("*.jsonl"))
    return corpus.with_name("out.jsonl")


def test_only_unfinished_and_damaged_shards_are_redone(
    vocab, corpus, interrupted, monkeypatch
):
    clean = encoded(vocab, corpus, "clean.jsonl")
    part = next(corpus.parent.rglob("*.part"))
    part.write_bytes(part.read_bytes()[:-1])
    done, call = [], encoding.EncodeJob.__call__
    monkeypatch.setattr(
        encoding.EncodeJob, "__call__", lambda *given: done.append(1) or call(*given)
    )
    report = encode_corpus(vocab, corpus, interrupted, **SMALL)
    assert (report.reused_shards, len(done)) == (19, report.shards - 19)
    assert interrupted.read_bytes() == clean


@pytest.mark.parametrize(
    "change", [{"mode": "token"}, {"lang": "xx"}, {"align": False}, "pieces", "texts"]
)
def test_shards_of_other_settings_stay_out(vocab, corpus, interrupted, change):
    if change == "pieces":
        vocab = write_vocabulary(corpus.with_name("vocab.txt"), [*PIECES, "cats"])
    elif change == "texts":
        corpus.write_bytes(corpus.read_bytes().replace(b"cat", b"sat"))
    settings = change if isinstance(change, dict) else {}
    report = encode_corpus(vocab, corpus, interrupted, **SMALL, **settings)
    assert report.reused_shards == 0
    assert interrupted.read_bytes() == encoded(vocab, corpus, "clean.jsonl", **settings)


def test_second_run_on_one_output_is_refused(vocab, corpus, interrupted, monkeypatch):
    monkeypatch.setattr(outputs, "_LOCK_SECONDS", 0)
    with FileLock(corpus.with_name(".out.jsonl.unfinished") / "lock"):
        assert "Another run" in error_of("encode", vocab, corpus, interrupted)
    assert len(list(corpus.parent.rglob("*.part"))) == 20


def test_dask(vocab, corpus, monkeypatch):
    from distributed import Client, LocalCluster

    clean = encoded(vocab, corpus, "clean.parquet")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=corpus.parent / ".dask",
        ) as cluster,
        Client(cluster) as client,
    ):
        address = cluster.scheduler_address
        stats = corpus_stats(vocab, corpus, scheduler=address, **SMALL)
        assert stats == corpus_stats(vocab, corpus)
        victim = psutil.Process(next(iter(client.run(os.getpid).values())))
        midway(monkeypatch, victim.kill)
        assert encoded(vocab, corpus, "out.parquet", scheduler=address) == clean
        assert has_ended(victim)


def test_no_scheduler_at_the_address(vocab, corpus):
    import dask

    with (
        socket.socket() as unused,
        dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}),
    ):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        error = error_of("stats", vocab, corpus, "--scheduler", address)
    assert "No Dask scheduler answered" in error
