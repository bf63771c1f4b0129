"""Errors in Portuguese, through the command and over real HTTP on loopback."""

import html

import pytest
import requests

import wordtree
from wordtree.api.dataset import Dataset
from wordtree_web.http.guard import Guard
from wordtree_web.workspace import Workspace

BROWSER = {"Accept": "text/html", "Accept-Language": "pt-BR,pt;q=0.9"}


@pytest.mark.parametrize(
    ("arguments", "status", "english", "portuguese"),
    [
        (
            ["draw", "tea", "{n}|{x}.csv"],
            2,
            'There is no file "{n}|{x}.csv". Check the name and the folder that you are in.',
            'O arquivo "{n}|{x}.csv" não existe. Confira o nome e a pasta em que você está.',
        ),
        (
            ["draw", "tea", "posts.csv", "--rows", "0"],
            2,
            "--rows takes a whole number from 1 to 20,000, not '0'.",
            "--rows aceita um número inteiro de 1 a 20.000, e não '0'.",
        ),
        (
            ["draw", "lemn", "posts.csv"],
            1,
            "No hits for “lemn”. Did you mean “lemon”?",
            "Nenhuma ocorrência de “lemn”. Você quis dizer “lemon”?",
        ),
        (
            ["draw", "tea", "notices.jsonl"],
            2,
            "notices.jsonl has no posts, only 2 stream notices. Check that it is the right export.",
            "notices.jsonl não tem posts, só 2 avisos do fluxo. Confira se é a exportação certa.",
        ),
        (
            ["trends", "posts.csv", "-k", "a", "-k", "b"],
            2,
            "Trends take one keyword. Join several with |, or use compare. Try 'wordtree trends --help'.",
            "As tendências aceitam uma só palavra-chave. Junte várias com |, ou use compare. "
            "Tente 'wordtree trends --help'.",
        ),
        (
            ["watch", "tea", "--source", "samples", "--stem"],
            2,
            "Only the forms that a keyword names are collected. Try 'delay*' in place of --stem.",
            "Só são coletadas as formas que a palavra-chave indica. Tente 'atras*' no lugar de --stem.",
        ),
    ],
)
def test_a_command_fails_in_its_locale(command, tmp_path, arguments, status, english, portuguese):
    (tmp_path / "posts.csv").write_text("text\nI love tea with milk\ntea with lemon is awful\n")
    (tmp_path / "notices.jsonl").write_text('{"limit": {"track": 1}}\n' * 2)
    for flags, message in (([], english), (["--locale", "pt"], portuguese)):
        done = command(*arguments, *flags)
        assert (done.returncode, done.stderr.splitlines()[-1]) == (status, message)


@pytest.fixture(scope="module")
def workspace():
    return Workspace(Dataset(wordtree.load(["I love tea", "more tea"]).indexed(), ["posts"]))


@pytest.fixture(scope="module")
def site(serve, workspace):
    return serve(workspace)


def get(url, headers=BROWSER):
    return requests.get(url, headers=headers, timeout=60)


@pytest.mark.parametrize(
    ("address", "status", "shown"),
    [
        ("/?q=tea&rows=0", 400, 'id="problem">--rows aceita um número inteiro'),
        ("/?q=tea&rows=0&locale=en", 400, 'lang="en">--rows takes a whole number'),
        ("/compare?q=tea&split=soon", 400, "--split não entende 'soon'."),
        ("/posts/1.txt", 404, 'id="problem">Esse post não está mais aqui.'),
        ("/nowhere", 404, 'lang="en">The requested URL was not found'),
    ],
)
def test_a_page_fails_in_the_language_of_the_request(site, address, status, shown):
    answer = get(site + address)
    assert answer.status_code == status
    assert shown in html.unescape(answer.text)


def test_so_does_the_guard(serve, workspace):
    answer = get(serve(workspace, Guard("secret")))
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "Este servidor exige o seu token." in answer.text


def test_so_does_the_json_that_a_page_asks_for(site):
    answer = get(f"{site}/tree.svg", BROWSER | {"Accept": "application/json"})
    assert answer.json()["error"]["message"] == "Informe uma palavra-chave, como ?q=bonde."


@pytest.mark.parametrize(
    ("address", "english", "portuguese"),
    [
        ("/api/tree?q=", "Give a keyword", "Informe uma palavra-chave"),
        ("/api/live?q=", "Nothing here is live", "Nada aqui está ao vivo"),
        ("/api/sentiment/classify?text=tea&query=|", "The keyword '|' needs", "A palavra-chave '|' precisa"),
    ],
)
def test_only_the_address_changes_the_language_of_the_api(site, address, english, portuguese):
    assert get(site + address).json()["error"]["message"].startswith(english)
    assert get(f"{site}{address}&locale=pt").json()["error"]["message"].startswith(portuguese)
