"""Names that announce a secret: DB_PASS, clientSecret, X-Api-Key, "access token"."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .patterns import BLANK, Span, before, regex, words_of
from .values import (
    JARGON,
    Claim,
    fits,
    is_code,
    is_placeholder,
    is_word,
    looks_generated,
    names_a_secret,
    reads_as_prose,
)

_STEM = (
    r"(?:pass|pw|psk|secret|token|key|cred|auth|pin|sig|sess|sid|salt|pepper|seed|mnemonic|bearer|jwt|pat|otp|hmac"
    r"|kennwort|contrase\Wa|senha)[\w-]{0,60}"
)
_PASSWORD = (
    r"\w*(?:password|passwd|passphrase|passwort)|passcode|pwd|pw|psk"
    r"|(?:db|ssh|require|store|key|admin|root|user|bind)(?:pass|pw)|kennwort|contrase|senha"
)
_SECRET = (
    r"\w*secret|(?:api|access|secret|private|priv|auth|master|app)key|(?:api|auth|access)token|masterauth|mnemonic"
)
_SECRET_KEY = (
    r"api|access|secret|private|priv|account|auth|master|app|application|server|client|signing|encryption|license"
    r"|subscription|shared|admin|service|deploy|wallet|consumer|session|hmac|aes|functions|webhook|unseal|recovery"
)
_SECRET_TOKEN = r"api|access|auth|refresh|bearer|bot|session|secret|private|admin|bridge|vault|security|personal|oauth"
_HINT = (
    r"\w*(?:keys?|tokens?)|secrets|passwords|pass|auth|authorization|cred(?:ential)?s?|sig"
    r"|signature|session|\w*sess(?:ion)?id"
    r"|sid|salt|pepper|seed|bearer|jwt|pat|hmac"
)
_SUFFIX = r"value|prod|production|dev|staging|test|live|old|new|b|base|hex|plain|plaintext|raw|confirm|confirmation"
_DESCRIBES = (
    r"file|path|dir|url|uri|name|ids?|type|length|len|count|hash|sha|digest"
    r"|fingerprint|address|contract|ref|arn|version"
)
_SWITCH = r"max|has|is|use|no|update|ask"
# A cache or a host has a key that is no secret, but its password is one.
_OTHER_KEY = r"public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|host|page|next"
_OTHER_PASS = r"a|per|first|second|single|one|two|multi|render|proxy|fastcgi|uwsgi|low|high|must|should|gpio|led"


_CLOSE = r"""(?:\\?["'`]|\*\*?|__|\]){0,3}"""
_TYPE = r"(?:: ?&?(?i:str|string|bytes|SecretStr)| string)"
_SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey) )?"
_ASSIGNMENT = (
    rf"{_CLOSE}(?: \([\w ]{{1,30}}\))?{_TYPE}?[ \t]{{0,40}}(?:=>|[:?]=|={{1,3}}|:(?!:)|\uff1a|->|\u2192)"
    r"(?:\*\*|__(?= ))?"
    rf"[ \t\xa0]{{0,40}}{_SCHEME}"
)
_NEXT_LINE = r"(?:[|>][+-]?)?\r?\n(?:\s{0,9}```\w{0,9}\n)?\s{0,40}"
_ELEMENT = (
    r"""(?: [\w:]{1,20}="[^"]{0,40}"){0,3}["']?>\s{0,40}(?:<!\[CDATA\[)?([^<\s][^<\n]{0,4000}?)(?:\]\]>)?\s{0,40}</"""
)
_VALUE_FIELD = r"""["']?,?\s{1,40}["']?(?i:value|content)["']? ?[:=] ?|</(?:key|name)>\s{0,40}<(?:string|value)>"""
_DEFAULT = r"""["'\])]{0,2} (?:\|\||\?\?|\?:|or) (?=["'])|" \{[^{}]{0,200}?\bdefault {1,20}= (?=")"""
_ARGUMENT = r"""(?:["'], ?|\()(?=["'])"""
_SETTER = r"""(?i)(?:define|set\w{0,12}|put\w{0,6}|env|environ\.get|fetch|getProperty)\(["'][\w.]{0,30}\Z"""
_CELL = rf"{_CLOSE} {{0,40}}\| {{0,40}}(?=[^\s|]{{1,200}} {{0,60}}\|)"
_SENTENCE = (
    rf"{_CLOSE}(?:(?: (?:for|of|on|to|at|in)(?: [\w.@'/-]{{1,40}}){{1,4}}?)?"
    r"(?:(?: is| was|'s| will be| should be)"
    r"(?: now| still| just| (?:set|changed|reset) to)?:?|:)| to| as) "
)
_DIRECTIVE_LEAD = r"(?:\b(?:login \S+|ENV|set|setx|export|set -[a-zA-Z]+)|\A|\n) *\Z"
_QUOTED = (
    r'''(?:[rbuf]|\$)?(?:"""\s?([^"]{1,4000})"""|\\"([^"\n]{0,4000}?)\\"|"((?:[^"\\\n]|\\.){0,4000})"'''
    r"|'([^'\n]{0,4000})'|`([^`\n]{0,4000})`|[\u201c\u2018]([^\u201d\u2019\n]{0,200})[\u201d\u2019]"
    r"|\*\*([^*\s]{1,200})\*\*)"
)
# A value may hold punctuation, so it ends only where the next field, tag or written line starts.
_BARE = rf"""["']?((?:(?![;&,][A-Za-z][\w ]{{0,30}}=|\\[nr"]|</|["'`](?!\w))[^{BLANK}\u3002\uff0c])+)"""
_STATE = (
    r"(?i)\w+(?:ed|ing|ly|able|ible|less|ive|ent|ory|ary|ous|al)|wrong|(?:in)?correct|(?:in)?valid|weak|strong|long"
    r"|short|set|blank|fine|ok|okay|good|bad|right|(?:un)?safe|(?:in)?secure|there|here|below|above|gone|lost|known"
    r"|unknown|reset|shown|given|kept|read|written|sent|stolen|old|secret|private|public|unique|random|simple|easy"
    r"|hard|plain|plaintext|what|that|this|one|null|stale|ready|found|use|check|log|login|me|you|them|disk"
    r"|stdin|forgotten"
)
# After NAME=word, these go on with a command or with code.
_NO_SECOND_WORD = (
    r"npm|npx|pnpm|yarn|bun|node|python\d?|uv|poetry|pytest|flask|make|go|cargo|java|mvn|gradle|dotnet|php|bundle|rails"
    r"|docker|kubectl|helm|terraform|ansible|sudo|bash|sh|ssh|git|psql|mysql\w*|gpg|borg|restic|as|if|or|and"
)
_WORDS_TO_LINE_END = r"([A-Za-z0-9]+(?: [A-Za-z0-9][A-Za-z0-9'!?,]*){1,23})\.?(?: +#.*|\s*)"
_LOOKED_AT = 300


