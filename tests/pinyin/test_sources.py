"""The sources of readings, against pypinyin and g2pM themselves."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin import Style, pinyin
from pypinyin.constants import PINYIN_DICT

from spacy_pieces.pinyin import SYMBOLS
from spacy_pieces.pinyin.dictionaries import Phrases, character_readings, code_points
from spacy_pieces.pinyin.polyphones import REACH
from spacy_pieces.pinyin.sources import SOURCES, reader
from spacy_pieces.pinyin.symbols import pack, spell

POLYPHONES = "行长重为得地还都乐好，银走校大认"


def read(source, texts):
    readings, starts = reader(source).read(texts)
    return [
        list(map(spell, readings[start : start + len(text)].tolist()))
        for start, text in zip(starts, texts, strict=True)
    ]


def test_symbol_table():
    assert len(SYMBOLS) == 33
    assert [SYMBOLS.index(symbol) for symbol in "15azU"] == [1, 5, 6, 31, 32]


def test_every_character_has_pypinyins_reading():
    characters = [chr(code) for code in PINYIN_DICT]
    found = pinyin(
        characters, Style.TONE3, neutral_tone_with_five=True, errors=lambda _: "U"
    )
    expected = [syllable[-1] + syllable[:-1] for (syllable,) in found]
    readings = character_readings().take(list(PINYIN_DICT))
    assert list(map(spell, readings.tolist())) == expected


@given(st.lists(st.text(POLYPHONES + "a.😀", min_size=1, max_size=REACH), max_size=6))
def test_the_network_agrees_with_the_package_within_its_reach(package, texts):
    for text, readings in zip(texts, read("g2pm", texts), strict=True):
        expected = package(text, char_split=True)
        for character, ours, theirs in zip(text, readings, expected, strict=True):
            possible = package.cedict.get(character, [])
            if len(possible) > 1 and theirs in possible:
                assert ours == spell(pack(theirs))


@pytest.fixture(scope="module")
def package():
    from g2pM import G2pM

    return G2pM()


@pytest.mark.parametrize("source", SOURCES)
@given(texts=st.lists(st.text(POLYPHONES + " \n\0", max_size=30), max_size=5))
def test_a_text_reads_the_same_in_any_batch(source, texts):
    assert read(source, texts) == [read(source, [text])[0] for text in texts]


def test_the_longest_phrase_counts_and_a_tie_is_unsettled():
    phrases = Phrases(
        {
            "在行": [["zài"], ["háng"]],
            "行走": [["xíng"], ["zǒu"]],
            "行走者": [["xìng"], ["zǒu"], ["zhě"]],
        }
    )
    for text, expected, unsettled in [
        ("在行走。", "4zai 2hang 3zou U", [1, 3]),
        ("在行走者。", "4zai 4xing 3zou 3zhe U", [4]),
    ]:
        readings = character_readings().take(code_points(text))
        settled = phrases.apply(code_points(text), readings)
        assert " ".join(map(spell, readings.tolist())) == expected
        assert np.flatnonzero(~settled).tolist() == unsettled


def test_a_polyphone_gets_only_one_of_its_own_readings(package):
    polyphones = [c for c, known in package.cedict.items() if len(known) > 1]
    for character, (ours,) in zip(polyphones, read("g2pm", polyphones), strict=True):
        alone = int(character_readings()[ord(character)])
        assert ours in map(spell, [alone, *map(pack, package.cedict[character])])


def test_pypinyin_and_our_readings_leave_each_other_alone():
    script = """
import sys
from spacy_pieces.pinyin import architectures
assert not {"pypinyin", "g2pM"} & set(sys.modules)
import pypinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
from pypinyin.seg.mmseg import p_set
from spacy_pieces.pinyin.sources import SOURCES, reader
from spacy_pieces.pinyin.symbols import spell
pypinyin.load_single_dict({ord("猫"): "gǒu"})
before = dict(PHRASES_DICT), dict(PINYIN_DICT), set(p_set._set)
for source in SOURCES:
    readings, (start,) = reader(source).read(["猫"])
    assert spell(int(readings[start])) == "1mao"
assert before == (PHRASES_DICT, PINYIN_DICT, p_set._set)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
