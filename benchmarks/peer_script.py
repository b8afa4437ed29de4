"""What a user would write in place of `spacy pieces`, with spaCy and AutoTokenizer.

python peer_script.py encode|ids|decode|stats CHECKPOINT INPUT OUTPUT
"""

import sys
from bisect import bisect_right
from collections import Counter
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

NUMBERS = pa.list_(pa.int32())


def read_batches(corpus):
    with Path(corpus).open(encoding="utf-8") as file:
        while texts := [line.rstrip("\n") for line in islice(file, 1000)]:
            yield texts


def columns_of(tokenizer, nlp, texts):
    """The columns that `spacy pieces encode` writes. Without `nlp`, ids alone."""
    batch = tokenizer(
        texts,
        return_offsets_mapping=nlp is not None,
        return_attention_mask=False,
        return_token_type_ids=False,
        verbose=False,
    )
    if nlp is None:
        return {"input_ids": batch["input_ids"]}
    docs = list(nlp.pipe(texts))
    ends = [[token.idx + len(token) for token in doc] for doc in docs]
    owners = [
        [bisect_right(token_ends, start) if end else -1 for start, end in spans]
        for token_ends, spans in zip(ends, batch["offset_mapping"], strict=True)
    ]
    return {
        "input_ids": batch["input_ids"],
        "token_index": owners,
        "token_starts": [[token.idx for token in doc] for doc in docs],
        "token_ends": ends,
    }


def blank(lang):
    import spacy

    return spacy.blank(lang)


def encode(tokenizer, corpus, output, lang="en"):
    nlp, writer = blank(lang) if lang else None, None
    for texts in read_batches(corpus):
        columns = columns_of(tokenizer, nlp, texts)
        arrays = {name: pa.array(lists, NUMBERS) for name, lists in columns.items()}
        table = pa.table(arrays | ({"text": texts} if nlp else {}))
        writer = writer or pq.ParquetWriter(output, table.schema)
        writer.write_table(table)
    writer.close()


def ids(tokenizer, corpus, output):
    encode(tokenizer, corpus, output, lang=None)


def decode(tokenizer, corpus, output):
    with Path(output).open("w", encoding="utf-8") as file:
        for batch in pq.ParquetFile(corpus).iter_batches(1000, columns=["input_ids"]):
            texts = tokenizer.backend_tokenizer.decode_batch(batch[0].to_pylist())
            file.writelines(text + "\n" for text in texts)


def stats(tokenizer, corpus, output, lang="en"):
    """The texts' lengths, and the words that are split the most."""
    nlp, lengths, split = blank(lang), Counter(), Counter()
    for texts in read_batches(corpus):
        columns = columns_of(tokenizer, nlp, texts).values()
        for text, row, owners, starts, ends in zip(texts, *columns, strict=True):
            lengths[len(row)] += 1
            for token, count in Counter(owners).items():
                if count > 1 and 0 <= token < len(starts):
                    split[text[starts[token] : ends[token]]] += count - 1
    Path(output).write_text(repr([lengths, split.most_common(20)]), "utf-8")


if __name__ == "__main__":
    from transformers import AutoTokenizer

    job, name, *paths = sys.argv[1:]
    globals()[job](AutoTokenizer.from_pretrained(name), *paths)
