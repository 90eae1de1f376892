"""The value after the word for a password, token or key, in the common languages other than English.

Words are lower-case stems, so that inflected forms match. Each name leads to a bounded look at what follows it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from .patterns import MASK, Span, before, regex
from .values import JARGON, Claim, fits, is_code, names_a_secret

_PASSWORDS = (
    r"парол|лозинк|пин-код|şifre|sifre|parol[ae]|parolă|hasł|haśl|haslo|hesl[oae]|lozink|jelsz[oóa]"
    r"|passw[oö]rt|kennw[oö]rt|wachtwoord|lösenord|passord|adgangskode|kodeord|salasan|lykilorð|κωδικ"
    r"|contrase[ñn]a|contrasenya|senha|palavra[- ]passe|mots? de passe|mdp|parola d'ordine"
    r"|mật khẩu|mat khau|kata sandi|kata laluan|sandi(?:nya)?\b|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน|พาสเวิร์ด"
    r"|كلمة (?:ال)?(?:مرور|سر)|الرقم السري|باسورد|رمز ?عبور|گذرواژه|پسورد|סיסמ|ססמ"
    r"|密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀 ?번호|비번|패스워드|암호(?!화)"
)
_TOKENS = (
    r"токен|секрет|таємниц|jeton|secret[oa]|segre[dt]o|sekret|geheim|hemlighet|hemmelighe|salaisuus|clave|rahasia"
    r"|bí mật|gizli anahtar|टोकन|โทเค็น|توكن|توکن|رمز|טוקן|אסימון"
    r"|令牌|密钥|密鑰|秘钥|金鑰|トークン|シークレット|토큰|시크릿"
)
# Databases, maps and caches have keys too.
_KEYS = (
    r"ключ|schlüssel|sleutel|cl[ée]\b|clef|chave|chiave|llave|klucz|klíč|nyckel|nøkkel|nøgle|avain|anahtar|kunci|khóa"
    r"|khoá|कुंजी|คีย์|مفتاح|کلید|מפתח|キー|鍵|키"
)
_BORROWED = {"password": Claim.PASSWORD, "token": Claim.TOKEN, "secret": Claim.TOKEN, "key": Claim.HINT}
_NAME = f"({_PASSWORDS})|({_TOKENS})|({_KEYS})|{'|'.join(_BORROWED)}"
_CLAIMS = {1: Claim.PASSWORD, 2: Claim.TOKEN, 3: Claim.HINT}

# Thai, Hangul, kana and Han, with their punctuation: a value can touch these on both sides.
_UNSPACED = r"\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
_ENDING = rf"(?<=[{_UNSPACED}])|[^\W\d_{_UNSPACED}]{{0,7}}(?![a-z_])"
_IS = (
    r"это|будет|был|теперь|такой|це|є|буде|ist|lautet|war|heißt|es|era|será|é|è|est|c'est|était|sera|este|är|er|jest|je"
    r"|brzmi|είναι|là|adalah|ialah|yaitu|है|هي|هو|היא|הוא|saya|من|שלי"
)
_IS_UNSPACED = r"设置?[为成]|改[为成]|[是为為は]|คือ|[은는](?= )"
_IS_LIKE_ENGLISH = r"is|to|on|на"
_SIGN = r"[:=\uff1a\uff1d]|(?<= )[-\u2013\u2014](?= )"
_VERB = rf"(?<= )(?:{_IS})(?=[ :])|{_IS_UNSPACED}"
_LINK = rf"(?:{_SIGN}|(?P<verb>{_VERB}|(?<= )(?P<english>{_IS_LIKE_ENGLISH})(?=[ :])) ?[:\uff1a]?)(?:\*\*)?\s{{0,9}}"
# What may stand between a name and its link, if the value is to be any plain word or number.
_WHOSE = (
    r"""["'*`]{0,2} ?| (?:от|для|к|від|до|für|von|zum?|de|del|do|da|du|di|para|pour|per|voor|van|dla|till?|för|untuk"""
    r"|của|cho|של)(?: \S{1,30}){1,3} ?"
)
_SAME_CLAUSE = r"(?:(?![.,;!?] )[^\n\u3002\uff0c\uff01\uff1f\u060c]){0,50}"
_QUOTED = (
    r"""["'`\u00ab\u201c\u201e\u2018\u300c]([^\s,;)][^\n]{0,200}?)["'`\u00bb\u201c\u201d\u2019\u300d](?![a-z\d])"""
)
_BARE = rf"""(?:[^\s"'`\u00bb\u060c\u0964{_UNSPACED}]|'(?=\w))+"""
_ENDS_CLAUSE = r"[ \t]*(?:\r?\n|\Z)|[.,;)\u3002\uff0c]| ?(?:です|입니다|이에요|예요|이야|है|است)"
_BUILT = r"(?=.*[^\W\d]).*\d.*|.*\w[!@#$%^&*+]+\w.*"
_NO_SECRET = (
    r"(?i)\d{1,3}-[^\W\d]{1,12}|\w+://.*|[\w.+-]+@[\w-]+\.[a-z.]+|v?\d+(?:[.:/-]\d+)+|[\w./-]+\.[a-z]{2,4}"
    r"|--?[a-z].*|postgres(?:ql)?|administrator|bcrypt|scrypt|(?:varchar|char|int)\W?\d+\)?"
)
# "The password is wrong", and its like: the commonest words, and the endings of adjectives and participles.
_STATE = (
    r"(?i)(?:in|on|un)?(?:[ck]orr?e[ck]?t|v[aá]lid|se[cg]ur|sicur|sicher|juist)\w*|falsch|schwach|faible|debole|requis\w?"
    r"|ver\w+(?:en|t)|\w{0,6}ge\w{2,}(?:en|t|d)|\w+(?:igt?|lich|lijk|baa?r|is[ck]h?|[aiu][dt][aoe]|[ai]ble|vel|ile"
    r"|ori[ao]|[ao]ire|nte|[nw][ey]|tet|at|kan)|kosong|diubah|dlouhe|(?:не|обяз|обов|пуст|порож|треб|измен|змін)\w*"
)
_LOOKED_AT = 300


