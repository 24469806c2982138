/** What stands before the secret, the characters of the rest, and how many of them there are at least. */
type Shape = [opening: string, character: string, least: number];

const LETTER_OR_DIGIT = '[A-Za-z0-9]';
const URL_SAFE = String.raw`[\w-]`;

/** Tokens that their issuers mark with a prefix, so that they can be told from any other text. Each needs a `MARK`. */
const SHAPES: Record<string, Shape> = {
  GitHub: ['gh[pousr]_', LETTER_OR_DIGIT, 20],
  'GitHub, fine-grained': ['github_pat_', String.raw`\w`, 22],
  GitLab: ['gl(?:pat|ptt|rt|dt)-', URL_SAFE, 20],
  Slack: ['(?:xox[abeprs]|xapp)-', URL_SAFE, 16],
  'Anthropic and OpenAI': [String.raw`sk-(?=ant-|proj-|[\w-]{0,40}?[A-Za-z\d]{20})`, URL_SAFE, 20],
  Stripe: ['(?:[sr]k_(?:live|test)|whsec)_', LETTER_OR_DIGIT, 16],
  AWS: ['A[KS]IA', '[A-Z0-9]', 16],
  Google: [String.raw`(?:AIza|ya29\.|GOCSPX-)`, URL_SAFE, 24],
  'npm and Hugging Face': ['(?:npm|hf)_', LETTER_OR_DIGIT, 30],
  PyPI: ['pypi-AgE', URL_SAFE, 30],
  SendGrid: [String.raw`SG\.[\w-]{16,32}\.`, URL_SAFE, 16],
  'Notion, Linear, Shopify, DigitalOcean and Docker': ['(?:ntn|lin_api|shpat|dop_v1|dckr_pat)_', URL_SAFE, 24],
  JWT: [String.raw`eyJ[\w-]{8,600}\.`, String.raw`[\w.-]`, 8],
};

/** A token that our own shortening has cut is known by the mark after it. */
const tokens = Object.values(SHAPES).map(
  ([opening, character, least]) => `${opening}(?:${character}{${least}}${character}*|${character}{4,}(?=…))`,
);
const CUT_JWT = String.raw`eyJ[\w-]{8,600}(?=\.?[\w-]{0,3}…)`;
/** A token starts a word, also when an escape such as `\n` or `%20`, or a colour code, stands before it. */
const STARTS_A_WORD = String.raw`(?<![A-Za-z\d](?<!\\[bfnrt]|\\u\w{4}|\\x\w\w|%(?:25)?\w\w|\[[\d;]{0,20}m))`;
const KEY_LABEL = '[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
/** Without its last line, a key ends where its alphabet does. */
const PRIVATE_KEY = String.raw`-----BEGIN ${KEY_LABEL}(?:[\w+/=\s\\:,]|-(?!----)){0,16000}(?:-----END ${KEY_LABEL})?`;
/** These say that a credential follows, and stay. */
const BEARER = String.raw`(?<bearer>[Bb]earer )(?=[\w.~+/-]{0,200}\d)(?:[\w.~+/-]{16}[\w.~+/=-]*|[\w.~+/-]+(?=…))`;
const URL_PASSWORD = String.raw`(?<user>:\/\/[^\s/:@"'\\]{0,100}:)(?![[<{$*…]|\d*…)[^\s/@"'\\…]{1,200}(?=@[\w[]|@?…)`;

const ANY_SHAPE = new RegExp(
  [`${STARTS_A_WORD}(?:${[...tokens, CUT_JWT].join('|')})`, PRIVATE_KEY, BEARER, URL_PASSWORD].join('|'),
  'y',
);
/** Where one may start. To look behind at each character of a large reply would take longer than all the rest of its test. */
const OPENING = new RegExp(
  [...Object.values(SHAPES).map(([opening]) => opening), 'eyJ', '-----BEGIN ', '[Bb]earer ', '://'].join('|'),
  'g',
);

/** Every opening has one of these marks within its first characters, and they are found several times as fast. */
const MARK = { pattern: String.raw`[-_]|A[KS]IA|AIza|ya29|SG\.|eyJ|earer |://`, within: 7 };
const MARKED = new RegExp(`(?:${MARK.pattern})(?<=(?=${OPENING.source})[^]{1,${MARK.within}})`);

/** That of `://:p…`. */
const SHORTEST = 6;

/** Replaces each well-known token, private key, bearer token and password of a URL. */
export function replaceTokens(text: string, replacement: (token: string) => string): string {
  if (text.length < SHORTEST || !MARKED.test(text)) return text;
  let replaced = '';
  let copied = 0;
  OPENING.lastIndex = 0;
  for (let opening = OPENING.exec(text); opening; opening = OPENING.exec(text)) {
    ANY_SHAPE.lastIndex = opening.index;
    OPENING.lastIndex = opening.index + 1;
    const found = ANY_SHAPE.exec(text);
    if (!found) continue;
    const start = found.index + (found.groups?.bearer ?? found.groups?.user ?? '').length;
    const end = ANY_SHAPE.lastIndex;
    replaced += text.slice(copied, start) + replacement(text.slice(start, end));
    OPENING.lastIndex = copied = end;
  }
  return replaced + text.slice(copied);
}
