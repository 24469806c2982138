import { REDACTED } from '../../core/secrets/redaction.js';
import { replaceTokens } from '../../core/secrets/token-shapes.js';

const NAME = '(?:token|secret|passw(?:or)?d|api[-_]?key|session[-_]?id|signature|credentials?)';
/** The first group of each is kept. */
const SECRETS = [
  /(\b(?:authorization|cookie)["']?[ \t]{0,3}[:=][ \t]{0,3}["']?)[^\n"']+/gi,
  /(\b(?:Bearer|Basic) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{8,}/g,
  /([?&#;][\w-]{0,40}(?:token|secret|passw|key|auth|session|sig|code|jwt|sid)[\w-]{0,20}=)[^&#\s"'<>]+/gi,
  new RegExp(String.raw`(${NAME}(?:=["']?|\\?["'] ?: ?\\?["']|: ?["']|: (?=[^\s]{0,40}\d)))[^\s"'&,;<>\\]+`, 'gi'),
  /(:\/\/[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)/g,
  /(<(?:input|meta)\b(?=[^<>]{0,500}(?:password|hidden|token|csrf))[^<>]{0,500}?\b(?:value|content)=["'])[^"']+/gi,
];
const TYPED = /(\b(?:fill|type)\()(["'])(?:\\.|(?!\2).){1,500}\2(?=\))/g;

/** Text without what looks like a token or a password. */
export function masked(text: string): string {
  const withoutTokens = replaceTokens(text, () => REDACTED);
  const clean = SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${REDACTED}`), withoutTokens);
  // Playwright's call log repeats what was typed.
  return /passw/i.test(clean) ? clean.replace(TYPED, `$1$2${REDACTED}$2`) : clean;
}
