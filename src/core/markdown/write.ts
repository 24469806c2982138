import { printable } from '../text.js';

/** What a forge turns into a mention, a reference, a link or an emoji, even behind a backslash. */
const LIVE = /@[\w-]|[#!]\d|\bgh-\d|:\/\/|www\.|(?:mailto|xmpp):|:[a-z_+-][\w+-]{0,40}:/i;

/**
 * Outside text as one line of Markdown in which nothing takes effect. It is safe in a table cell, a heading or a
 * list, and escapes no more than it must, since people also read the raw text.
 */
export function inline(text: string): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  // Two dollar signs enclose a formula.
  const hasMath = line.indexOf('$') !== line.lastIndexOf('$');
  return line
    .split(' ')
    .map((word) => (LIVE.test(word) ? code(word) : escapeWord(word, hasMath)))
    .join(' ')
    .replace(/^[-+=>:]/, '\\$&')
    .replace(/^(\d{1,9})([.)])(?= |$)/, '$1\\$2');
}

/** Outside text as an inline code span, safe in a table. */
export function code(text: string): string {
  // Inside a span, `\|` is a bar in a table but two characters elsewhere. Between spans it is a bar everywhere.
  return printable(text)
    .replace(/[\n\t\u2028\u2029]/g, ' ')
    .split('|')
    .map(span)
    .join('\\|');
}

/** Outside text as a code block that it cannot close. */
export function fenced(text: string, language = ''): string {
  const body = printable(text);
  const fence = '`'.repeat(Math.max(3, longestBackticks(body) + 1));
  return `${fence}${language.replace(/[^\w+-]/g, '')}\n${body.replace(/\n$/, '')}\n${fence}`;
}

function escapeWord(word: string, hasMath: boolean): string {
  const escaped = word
    .replace(/[\\`*[\]<|~]|&(?=#?\w{1,32};)|^#(?=#*$)/g, '\\$&')
    // An underscore between two letters or digits is never emphasis.
    .replace(/([\p{L}\p{N}]_+(?=[\p{L}\p{N}]))|_/gu, (_, inside?: string) => inside ?? '\\_');
  return hasMath ? escaped.replaceAll('$', '\\$') : escaped;
}

function span(text: string): string {
  if (text === '') return '';
  const ticks = '`'.repeat(longestBackticks(text) + 1);
  // A reader strips one space from each end, when both ends have one.
  const stripped = text.startsWith(' ') && text.endsWith(' ') && text.trim() !== '';
  const pad = stripped || text.startsWith('`') || text.endsWith('`') ? ' ' : '';
  return `${ticks}${pad}${text}${pad}${ticks}`;
}

function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