class Name(NamedTuple):
    text: str
    start: int
    end: int
    claim: Claim


def names_in(text: str) -> Iterator[Name]:
    lowered = text.encode("ascii", "replace").lower().decode()  # keeps every position, as str.lower does not
    for stem in regex(_STEM).finditer(lowered):
        head = before(text, stem.start(), 60)
        start = stem.start() - len(regex(r"[^\w-]").split(head[::-1], 1)[0])
        name = text[start : stem.end()]
        if claim := _claim(name, before(text, start, 60)):
            yield Name(name, start, stem.end(), claim)


def _claim(name: str, lead: str) -> Claim:
    words = words_of(name)
    while len(words) > 1 and regex(_SUFFIX).fullmatch(words[-1]):
        words.pop()
    if not any(regex(f"{_PASSWORD}|{_SECRET}|{_HINT}|pin|otp").fullmatch(word) for word in words):
        return Claim.NONE
    last = words[-1]
    # In "API key" and "api.key", the word before belongs to the name.
    qualifier = words[-2] if len(words) > 1 else "".join(words_of(lead)[-1:]) if lead[-2:-1].isalpha() else ""
    disowning = f"{_SWITCH}|{_OTHER_KEY}" if regex(r"keys?|tokens?").fullmatch(last) else _SWITCH
    is_disowned = (len(words) > 1 or last == "key") and regex(disowning).fullmatch(qualifier)
    if is_disowned or name == "NOPASSWD" or regex(_DESCRIBES).fullmatch(last):
        return Claim.NONE
    if regex(_PASSWORD).fullmatch(last):
        return Claim.PASSWORD
    if last in ("pass", "pin", "otp"):
        return _claim_of_everyday_word(name, qualifier, lead)
    is_variable = name.isupper() and len(words) > 1
    if regex(_SECRET).fullmatch(last) or (last == "key" and regex(_SECRET_KEY).fullmatch(qualifier)):
        return Claim.SECRET
    if last == "token":
        return Claim.SECRET if regex(_SECRET_TOKEN).fullmatch(qualifier) else Claim.TOKEN
    return Claim.TOKEN if is_variable and last in ("key", "auth", "credentials", "pat", "salt") else Claim.HINT


