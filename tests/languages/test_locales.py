import ast
import json
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

from wordtree.languages.translator import catalogue

ROOT = Path(__file__).parents[2]


def messages():
    """Every message that is said in place, in the code and in the templates."""
    for folder in ("wordtree", "web"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                said = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("say") and node.args
                if said and isinstance(node.args[0], ast.Constant):
                    yield node.args[0].value
        for path in (ROOT / folder).rglob("*.html"):
            yield from (
                found[1]
                for found in re.findall(r"""say\(\s*(["'])(.+?)\1""", path.read_text(encoding="utf-8"))
            )


def test_every_message_has_its_portuguese():
    said = set(messages())
    assert len(said) > 100
    assert sorted(said - catalogue("pt").keys()) == []


def test_a_translation_has_the_values_of_its_message():
    def names(message):
        return {name for _, name, _, _ in Formatter().parse(message) if name}

    assert [english for english, other in catalogue("pt").items() if names(english) != names(other)] == []


def test_no_message_is_translated_in_two_ways():
    ways = defaultdict(set)
    for path in (ROOT / "wordtree/languages/pt").glob("*.json"):
        for english, other in json.loads(path.read_bytes()).items():
            ways[english].add(other)
    assert {english: others for english, others in ways.items() if len(others) > 1} == {}
