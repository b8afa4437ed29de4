import pytest

from .samples import TEXTS, write_texts, write_vocabulary


@pytest.fixture(scope="session")
def vocab(tmp_path_factory):
    return write_vocabulary(tmp_path_factory.mktemp("vocab") / "vocab.txt")


@pytest.fixture
def corpus(tmp_path):
    return write_texts(tmp_path / "corpus.txt", TEXTS)
