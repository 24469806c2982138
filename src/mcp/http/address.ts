import { Redactor } from '../../core/secrets/redaction.js';
import { urlParts } from '../../core/secrets/value-parts.js';
import { isHarmless, looksRandom } from '../../core/secrets/values.js';
import { shellWord } from '../../core/text.js';
import type { Word } from '../stdio/command-line.js';

/** Stands in an address for each value that is not known to be harmless. */
export const WITHHELD = '…';

/** A command as it may be shown to anyone. */
export function shownCommand(words: readonly Word[], secrets: readonly string[], cwd?: string): string {
  const { label } = new Redactor(secrets);
  const shown = ({ syntax, name, value }: Word) => {
    if (secrets.includes(value)) return label(syntax) + WITHHELD;
    return label(syntax + (value === '' || isHarmless(name, value, cwd) ? value : shownUrl(value)));
  };
  return words.map(shown).map(shellWord).join(' ');
}

/** A URL as it may be shown to anyone. Services put tokens in its path and its host too. */
export function shownUrl(url: string): string {
  const parts = urlParts(url);
  if (!parts) return WITHHELD;
  const { scheme, credentials, host, path, rest } = parts;
  const labels = host
    .split('.')
    .map((label) => (looksRandom(label, 12) || /[^\w:,[\]-]/.test(label) ? WITHHELD : label));
  const isOpen = scheme === 'file://' && isHarmless('', path);
  const steps = path.split('/').map((step) => (isOpen || isCommonStep(step) ? step : WITHHELD));
  const login = credentials === undefined ? '' : `${WITHHELD}@`;
  return `${scheme}${login}${labels.join('.')}${steps.join('/')}${rest && rest[0] + WITHHELD}`;
}

const isCommonStep = (step: string) =>
  /^(|mcp|sse|api|v\d{1,2}|https?|rpc|stream|messages?|servers?|docs?|(openapi|swagger|api-docs)(\.v\d)?(\.json|\.ya?ml)?)$/i.test(
    step,
  );