def _claim_of_everyday_word(name: str, qualifier: str, lead: str) -> Claim:
    """Compilers, tests and circuit boards have passes and pins too."""
    if regex(_OTHER_PASS).fullmatch(qualifier):
        return Claim.NONE
    is_compound = len(words_of(name)) > 1 or name.startswith("--")
    return Claim.PASSWORD if is_compound or regex(r"(?i)user|login|\b(?:my|card|sim) \Z").search(lead) else Claim.TOKEN


def find(text: str) -> Iterator[Span]:
    done = 0
    for name in names_in(text):
        if name.end > done and (span := _value_of(name, text)):
            done = span[1]
            yield span


def _value_of(name: Name, text: str) -> Span | None:
    lead = before(text, name.start, 40)
    if regex(r"[<\"':.]").match(lead[-1:]) and (element := regex(_ELEMENT).match(text, name.end)):
        return element.span(1) if fits(name.claim, element[1]) else None
    if link := regex(_DEFAULT).match(text, name.end):
        return literal(name.claim, text, link.end())
    if lead.endswith("${") and (default := regex(r":?[-=]([^\s}]{1,200})\}").match(text, name.end)):
        return default.span(1) if fits(name.claim, default[1]) else None
    if link := regex(_VALUE_FIELD).match(text, name.end) or regex(_ASSIGNMENT).match(text, name.end):
        if regex(r"(?:/etc/|\$\{)\Z").search(lead) and not looks_generated(_word_at(text, link.end())[0]):
            return None
        return _assigned(name, link[0], text, link.end())
    if link := regex(_ARGUMENT).match(text, name.end):
        is_setter = regex(_SETTER).search(lead) or regex("(?:set|with)[A-Z_]").match(name.text)
        return literal(name.claim if is_setter else Claim.HINT, text, link.end())
    return _value_in_prose(name, lead, text)


def _value_in_prose(name: Name, lead: str, text: str) -> Span | None:
    if link := regex(_CELL).match(text, name.end):
        return _mentioned(name.claim, text, link.end(), may_be_word=False)
    if link := regex(_SENTENCE).match(text, name.end):
        states_it = regex(" is| was|'s|:").search(link[0]) or regex(r"\b(?:re)?set |change").search(lead)
        may_be_word = name.claim is Claim.PASSWORD and bool(states_it)
        return _mentioned(name.claim, text, link.end(), may_be_word=may_be_word)
    if link := regex(r"[ \t]{1,20}(?:- )?(?!-)").match(text, name.end):
        return _after_space(name, lead, text, link.end())
    return None


def literal(claim: Claim, text: str, start: int) -> Span | None:
    """The quoted string or the word at start, if it is a secret."""
    if quoted := regex(_QUOTED).match(text, start):
        group = quoted.lastindex or 0
        scheme = regex(_SCHEME).match(quoted[group])
        value = quoted[group][scheme.end() if scheme else 0 :]
        is_name = names_a_secret(value) and (value.isupper() or is_word(value) or claim < Claim.SECRET)
        return (quoted.end(group) - len(value), quoted.end(group)) if fits(claim, value) and not is_name else None
    value = _word_at(text, start)[0]
    if not fits(claim, value) or not (whole := regex(_BARE).match(text, start)):
        return None
    return whole.start(1), whole.start(1) + len(_trimmed(whole[1]))


def _word_at(text: str, start: int) -> tuple[str, str]:
    """The start of a value without quotes, and the rest of its line."""
    line = text[start : start + _LOOKED_AT].partition("\n")[0]
    word = regex(_BARE).match(line)
    value = _trimmed(word[1]) if word else ""
    return value, line[word.start(1) + len(value) :] if word else line


def _trimmed(value: str) -> str:
    return value if value.endswith(("...", "]")) else value.rstrip(".,;:)}")


def _assigned(name: Name, link: str, text: str, start: int) -> Span | None:
    if below := regex(_NEXT_LINE).match(text, start):
        value, rest = _word_at(text, below.end())
        is_block = below[0][0] in "|>" or "```" in below[0]
        if not value or rest.strip() or "=" in value.rstrip("=") or is_code(value, rest):
            return None
        return literal(name.claim if is_block else min(name.claim, Claim.TOKEN), text, below.end())
    if regex(r"""["'](?:[),;]| [+%]|\s*\n)""").match(text[start : start + 9]):  # as in input("Password: ")
        return None
    if regex(_QUOTED).match(text, start):
        return literal(name.claim, text, start)
    value, rest = _word_at(text, start)
    if not value:
        return None
    if "=" in link and (length := _length_of_phrase(name, before(text, name.start, 60), value, rest)):
        return start, start + length
    is_shell = link == "=" and (name.text.isupper() or regex("[-?&;]").search(before(text, name.start + 1, 2)))
    if is_shell and not regex(r"[(\[]").search(value) and not (value.isupper() and names_a_secret(value)):
        return literal(max(name.claim, Claim.SECRET) if name.text.endswith("_TOKEN") else name.claim, text, start)
    if is_code(value, rest):
        return None
    if link != "=" and is_word(value) and regex(r",? +[^\s#]").match(rest):
        return _passphrase(name.claim, start, value + rest.rstrip())
    return literal(name.claim, text, start)


