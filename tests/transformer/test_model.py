import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from numpy.testing import assert_allclose
from spacy.tokens import DocBin
from transformers import AutoModel

from spacy_pieces.encoders import get_encoder
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.layers.pooling import POOLINGS
from spacy_pieces.loaders import WordpieceLoader
from spacy_pieces.transformer.architectures import transformer
from spacy_pieces.transformer.model import get_shim

from .tiny import PIECES, POSITIONS, WIDTH, block, build, docs, save_checkpoint

SENTENCES = {"@misc": "spacy-pieces.sentences.v1"}
CLS, SEP = PIECES.index("[CLS]"), PIECES.index("[SEP]")


def reference(checkpoint, pieces, layer=-1):
    """The vectors of one window, markers included, from `transformers` alone."""
    ids = torch.tensor([[CLS, *map(PIECES.index, pieces), SEP]])
    with torch.no_grad():
        output = AutoModel.from_pretrained(checkpoint)(ids, output_hidden_states=True)
    return [*output.hidden_states[:-1], output.last_hidden_state][layer][0].numpy()


def assert_close(found, expected):
    assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("pooling", "reduce"),
    [
        ("mean", lambda rows: rows.mean(axis=0)),
        ("first", lambda rows: rows[0]),
        ("last", lambda rows: rows[-1]),
        ("max", lambda rows: rows.max(axis=0)),
    ],
)
def test_pooling(bert, pooling, reduce):
    (found,) = build(bert, pooling=pooling).predict(docs("the cats \u200b sat"))
    rows = reference(bert, ["the", "cat", "##s", "sat"])
    assert_close(found, [rows[1], reduce(rows[2:4]), np.zeros(WIDTH), rows[4]])


def test_windows_have_markers_and_overlaps_are_averaged(checkpoint):
    words = ["the", "cat", "sat", "on", "a", "mat"]
    model = build(checkpoint, window=4, stride=3)
    _, found = model.predict(docs("a dog ran", " ".join(words)))
    first, second = reference(checkpoint, words[:4]), reference(checkpoint, words[3:])
    assert_close(found, [*first[1:4], (first[4] + second[1]) / 2, *second[2:4]])


@pytest.mark.parametrize(
    ("family", "room"), [("bert", 2), ("roberta", 4), ("mpnet", 4)]
)
def test_windows_shrink_to_the_position_limit(tmp_path, family, room):
    checkpoint = save_checkpoint(tmp_path, family)
    (found,) = build(checkpoint, window=500, stride=500).predict(docs("cat " * 100))
    size = POSITIONS - room
    assert_close(found[:size], reference(checkpoint, ["cat"] * size)[1:-1])


@pytest.mark.parametrize(
    ("layers", "mixed"),
    [(0, [0]), (1, [1]), (2, [2]), (-2, [1]), ("mix", [0, 1, 2]), ([1, -1], [1, 2])],
)
def test_layers(checkpoint, layers, mixed):
    (found,) = build(checkpoint, layers=layers).predict(docs("a dog"))
    states = [reference(checkpoint, ["a", "dog"], layer)[1:-1] for layer in mixed]
    assert_close(found, np.mean(states, axis=0))


def test_sentences_are_read_apart(bert):
    model = build(bert, get_spans=SENTENCES)
    split = spacy.pipeline.Sentencizer()
    _, _, found = model.predict(
        [*map(split, docs("cats .", "", "cats sat . a dog ran"))]
    )
    assert_close(found, np.vstack(build(bert).predict(docs("cats sat .", "a dog ran"))))
    with pytest.raises(ValueError, match="annotating_components"):
        model.predict(docs("no boundaries here"))


def test_only_the_start_is_read(bert):
    model = build(bert, get_spans={"@misc": "spacy-pieces.doc_start.v1", "tokens": 2})
    (found,) = model.predict(docs("the cats sat on"))
    assert_close(found[:2], build(bert).predict(docs("the cats"))[0])
    assert not found[2:].any()


def test_a_span_getter_must_return_the_docs_own_spans(bert):
    model = transformer(name=bert, width=WIDTH, get_spans=lambda _: [[docs("a")[0][:]]])
    with pytest.raises(ValueError, match="its own spans"):
        model.initialize().predict(docs("the cat"))


