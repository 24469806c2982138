import { type Context, createContext, Script } from 'node:vm';
import { systemCode, UatError } from './errors.js';
import { limits } from './limits.js';
import { shorten } from './text.js';

const ESCAPE_OR_CLASS = /\\.|\[(?:\\.|[^\]\\])*\]/gs;

let sandbox: { context: Context; script: Script } | undefined;

/**
 * `pattern.exec(text)` for a pattern that came from outside. The watchdog of `node:vm` ends one that backtracks
 * without end, so plans and schemas keep JavaScript's whole syntax, lookahead included.
 *
 * @throws UatError `LIMIT_EXCEEDED` when the time is up.
 */
export function execBounded(pattern: RegExp, text: string): RegExpExecArray | null {
  pattern.lastIndex = 0;
  const timeout = limits.regexMs * (1 + Math.floor(text.length / 2 ** 22));
  try {
    if (isQuick(pattern.source, text.length)) return pattern.exec(text);
    sandbox ??= { context: createContext({}), script: new Script('pattern.exec(text)') };
    return sandbox.script.runInContext(Object.assign(sandbox.context, { pattern, text }), { timeout });
  } catch (cause) {
    const why = systemCode(cause) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? `ran for over ${timeout} ms` : 'was too complex';
    throw new UatError('LIMIT_EXCEEDED', `The regular expression ${shorten(String(pattern), 80)} ${why}.`, {
      suggestion: 'Remove nested repetition, such as (a+)+.',
      cause,
    });
  } finally {
    if (sandbox) sandbox.context.text = '';
  }
}

/** With no repeated group, a pattern has at most so many ways to match. The watchdog costs more than a few do. */
function isQuick(source: string, length: number): boolean {
  const skeleton = source.replace(/\\[1-9k]/g, ')*').replace(ESCAPE_OR_CLASS, 'x');
  if (/\)[*+{]/.test(skeleton)) return false;
  const amount = (marks: RegExp) => skeleton.match(marks)?.length ?? 0;
  return (length + 1) ** (amount(/[*+]|\{\d/g) + 1) * 2 ** amount(/[?|]/g) * source.length < 1e8;
}

/** A regular expression, or undefined when the source is not one. */
export function tryRegExp(source: string, flags = ''): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

const LETTER = String.raw`[\p{L}\p{M}\p{N}_]`;
const BOUNDARY = `(?:(?<=${LETTER})(?!${LETTER})|(?<!${LETTER})(?=${LETTER}))`;
/** Without the `u` flag these would be read as plain letters, and so would never match what they were meant to. */
const MISREAD = /^\\[^\P{L}bBcdDfknrsStuvwWx]|\[:[a-z]+:\]/u;

/**
 * A pattern that a person wrote, read as Unicode: `.` is a whole character and `\p{L}` a letter. In one that names
 * letters beyond ASCII, `\b` knows them too. Undefined when it is no pattern, or one of another dialect.
 */
export function writtenRegExp(source: string, flags = ''): RegExp | undefined {
  // Unicode mode refuses a needless escape such as \-, which people write all the time.
  const strict = source.replace(/\\(.)/gsu, (written, mark: string) =>
    /[\^$\\.*+?()[\]{}|/a-z\d]/i.test(mark) ? written : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
  const bounded = /\\[pP]\{|[^\P{L}a-zA-Z]/u.test(source)
    ? strict.replace(ESCAPE_OR_CLASS, (piece) => (piece === '\\b' ? BOUNDARY : piece))
    : strict;
  const unicode = tryRegExp(bounded, flags.includes('u') ? flags : `${flags}u`);
  const pieces = source.match(/\\u\{|\\.|\[:[a-z]+:\]/gs) ?? [];
  return (
    unicode ?? (pieces.some((piece) => piece === '\\u{' || MISREAD.test(piece)) ? undefined : tryRegExp(source, flags))
  );
}