def _length_of_phrase(name: Name, lead: str, first: str, rest: str) -> int:
    """In .env, INI and properties files a value runs to the end of its line, spaces and all."""
    phrase = regex(_WORDS_TO_LINE_END).fullmatch(first + rest)
    if not phrase or name.claim < Claim.SECRET or is_placeholder(first) or looks_generated(first):
        return 0
    words = phrase[1].split()
    starts_line = regex(r"(?:\A|\n)[ \t>+-]*(?:export )?[\w.]*\Z").search(lead)
    if regex(_NO_SECOND_WORD).fullmatch(words[1]) or (reads_as_prose(words) and not starts_line):
        return 0
    return len(phrase[1]) if len(words) > 2 or "phrase" in name.text.lower() else 0


def _passphrase(claim: Claim, start: int, line: str) -> Span | None:
    """Several words after a name: a passphrase, a password in a sentence, or only a sentence."""
    first = line.split()[0].rstrip(",")
    if claim is not Claim.PASSWORD or reads_as_prose([first]):
        return None
    if regex(r"[a-z]+(?: [a-z]+){3,7}").fullmatch(line) and not reads_as_prose(line.split()):
        return start, start + len(line)
    goes_on = regex(r", | +(?:and|but|\(|\w+:)").match(line, len(first))
    return (
        (start, start + len(first)) if goes_on and fits(claim, first) and not regex(_STATE).fullmatch(first) else None
    )


def _mentioned(claim: Claim, text: str, start: int, *, may_be_word: bool) -> Span | None:
    """In a sentence, a plain word is the password only if it ends the clause and is no state, such as "expired"."""
    if quoted := regex(_QUOTED).match(text, start):
        inner = quoted[quoted.lastindex or 0]
        is_reference = names_a_secret(inner) or regex(r"[(\[]|\A[-.]|\.[a-z]{2,5}\Z").search(inner)
        return literal(Claim.HINT if is_reference or (is_word(inner) and not may_be_word) else claim, text, start)
    value, rest = _word_at(text, start)
    if not value or is_code(value, ""):
        return None
    if not is_word(value.rstrip("?!")):
        is_unusual = regex(r"\d|[a-z][A-Z]|\w[!@#$%^&*+]|\w-\w+-\w").search(value) and len(value) >= 4
        if not is_unusual or regex(JARGON).fullmatch(value):
            return None
        return literal(claim if claim is Claim.PASSWORD else min(claim, Claim.TOKEN), text, start)
    word = value.rstrip("?!")
    if not may_be_word or len(word) < 4 or reads_as_prose([word]):
        return None
    phrase = regex(r"(?![a-z]+(?:ed|ly) )([a-z]+(?: [a-z]+){3,7})\.?\s*").fullmatch(value + rest)
    if phrase and not reads_as_prose(phrase[1].split()):
        return start, start + len(phrase[1])
    ends_clause = regex(r"""\s*\Z|[.,;)"']| (?:and|but|so|if|-|\()""").match(rest)
    return literal(claim, text, start) if ends_clause and not regex(_STATE).fullmatch(word) else None


def _after_space(name: Name, lead: str, text: str, start: int) -> Span | None:
    """A flag, a directive as in .netrc or a Dockerfile, or "with password hunter2"."""
    value, rest = _word_at(text, start)
    if name.text.startswith("-"):
        is_talk = reads_as_prose([value]) or regex(r"(?:flag|option|argument|parameter)s?|instead|[A-Z_]+").fullmatch(
            value
        )
        return None if is_talk else literal(name.claim, text, start)
    is_variable = not is_word(name.text)
    is_quoted = regex(r"""["'][^\s,;)]""").match(text, start)  # and not the end of a string, as in "password ", x
    if is_quoted and is_variable:
        return literal(name.claim, text, start)
    is_directive = not rest.strip() and regex(_DIRECTIVE_LEAD).search(lead)
    is_setting = is_variable or "login " in lead or lead.endswith("  ") or name.text == "requirepass"
    if is_directive and is_setting and value and not is_code(value, rest) and not regex(_STATE).fullmatch(value):
        return literal(name.claim, text, start)
    if name.claim is Claim.PASSWORD:
        return _mentioned(name.claim, text, start, may_be_word=bool(is_quoted))
    return None if is_code(value or "(", "") else literal(Claim.HINT, text, start)
