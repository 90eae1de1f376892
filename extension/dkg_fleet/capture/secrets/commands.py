"""Passwords in the arguments of well-known programs, where only the program says what an argument means."""

from __future__ import annotations

from collections.abc import Iterator

from .labelled import literal
from .patterns import Span, regex
from .values import Claim, is_placeholder

_ARGUMENTS = r"\b(?:[^\n|;&]|\\\n){0,300}?\s"
_OPERAND = r"""(?:"[^"\n]{1,100}"|[^\s"]{1,100}) """
# An option, and the programs to which it gives a password.
_OPTIONS = {
    r"-p(?=\S)": r"mysql\w{0,6}|mariadb|7z[az]?|rar",
    "-p ?": r"sshpass|(?:docker|podman|buildah|skopeo|oras|az|oc|cf|registry) login|mongo\w{0,7}|cqlsh|cypher-shell",
    "-P ": r"sqlcmd|bcp|zip|mosquitto_[ps]ub|ipmitool",
    "-[NP] ": "ssh-keygen",
    "-a ": "(?:redis|valkey)-(?:cli|benchmark)",
    "-w ": r"ldap[a-z]{3,6}|security add-\w{1,9}-password",
    "-[cAX] ": "snmp(?:bulk)?(?:walk|get|set|trap)",
    "-k ": "openssl (?:enc|aes)",
    "-pw ": "plink|pscp|psftp|putty",
    "/p(?:ass)?:": "freerdp|cmdkey",
}
# A command, and how many operands stand before its password.
_OPERANDS = {
    "ConvertTo-SecureString(?: -String)?(?= [\"'])": 0,
    r"mysqladmin\b[^\n]{0,100}? password": 0,
    r"rabbitmqctl (?:add_user|change_password|authenticate_user)|wpa_passphrase|\bnet user": 1,
    "htpasswd -(?=[a-z]{0,4}n)[a-zA-Z]{0,4}b[a-zA-Z]{0,4}": 1,
    "(?:htpasswd|mosquitto_passwd)(?: -c)? -[a-mo-zA-Z]{0,4}b[a-mo-zA-Z]{0,4}(?: -c)?": 2,
    "mc alias set": 3,
}
_LEADS = (
    *(f"(?:{programs}){_ARGUMENTS}{option}" for option, programs in _OPTIONS.items()),
    *(f"(?:{command}) (?:{_OPERAND}){{{count}}}(?![-/])" for command, count in _OPERANDS.items()),
    "-pass(?:in|out|word)? pass:",
)
# In these the password shares a word with the user's name, or is piped in.
_WITHIN = (
    rf"""(?:curl|wget|http|xh){_ARGUMENTS}(?:-[a-zA-Z]{{0,4}}[uUa] ?|--(?:proxy-)?(?:user|auth)[ =])"""
    r"""["']?[^\s:"']{0,100}:(?!//)([^\s"']+)""",
    rf"(?:smb|rpc)client{_ARGUMENTS}-U ?[^\s%]{{1,60}}%(\S+)",
    rf"""lftp{_ARGUMENTS}-u ["']?[^\s,]{{1,60}},([^\s"']+)""",
    r"""\b(?:sqlplus|sqlldr|expdp|impdp|rman target) (?:-\w{1,9} ){0,3}["']?\w{1,60}/([^\s@"']+)""",
    (
        r"""echo (?:["']?\w{1,40}:)?["']?([^\s"'|]{1,100})["']? ?\| ?"""
        r"""(?:(?:sudo )?chpasswd|sudo -S|[^\n|]{1,100}--password-stdin)"""
    ),
)


def find(text: str) -> Iterator[Span]:
    for pattern in _WITHIN:
        yield from (match.span(1) for match in regex(pattern).finditer(text) if not is_placeholder(match[1]))
    for pattern in _LEADS:
        done = 0
        for lead in regex(pattern).finditer(text):
            if lead.end() >= done and (span := literal(Claim.PASSWORD, text, lead.end())):
                done = span[1]
                yield span
