// Takes obvious credentials out of a text. Every pattern runs in linear time.
// plugins/module_utils/_masking.py is its twin; tests/vectors/masking.json holds both.

const MASK = "[masked]";

const KEY_BLOCK = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g;
const TOKEN_SHAPES = [
  /(?:AKIA|ASIA)[A-Z0-9]{16}/, // AWS
  /(?:gh[pousr]_|github_pat_|glpat-|pypi-AgE|AIza|xox[abeprs]-|[rs]k_(?:live|test)_)[\w-]{16,}/,
  /(?:npm|hf)_[A-Za-z0-9]{30,}/,
  /sk-(?=[\w-]{0,60}(?:\d|[A-Za-z]{20}))[\w-]{20,}/, // OpenAI, Anthropic
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/, // JSON Web Token
];
// Pasted JSON has a written \n before the token.
const TOKEN = new RegExp(`(?:(?<![\\w-])|(?<=\\\\n))(?:${TOKEN_SHAPES.map(({ source }) => source).join("|")})`, "g");
// In these, the first group is a label that stays. A value needs a digit, so that `token = read_token()` stays too.
const LABELLED = [
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /(\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,}/g,
  /((?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[ _-]?key)["']?(?: {0,3}[:=] {0,3}| is )["']?)(?=[^\s"'(]{0,60}\d)[^\s"'(),;]{8,}/gi,
];

export function masked(text: string, knownSecrets: string[]): string {
  const rest = knownSecrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  const unlabelled = rest.replace(KEY_BLOCK, MASK).replace(TOKEN, MASK);
  return LABELLED.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), unlabelled);
}
