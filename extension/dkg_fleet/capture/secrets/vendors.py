"""Credentials that their issuer marks with a prefix or a fixed shape."""

from __future__ import annotations

from collections.abc import Iterator

from .patterns import Span, regex

_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",  # AWS
    r"(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt|oas)-|pypi-Ag|xox[abeoprs]-|xapp-\d-)[\w-]{16,}",
    r"(?:AIza|GOCSPX-|ya29\.|1//0)[\w-]{16,}(?:\.[\w-]{16,})?",  # Google
    r"(?:[rs]k_(?:live|test|prod)_|whsec_|sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_)[\w-]{16,}",  # Stripe, Square, Shopify
    r"(?:npm_|hf_|gsk_|r8_|xai-|pplx-|sbp_|do[opr]_v1_|lin_api_|ntn_|pul-|rubygems_|sntry[su]_)[A-Za-z0-9]{30,}",
    r"(?:dckr_pat_|hv[sbr]\.|nvapi-|tvly-|tskey-|lsv2_|glsa_|glc_|PMAK-|NRAK-|figd_|xkeysib-|dp\.(?:pt|st)\.)"
    r"(?=[\w-]{0,60}\d)[\w-]{20,}={0,2}",
    r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}",  # Airtable
    r"pat-[a-z]{2}\d-[0-9a-f-]{36}",  # HubSpot
    r"ATATT3[\w=-]{20,}",  # Atlassian
    r"sk-(?=[\w-]{0,60}(?:\d|[A-Za-z]{20}))[\w-]{20,}",  # OpenAI, Anthropic
    r"SG\.[\w-]{16,}\.[\w-]{16,}",  # SendGrid
    r"(?:SK|key-|dapi)[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b",  # Twilio, Mailgun, Databricks, Mailchimp
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.(?=[\w-]{0,38}\d)[\w-]{27,}",  # Discord
    r"[\w~.]{3}\dQ~[\w~.-]{31,34}",  # Microsoft Entra
    r"eyJ[\w-]{8,}\.(?:eyJ[\w-]{8,}\.[\w-]*|[\w-]*(?:\.[\w-]{8,}){3})",  # JSON Web Token, signed or encrypted
    r"AGE-SECRET-KEY-1[A-Z0-9]{20,}",
)
# Pasted JSON has a written \n before the token, and a query has %3D.
_TOKEN = rf"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))(?=[\w~./-]{{16}})({'|'.join(_TOKENS)})"
_TELEGRAM = r"(?<!\d)(\d{6,12}:A[\w-]{32,})"
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
    r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/([\w/@-]{12,})"
)


def find(text: str) -> Iterator[Span]:
    for pattern in (_TOKEN, _TELEGRAM, _WEBHOOK):
        for match in regex(pattern).finditer(text):
            yield match.span(1)