def find(text: str) -> Iterator[Span]:
    lowered, done = _lowered(text), 0
    for name in _unicode(_NAME).finditer(lowered):
        if name.start() >= done and (span := _value_of(name, text, lowered)):
            done = span[1]
            yield span


def mentions_password(text: str) -> bool:
    return bool(_unicode(_PASSWORDS).search(_lowered(text)))


@cache
def _unicode(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _lowered(text: str) -> str:
    """With every position kept: the dotted I alone has a lower case of two characters."""
    return text.replace("\u0130", "i").lower()


def _value_of(name: re.Match[str], text: str, lowered: str) -> Span | None:
    if not (ending := _unicode(_ENDING).match(lowered, name.end())):
        return None
    claim, start = _CLAIMS.get(name.lastindex or 0) or _BORROWED[name[0]], ending.end()
    is_borrowed, is_latin = not name.lastindex, name[0][0] < "\u0370"
    clause = _unicode(_SAME_CLAUSE).match(lowered, start)
    for link in _unicode(_LINK).finditer(lowered, start, start + _LOOKED_AT):
        if not clause or link.start() > clause.end() or text.startswith(MASK, link.end()):
            break
        # English has rules of its own, which know its prose and its code.
        if is_borrowed and (not link["verb"] or link["english"]):
            continue
        is_near = bool(_unicode(_WHOSE).fullmatch(lowered, start, link.start()))
        shortest_word = (6 if is_latin and link["verb"] else 4) if is_near else _LOOKED_AT
        if span := _value_at(claim, text, link.end(), shortest_word):
            return span
    if is_borrowed or not (space := regex(" ?").match(text, start)):
        return None
    # With no link, a plain word stands out only in another script.
    return _value_at(claim, text, space.end(), _LOOKED_AT if is_latin else 8, is_linked=False)


def _value_at(claim: Claim, text: str, start: int, shortest_word: int, *, is_linked: bool = True) -> Span | None:
    is_stated = claim is Claim.PASSWORD and shortest_word < _LOOKED_AT
    if quoted := _unicode(_QUOTED).match(text, start):
        value = quoted[1]
        is_secret = _is_built(value) or (is_stated and not (names_a_secret(value) or _is_talk(value)))
        return quoted.span(1) if is_secret and fits(claim, value) else None
    if not (bare := _unicode(_BARE).match(text, start, start + _LOOKED_AT)):
        return None
    value = bare[0] if bare[0].endswith(("...", "]")) else bare[0].rstrip(".,;:)")
    if value.isalpha() and not value.isascii():  # in the language itself, so only a colon can announce it
        is_stated = is_stated and ":" in before(text, start, 2)
    elif not fits(claim, value) or is_code(value, "") or value[0] in "/\\=:":
        return None
    if value.isdecimal():
        is_secret = (len(value) >= 4 and is_stated) or (len(value) >= 6 and not is_linked)
    elif value.isalpha():
        is_alone = _unicode(_ENDS_CLAUSE).match(text, start + len(value))
        is_secret = is_stated and len(value) >= shortest_word and bool(is_alone) and not _is_talk(value)
    else:
        is_secret = _is_built(value) or (is_stated and is_linked and bool(regex("[a-z]+(?:-[a-z]+){2,}").match(value)))
    whole = _unicode(_BARE).match(text, start) if is_secret and len(bare[0]) == _LOOKED_AT else None
    return (start, whole.end() if whole else start + len(value)) if is_secret else None


def _is_built(value: str) -> bool:
    """Of letters with digits or symbols, as no word is."""
    is_mixed = len(value) >= 5 and " " not in value and _unicode(_BUILT).fullmatch(value)
    return bool(is_mixed) and not (_unicode(_NO_SECRET).fullmatch(value) or regex(JARGON).fullmatch(value))


def _is_talk(value: str) -> bool:
    return mentions_password(value) or any(_unicode(one).fullmatch(value) for one in (_STATE, _NO_SECRET))
