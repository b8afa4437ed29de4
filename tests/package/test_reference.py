"""The docs cover every name, argument, command and option, and their links hold."""

import inspect
import re

import pytest
from typer.main import get_command

from spacy_pieces.cli import app

from .pages import PAGES, README, REFERENCE, TOPICS, each, links, prose, sections
from .test_entry_points import ENTRY_POINTS

NAMES = {
    point.name.removeprefix("spacy-pieces."): point
    for point in ENTRY_POINTS
    if point.group != "spacy_cli"
}
COMMANDS = get_command(app).commands
INDEX = {
    name: links(REFERENCE, row)
    for row, name in re.findall(r"^(\| \[`(.*?)`\].*)", prose(REFERENCE), re.M)
}


def code_words(text):
    """The words between backticks."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]*)`", text))))


def test_the_reference_lists_what_exists():
    assert set(INDEX) == {*NAMES, *COMMANDS}


@pytest.mark.parametrize("name", NAMES)
def test_every_argument_is_in_the_section_that_the_reference_links_to(name):
    text = "".join(sections(page)[anchor] for page, anchor in INDEX[name])
    # Where a table has a row for each name, another name's row doesn't count.
    text = re.sub(rf"^\| `(?!{name}`)\w+\.v1`.*", "", text, flags=re.M)
    arguments = set(inspect.signature(NAMES[name].load()).parameters)
    if NAMES[name].group == "spacy_factories":
        arguments -= {"nlp", "name"}  # spaCy passes these
    assert not arguments - code_words(text)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_on_the_page_that_the_reference_links_to(name):
    """The whole page counts, because commands share options."""
    words = code_words("".join(prose(page) for page, _ in INDEX[name]))
    options = [
        [*parameter.opts, *parameter.secondary_opts]
        for parameter in COMMANDS[name].params
        if parameter.param_type_name == "option"
    ]
    assert not [spellings[0] for spellings in options if words.isdisjoint(spellings)]


@each("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in links(page, prose(page)):
        assert target.exists()
        assert not anchor or anchor in list(sections(target)), target.name


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(README, sections(README)["docs"])}
    assert listed == set(TOPICS)
