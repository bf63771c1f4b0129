"""Words that say nothing of a subject, by language."""

from collections.abc import Iterable

# Grammar alone.
_FUNCTION_WORDS = {
    "en": """a about above across after again against all along also although am among an and another any anybody
        anyone anything are aren't around as at be because been before behind being below between both but by can
        can't cannot could couldn't did didn't do does doesn't doing don't down during each either else every
        everybody everyone everything few for from had hadn't has hasn't have haven't having he he'd he'll her here
        hers herself him himself his how however i i'd i'll i'm i've if in into is isn't it it'd it'll its itself
        many may me might mine more most much must my myself neither no nobody none nor not nothing of off on once
        one only onto or other others our ours ourselves out over own per same shall she she'd she'll should
        shouldn't since so some somebody someone something such than that that'll the their theirs them themselves
        then there these they they'd they'll they're they've this those though through till to too toward towards
        under unless until up upon us very via was wasn't we we'd we'll we're we've were weren't what whatever when
        where whether which while who whom whose why will with within without won't would wouldn't yet you you'd
        you'll you're you've your yours yourself 's ain't could've should've would've y'all""",
    "pt": """a à agora aí ainda algo alguém algum alguma algumas alguns ali além antes ao aos apenas após aquela
        aquelas aquele aqueles aqui aquilo as às assim até cada com comigo como contra cuja cujo da daquela daquele
        daqui das de dela delas dele deles dentro depois desde dessa dessas desse desses desta destas deste destes
        disso disto do dos durante e é ela elas ele eles em enquanto entre então era eram essa essas esse esses
        esta está estamos estão estar estará estas estava estavam este esteja estes esteve estive estou eu foi
        fomos for foram fosse fui há haver havia houve isso isto já lá lhe lhes mais mas me menos mesma mesmas
        mesmo mesmos meu meus mim minha minhas muita muitas muito muitos na nada não naquela naquele nas nela nele
        nem nenhum nenhuma nessa nesse nesta neste ninguém nisso no nos nós nossa nossas nosso nossos num numa o
        onde os ou outra outras outro outros para pela pelas pelo pelos pode podem poderia pois por porém porque
        porquê posso pouco qual quais qualquer quando quanto quantos que quê quem são se seja sejam sem sendo ser
        será serão seria seu seus si sido só sob sobre somos sou sua suas tal também tanto tão te tem têm temos
        tendo tenha tenho ter terá teu teus teve ti tinha tinham tive tiver toda todas todo todos tu tua tuas tudo
        um uma umas uns vai vamos vão você vocês vos vou""",
    "es": """a al algo algunos ante antes aquí así aún como cómo con contra cual cuando de del desde donde durante
        e el él ella ellas ellos en entre era eres es esa ese eso esos esta está están estar estas este esto estos
        estoy fue ha han hasta hay he la las le les lo los más me mi mí mis mucho muy nada ni no nos nosotros
        nuestra nuestro o os otra otro para pero poco por porque puede que qué quien se sea ser si sí sin sobre
        solo son soy su sus también tan te tengo ti tiene tienen todo todos tu tú tus un una uno unos va y ya yo""",
    "fr": """a à ai alors après as au aussi aux avait avec avez avoir c'est ça ce ces cet cette chez comme d'un
        d'une dans de des donc du elle elles en encore entre est et été être il ils j'ai je la le les leur leurs lui
        ma mais me même mes moi mon n'est ne ni nos notre nous on ont ou où par pas peu plus pour qu'il quand que
        qui sa sans se ses si son sont sous suis sur ta te tes toi ton tous tout très tu un une va vos votre vous y""",
    "de": """aber alle als also am an auch auf aus bei bin bis bist da dann das dass dem den denn der des dich die
        diese dir doch du durch ein eine einem einen einer er es für hab habe haben hat hier ich ihr im in ist ja
        kann kein keine mal man mehr mein meine mich mir mit muss nach nicht noch nur oder schon sehr sein sich sie
        sind so über um und uns vom von vor war was wenn wer werden wie wir wird zu zum zur""",
    "it": """a ad agli ai al alla alle anche ancora che chi ci come con cosa così da dal dalla degli dei del della
        delle di e è ed era essere fa gli ha hai hanno ho i il in io la le lei lo loro lui ma me mi mia mio molto ne
        nei nel nella noi non o per perché più poi quando quello questa questo se sei si sia solo sono su sua sul
        sulla suo te ti tra tu tutti tutto un una uno vi voi""",
}
# Grammar as it is typed in a hurry, and the words that fill posts on any subject.
_FILLERS = {
    "en": """actually ago almost already always amp anyway arent away back bc btw came cant come comes couldnt cuz
        didnt doesnt done dont etc even ever get gets getting give go goes going gone gonna got gotta guys havent hey
        hi im isnt ive just know let lets like lol look looks lot made make makes making maybe need needs never now
        oh ok okay please pls plz put quite rather really rt said say saying says see seems still sure take tell thats
        theres thing things think tho thru today two u ur use want wanna wants wasnt way well went whats wont ya yeah
        yes youre""",
    "pt": """acho agr ah ai alguem ate bem cá coisa coisas cmg dá dar deu dia dias disse diz dizer dois duas eh
        entao estao faz fazendo fazer fez fica ficar ficou gente hj hoje ia ir ja kk kkk kkkk kkkkk kkkkkk la ler mt
        mto msm nao né ne ngm nunca oi oq pq pra pras pro pros qdo quase quer queria quero rs rt sabe sao sei sempre
        sim so tá ta tava tb tbm td tipo to tô vc vcs vem ver vez vezes vi via voce""",
    "es": "ahora bien hace hacer hoy jaja jajaja pq rt siempre ver vez voy",
}

# What sharing buttons and cut links leave in posts of any language.
_EVERYWHERE = "amp by http https rt via"

FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _FUNCTION_WORDS.items()}
STOP_WORDS = {
    language: words | frozenset(f"{_FILLERS.get(language, '')} {_EVERYWHERE}".split())
    for language, words in FUNCTION_WORDS.items()
}


def stop_words(languages: Iterable[str]) -> frozenset[str]:
    """The stop words of these languages, as keys. English and Portuguese stand in if none has a list."""
    known = [language for language in languages if language in STOP_WORDS] or ["en", "pt"]
    return frozenset().union(*(STOP_WORDS[language] for language in known))
