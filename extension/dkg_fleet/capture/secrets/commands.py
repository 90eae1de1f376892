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
    "--value[ =]": r"keyvault secret set|ssm put-parameter(?=[^\n]{0,300}SecureString)",
    "--secret-string[ =](?![\"']?(?:\\{|file:))": "secretsmanager",
}
# A command, and how many operands stand before its password.
_OPERANDS = {
    "ConvertTo-SecureString(?: -String)?(?= [\"'])": 0,
    r"mysqladmin\b[^\n]{0,100}? password": 0,
    r"rabbitmqctl (?:add_user|change_password|authenticate_user)|wpa_passphrase|\bnet user": 1,
    "htpasswd -(?=[a-z]{0,4}n)[a-zA-Z]{0,4}b[a-zA-Z]{0,4}": 1,
    "(?:htpasswd|mosquitto_passwd)(?: -c)? -[a-mo-zA-Z]{0,4}b[a-mo-zA-Z]{0,4}(?: -c)?": 2,
    "mc alias set": 3,
    r"vault login(?= [\w.-]{0,40}\d)(?= \S{12})": 0,
    r"""ansible-vault encrypt_string(?: --\S{1,40} \S{1,100}){0,3}(?= ["']| \S{1,100} -)""": 0,
    r"config set \S{0,100}_(?:authToken|auth|password)|poetry config pypi-token\.\S{1,60}": 0,
    r"""user-secrets set(?= ["'A-Z])""": 1,
    r"pulumi config set --secret(?=(?: \S{1,100}){2}(?: [-&|]|[\n`;]|$))": 1,
    r"pulumi config set(?=(?: \S{1,100}){2} --secret)": 1,
    r"poetry config http-basic\.\S{1,60}": 1,
}
_LEADS = (
    *(f"(?:{programs}){_ARGUMENTS}{option}" for option, programs in _OPTIONS.items()),
    *(f"(?:{command}) (?:{_OPERAND}){{{count}}}(?![-/])" for command, count in _OPERANDS.items()),
    r"gh secret set(?: [^\s,`<]{1,100}){1,7}? (?:-b ?|--body[ =])",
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
    (
        r"""(?:echo(?: -n)?|printf(?: ["']?%s["']?)?) ["']?([^\s"'|]{1,200})["']? ?\| ?"""
        r"(?:[\w-]{1,20} ){1,3}secrets? (?:set|put|create|versions add)\b"
    ),
)
# The value of each NAME=value after one of these is a secret, whatever its name.
_ASSIGNING = (
    r"(?:secrets set|create secret generic|vault kv (?:put|patch))"
    r"(?=(?: [^\s,]{1,100}){1,6}=) ((?:(?![.,] )[^\n|;&`]|\\\n){1,1000})"
)
_ASSIGNMENT = r"""(?:(?<!\S)|--from-literal=)["']?\w[\w.-]{0,60}=(?!@)"""


def find(text: str) -> Iterator[Span]:
    for pattern in _WITHIN:
        yield from (match.span(1) for match in regex(pattern).finditer(text) if not is_placeholder(match[1]))
    for command in regex(_ASSIGNING).finditer(text):
        names = regex(_ASSIGNMENT).finditer(text, *command.span(1))
        yield from filter(None, (literal(Claim.PASSWORD, text, name.end()) for name in names))
    for pattern in _LEADS:
        done = 0
        for lead in regex(pattern).finditer(text):
            if lead.end() >= done and (span := literal(Claim.PASSWORD, text, lead.end())):
                done = span[1]
                yield span
