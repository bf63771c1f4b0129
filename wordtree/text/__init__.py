"""Tokens, sentences, copies and keyword syntax."""

from wordtree.text.tokens import Tokens, tokenise
from wordtree.text.words import split_sentences

__all__ = ["Tokens", "split_sentences", "tokenise"]
