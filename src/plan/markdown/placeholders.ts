import { unicodeEscape } from '../../core/text.js';
import type { Line, Report } from './lines.js';
import type { Section } from './sections.js';

const WORDS = String.raw`\p{L}[\p{L}\p{N}_ .,'#-]{0,80}`;
const BRACKETED = new RegExp(
  String.raw`(?<![\\$])(?:<(${WORDS})>|\{\{ ?(${WORDS})\}\}|(?<!\{)\{(${WORDS})\}|\[(${WORDS})\])|(?<=["'])(?:\$([A-Za-z]\w*)|((?:YOUR|REPLACE|INSERT)_[A-Z_]+))(?=["'])`,
  'gu',
);
/** How far to look for the quotes around a match, so that one long line does not take quadratic time. */
const SIGHT = 2000;
const HTML_TAG =
  /^(a|b|i|u|p|s|br|hr|h\d|em|li|ul|ol|td|tr|div|img|pre|svg|xml|html|head|body|span|style|script|iframe|strong|table)$/i;
/** The name of a value that only the run can know, or a pointer to where it comes from. */
const STANDS_FOR_A_VALUE =
  /(?:^|[_ .-])(?:[Ii]ds?|IDS?|uuid|UUID)\b|[a-z]Ids?$|\b(?:from|your|above|earlier|previous|here)\b/;

/** Names each stand-in such as `<id from A-001>` that would be sent, or looked for, as text. */
export function reportPlaceholders({ fields }: Section, report: Report): void {
  for (const { label, lines } of fields) {
    if (label !== 'Parameters' && label !== 'Pass Criteria') continue;
    for (const at of placeholdersIn(lines, label === 'Parameters')) {
      const escaped = unicodeEscape(at.text) + at.text.slice(1);
      report(
        at,
        `${at.text} is a placeholder, and would be ${label === 'Parameters' ? 'sent' : 'looked for'} as text.`,
        `Write the value, or Store it in an earlier test and write \${NAME}. If the text is meant, write "${escaped}".`,
      );
    }
  }
}

export function placeholdersIn(lines: readonly Line[], isSent: boolean): Line[] {
  const text = lines.map((line) => line.text).join('\n');
  return lines.flatMap((line) =>
    [...line.text.matchAll(BRACKETED)]
      .filter((match) => isPlaceholder(match, line, text, isSent))
      .map((match) => ({ line: line.line, column: line.column + match.index, text: match[0] })),
  );
}

/** In a criterion beside code, `Deleted <n> cases` stands for any such text. */
export function standInOf(text: string): string | undefined {
  const inCode = [...text.matchAll(/`[^`]+`/g)].flatMap(([span]) => [...span.matchAll(/(?<!\w)<(\w+)>/g)]);
  return (
    placeholdersIn([{ line: 1, column: 1, text }], false)[0]?.text ??
    inCode.find(([, name = '']) => !HTML_TAG.test(name))?.[0]
  );
}

/** Markup, templates and bracketed words are also ordinary test data, so the words inside must name a value. */
function isPlaceholder(match: RegExpExecArray, { text }: Line, whole: string, isSent: boolean): boolean {
  const [written, angled, ...others] = match;
  const name = angled ?? others.find(Boolean) ?? '';
  const end = match.index + written.length;
  const [before, after] = [text.slice(Math.max(0, match.index - SIGHT), match.index), text.slice(end, end + SIGHT)];
  // Outside quotes it is syntax, or prose that no rule reads.
  if (!/["“]|(?<!\w)'/.test(before) || !/["'”]/.test(after)) return false;
  const isWholeValue = /["'“]$/.test(before) && /^["'”]/.test(after);
  if (angled === undefined) {
    if (name === written) return true;
    const isVariable = isSent && isWholeValue && /^(\{\{|\$[A-Z_\d]+$)/.test(written);
    return isVariable || (STANDS_FOR_A_VALUE.test(name) && (isWholeValue || /^[^a-z]+$|\d/.test(name)));
  }
  if (HTML_TAG.test(name) || whole.includes(`</${name.split(' ')[0]}>`)) return false;
  if (STANDS_FOR_A_VALUE.test(name)) return true;
  // After a word it is a type, as in List<T>.
  return !/\w$/.test(before) && ((isSent && isWholeValue) || /_/.test(name) || (isSent && /^[A-Z]{2,}$/.test(name)));
}
