"""A query is the same in an address, on a command line and in the page, and each of its conditions is seen."""

import html
import re
import shlex
from urllib.parse import parse_qsl

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordtree
from wordtree.api.dataset import Dataset
from wordtree.cli import cli
from wordtree.languages.translator import Translator
from wordtree.options import Counting, Filters
from wordtree.options.query import GROUPS, Query
from wordtree_web.app import create_app
from wordtree_web.workspace import Workspace

WORDS = st.text("ab é&=+%-'\"“", min_size=1, max_size=6)
DECLARED = {name: each for group in GROUPS for name, each in group.declared().items()}
CONDITIONS = [name for group in (Filters, Counting) for name in group.declared()]
POSTS = [
    {"text": "my bag was delayed again", "author": "ada"},
    {"text": "delays and a lost bag", "author": "bob"},
    {"text": "a Delay, then two bags", "author": "cy"},
    {"text": "bag arrived on time", "author": "dee"},
    {"text": "another delay", "author": "eve", "topic": "delay"},
]


def values(default, declared):
    if isinstance(default, bool) or declared.opposite:
        return st.booleans()
    one = st.sampled_from(declared.choices) if declared.choices else WORDS
    one = st.integers(*declared.limits) if declared.limits else one
    return st.lists(one, max_size=3) if default == () else one


OPTIONS = {name: values(*each) for name, each in DECLARED.items()} | {"label_column": WORDS}
QUERIES = st.builds(Query.of, WORDS, st.fixed_dictionaries({}, optional=OPTIONS))


def client(**defaults):
    return create_app(Workspace(Dataset(wordtree.load(POSTS, **defaults), ["a.csv"]))).test_client()


def texts(query):
    return sorted(set(wordtree.load(POSTS).kwic(query.keyword, **query.options).table["text"]))


@given(QUERIES)
def test_a_query_comes_back_from_its_address_and_from_its_command(query):
    assert Query.from_address(query.address()) == query
    draw = cli.get_command(click.Context(cli), "draw")
    flags = draw.make_context("draw", [*query.flags(), "--", query.keyword, "a.csv"]).params
    assert (
        Query.of(flags["keyword"], {name: each for name, each in flags.items() if each or each is False})
        == query
    )


@pytest.mark.parametrize("name", sorted(set(CONDITIONS) - {"tz", "count_copies", "gist"}))
def test_every_condition_has_a_caption_in_each_language(name):
    default, declared = DECLARED[name]
    value = (
        True
        if default is False
        else declared.choices[0]
        if declared.choices
        else 7
        if declared.limits
        else "q=7"
    )
    (english,), (portuguese,) = (
        Query.of("tea", {name: value}).captions(Translator(each)) for each in ("en", "pt")
    )
    assert english and english != portuguese


def test_every_option_with_a_label_has_its_control():
    form = client().get("/?q=bag").text.partition('id="filters"')[2].partition("</form>")[0]
    labelled = {name for name, (_, declared) in DECLARED.items() if declared.label}
    assert set(re.findall(r'<(?:input|select)(?! type="hidden")[^>]* name="(\w+)"', form)) == labelled


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, []),
        ({"stem": True}, [1, 0]),
        ({"stem": True, "after": "again"}, [0]),
        ({"stem": True, "exclude_author": "ada"}, [1]),
        ({"stem": True, "last": 3}, [1]),
    ],
)
def test_the_first_keyword_keeps_its_options_when_another_is_looked_at(options, found):
    query = Query.from_address(Query.of("delay", options).within_posts("bag").address())
    if found:
        assert texts(query) == [POSTS[each]["text"] for each in found]
    else:
        with pytest.raises(wordtree.NoHitsError):
            texts(query)


def test_a_search_within_another_is_captioned_and_names_nobody_in_a_report(command, tmp_path):
    query = Query.of("delay", {"stem": True, "exclude_author": "ada"}).within_posts("bag")
    assert query.captions(Translator()) == ["with “delay” (not by ada, all its forms)"]
    assert "with “delay” (not by @…, all its forms)" in str(
        wordtree.load(POSTS).report("bag", **query.options)
    )
    (tmp_path / "a.csv").write_text(
        "author,text\n" + "".join('{author},"{text}"\n'.format(**it) for it in POSTS)
    )
    assert command("kwic", "bag", "a.csv", *query.flags()).stdout.split()[1:] == POSTS[1]["text"].split()


@pytest.mark.parametrize("among", ["delay", "q=a&model=/etc", "q=a&" + "among=" * 11, "q=a&last=many"])
def test_a_search_that_makes_no_sense_is_refused(among):
    assert client().get("/", query_string={"q": "bag", "among": among}).status_code == 400


def test_links_say_only_what_differs_from_the_servers_defaults():
    page = client(count_copies=True, exclude_author="eve").get("/?q=bag&sort=left").text
    fold = html.unescape(re.search(r'id="count_copies-0" href="/\?([^"]+)"', page)[1])
    assert dict(parse_qsl(fold)) == {"q": "bag", "sort": "left", "count_copies": "0"}
    shown = shlex.split(html.unescape(re.search(r'id="command">([^<]+)', page)[1]))
    assert shown[4:] == ["--count-copies", "--exclude-author", "eve", "-o", "tree.svg"]