@pytest.mark.parametrize("pooling", POOLINGS)
def test_awkward_batches_pass_both_ways(checkpoint, pooling):
    model = build(checkpoint, pooling=pooling)
    for texts in ([], [""], [" ", "\n\n"], ["", "a", "\u200b"], ["x" * 100_000 + " a"]):
        batch = docs(*texts)
        outputs, backprop = model.begin_update(batch)
        backprop([np.ones_like(output) for output in outputs])
        for found in (outputs, model.predict(batch)):
            assert [one.shape for one in found] == [(len(doc), WIDTH) for doc in batch]
            assert all(np.isfinite(one).all() for one in found)
    gradients = [p.grad for p in get_shim(model).parameters().values()]
    assert all(gradient.to_dense().isfinite().all() for gradient in gradients)


def test_results_do_not_depend_on_the_batch(checkpoint):
    batch = docs(*("the cat sat . " * count for count in (1, 30, 2, 9, 9)))
    model = build(checkpoint)
    alone = np.vstack([model.predict([doc])[0] for doc in batch])
    assert_close(np.vstack(model.predict(batch)), alone)
    assert_close(np.vstack(build(checkpoint, max_batch_pieces=1).predict(batch)), alone)


def test_threads_pickles_and_copies_after_a_prediction(checkpoint):
    batch = docs(*("a big dog ran . " * count for count in range(1, 17)))
    model = build(checkpoint)
    expected = np.vstack(model.predict(batch))
    for twin in (pickle.loads(pickle.dumps(model)), model.copy(), model):
        with ThreadPoolExecutor(4) as threads:
            found = threads.map(twin.predict, [[doc] for doc in batch])
        assert_close(np.vstack([vectors for (vectors,) in found]), expected)


def test_an_encoder_without_a_loader_gets_the_checkpoints_vocabulary(bert):
    encoder = {"@architectures": "spacy-pieces.PieceEncoder.v1", "mode": "text"}
    model = build(bert, encoder=encoder)
    assert get_encoder(model).mode == "text"
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), ["Par", "is"], [False, False])
    assert_close(model.predict([doc])[0], reference(bert, ["Paris"])[[1, 1]])


def test_a_vocabulary_larger_than_the_embeddings_is_refused(bert, tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join([*PIECES, "extra"]))
    encoder = piece_encoder(loader=WordpieceLoader(path=tmp_path / "vocab.txt"))
    with pytest.raises(ValueError, match="EditedLoader"):
        transformer(name=bert, width=WIDTH, encoder=encoder).initialize()


def test_kept_vectors_match_the_pieces_and_survive_docbin(bert):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": block(bert, keep_vectors=True)})
    nlp.initialize()
    stored = DocBin(docs=nlp.pipe(["a", "the cats sat", ""]), store_user_data=True)
    _, doc, empty = DocBin().from_bytes(stored.to_bytes()).get_docs(nlp.vocab)
    assert doc._.pieces == ["the", "cat", "##s", "sat"]
    rows = reference(bert, doc._.pieces)
    assert_close(doc._.piece_vectors, rows[1:-1])
    assert_close(doc[1]._.piece_vectors, rows[2:4])
    assert_close(doc[1:]._.piece_vectors, rows[2:5])
    assert_close(doc._.marker_vectors, rows[[0, -1]])
    assert len(empty._.piece_vectors) == len(nlp("")._.marker_vectors) == 0
    with pytest.raises(ValueError, match="keep_vectors = true"):
        _ = nlp.make_doc("a")._.piece_vectors


def test_kept_vectors_refuse_another_encoders_pieces(bert, tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(reversed(PIECES)))
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": block(bert, keep_vectors=True)})
    nlp.initialize()
    nlp.add_pipe("pieces").initialize(
        loader=WordpieceLoader(path=tmp_path / "vocab.txt")
    )
    with pytest.raises(ValueError, match="Another encoder"):
        _ = nlp("the cat")._.piece_vectors


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": 768}, f"Set width = {WIDTH}"),
        ({"precision": "int8"}, "float32, bfloat16, float16"),
        ({"pooling": "sum"}, "mean, first, last, max"),
        ({"stride": 200}, "between 1 and window"),
        ({"layers": 3}, "has 2 layers"),
        ({"layers": "all"}, "learned mix"),
        ({"layers": []}, "learned mix"),
        ({"grad_factor": -1.0}, "at least 0"),
        ({"grad_scaler_config": {"scale": 2}}, "init_scale"),
        ({"transformer_config": {"dropuot": 0.1}}, "sets 'dropuot'"),
    ],
)
def test_bad_settings(bert, settings, message):
    with pytest.raises(ValueError, match=message):
        build(bert, **settings)
