"""Just enough English and Portuguese grammar to find statements and clauses. The words are keys."""

from typing import NamedTuple


class Grammar(NamedTuple):
    verb: str
    """A pattern for a finite verb."""
    before_verb: frozenset[str]
    """Words that may stand between a subject and its verb."""
    determiners: frozenset[str]
    governors: frozenset[str]
    """Words that make the noun phrase after them something other than a subject."""
    openers: frozenset[str]
    """Words after which a clause may start."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _any_of(text: str) -> str:
    return "|".join(text.split())


_ENGLISH_VERBS = _any_of("""
    am is are was were has have had does do did will would can could should must might may isnt arent wasnt
    werent hasnt havent doesnt dont didnt wont cant cannot gonna gets got goes went comes came makes made
    takes took gives gave says said looks seems feels felt sounds smells tastes needs keeps kept leaves left
    runs ran works sucks rocks stinks broke lost won beat told tells thinks thought knows knew wants loves
    hates likes deserves becomes became begins began brings brought ate eats sent sends paid pays sat stood
    fell held means meant saw sees found finds lets puts helps tries fails arrives departs lands opens
    closes starts ends continues remains appears speaks spoke wrote writes drove drives flew flies hit hits
    costs saves kills wins loses get make take seem suck keep know want deserve go come say
""")
_PORTUGUESE_VERBS = _any_of("""
    é eh são era eram foi foram será serão seria está estão estava estavam esteve tá ta tão tava tem têm
    teve tinha tinham terá vai vão ia iam pode podem podia deve devem devia faz fazem fez fazia diz dizem
    disse quer querem quis dá dão deu vem vêm veio fica ficam parece parecem passa passam chega chegam sai
    saem anda andam continua continuam precisa precisam merece merecem funciona funcionam demora demoram
    atrasa leva deixa sabe fala vive segue começa acaba abre fecha custa vale mata ganha perde usa gosta
    compra manda mostra anuncia afirma pede defende nega presta existe consegue tenta volta cai sobe cresce
    muda paga recebe investiga prende
""")

GRAMMARS = {
    "en": Grammar(
        verb=rf"^(?:{_ENGLISH_VERBS}|\w+n't|[a-z]{{2,}}[a-df-z]ed|died|used|agreed)$",
        before_verb=_words("""
            just still always never really also already finally actually only even now again totally
            literally absolutely seriously definitely completely usually often ever all both sure simply
            apparently
        """),
        determiners=_words(
            "the a an my your our their his her its this that these those every each some any no another"
        ),
        governors=_words("""
            about above across against along among around at behind below beside between by during for from
            in inside into near of off on onto over per through to toward towards under upon via with within
            without get got getting have had having take took taking make made making catch caught miss
            missed missing
        """),
        openers=_words("""
            and but or so because cause since if when while that as though although unless until after
            before then now think thought hope know guess say says said feel why how
        """),
    ),
    "pt": Grammar(
        verb=rf"^(?:{_PORTUGUESE_VERBS}|\w{{2,}}(?:ou|aram|eram|iram|ava|avam|ará|arão|erá|irá)|\w{{3,}}(?:eu|iu))$",
        before_verb=_words("""
            não nao n já ja ainda sempre nunca só so também tb tbm nem realmente finalmente agora hoje hj me
            te se nos lhe mesmo aqui novo nova novos novas todo toda inteiro inteira
        """),
        determiners=_words("""
            o a os as um uma uns umas meu minha meus minhas seu sua seus suas nosso nossa esse essa esses
            essas este esta aquele aquela todo toda cada
        """),
        governors=_words("""
            de do da dos das em no na nos nas num numa ao aos à às por pelo pela pelos pelas para pra pro
            pros pras com sem sobre contra entre até desse dessa deste desta nesse nessa neste nesta daquele
            naquele pegar peguei esperar esperando ver vi
        """),
        openers=_words("e mas ou porque pq pois se quando enquanto que q como então aí agora hoje"),
    ),
}
# After these, 's is "is" or "has", and no possessive.
AFTER_SHORT_IS = _words(
    "not so a an the been got too very really just still always never going gonna getting"
)

# Where a post may turn from one subject to another.
CONTRASTS = _words("""
    but however although though whereas while yet unlike except mas porém porem contudo entretanto embora
    enquanto pero aunque mientras
""")
JOINERS = _words("and e y , ; - – —")
# A clause with one of these is still about what came before it.
PRONOUNS = _words("it its he him his she her they them their ele ela eles elas dele dela isso él ella ellos")
