import type { Json } from '../core/json.js';
import type { Path } from '../core/path.js';
import { readPath } from '../core/path.js';
import { referencesIn } from '../core/template.js';
import { type Literal, matchAt, readLiteral } from './literals.js';

/** One piece of a sentence, with every way in which it can be read. The form around it picks one. */
export interface Token extends Literal {
  /** As a keyword or a symbol, in lower case. */
  word?: string;
  path?: Path;
  /** It stood in backticks. */
  code?: boolean;
}

const SYMBOL = /[<>]=?|={1,3}|!==?|[≥≤≠()]|,(?=\s)/y;
const CONTRACTION = /(?:does|do|is|are|should|must)n['’]t(?=\s)/iy;
/** Most tokens are this, and can be nothing else. */
const WORD = /[A-Za-z]+(?= |$)/y;
const CODE = /`[^`]+`/y;
const SPACE = /\s*/y;
const BOUNDARY = /$|[\s,<>=!≥≤≠)]|(?<=\d)m?s\b/iy;
const CONSTANTS = new Map<string, Json>(Object.entries({ true: true, false: false, null: null }));

/** The tokens of a sentence, or undefined when some of it is neither a word, a path nor a literal. */
export function tokenize(sentence: string): Token[] | undefined {
  const text = withoutFullStop(withoutFullStop(sentence).replace(/^`([^`]+)`$/, '$1'));
  const tokens: Token[] = [];
  for (let at = 0; at < text.length; at += matchAt(SPACE, text, at)?.length ?? 0) {
    const word = matchAt(WORD, text, at);
    if (word) {
      tokens.push(bare(word, [{ kind: 'key', key: word }]));
      at += word.length;
      continue;
    }
    const symbol = matchAt(SYMBOL, text, at);
    const contraction = matchAt(CONTRACTION, text, at);
    const token = symbol ? keyword(symbol) : contraction ? keyword(contraction.slice(0, -3)) : readToken(text, at);
    if (!token) return undefined;
    tokens.push(token, ...(contraction ? [keyword('not')] : []));
    at += (contraction ?? token.source).length;
    if (!symbol && matchAt(BOUNDARY, text, at) === undefined) return undefined;
  }
  return tokens;
}

/** The variables that the tokens refer to. */
export function referencesOf(tokens: readonly Token[]): string[] {
  const inPath = (path: Path = []) =>
    path.flatMap((step) =>
      step.kind === 'where' ? (step.variable ?? []) : step.kind === 'key' ? referencesIn(step.key) : [],
    );
  return tokens
    .filter(({ source }) => source.includes('$') || source.includes('\\'))
    .flatMap(({ value, pattern, text, path }) => [
      ...referencesIn(value ?? pattern?.source ?? text ?? null),
      ...inPath(path),
    ]);
}

const withoutFullStop = (text: string) => text.trim().replace(/\.$/, '').trimEnd();

const keyword = (source: string): Token => ({ source, word: source.toLowerCase() });

export function readToken(text: string, at: number): Token | undefined {
  const code = matchAt(CODE, text, at);
  if (code) return inBackticks(code);
  const literal = readLiteral(text, at);
  if (literal && text[at] !== '[') return literal;
  const { path, end } = readPath(text, at);
  const source = text.slice(at, end);
  // `[0]` and `["odd key"]` are both lists and paths.
  if (literal && literal.source.length >= source.length)
    return literal.source === source ? { ...literal, path } : literal;
  return source === '' ? undefined : bare(source, path);
}

function bare(source: string, path: Path): Token {
  const word = source.toLowerCase();
  return CONSTANTS.has(word) ? { source, word, value: CONSTANTS.get(word) } : { source, word, path };
}

function inBackticks(source: string): Token {
  const content = source.slice(1, -1);
  const first = readToken(content, 0);
  const inner = first?.source === content ? first : undefined;
  const word = /^(output|response|iserror|true|false|null)$/i.test(content) ? inner?.word : undefined;
  const text = /^response[.[]/i.test(content) ? undefined : (inner?.text ?? content);
  // What is neither a name nor a value, such as `kind=paper`, can only be text.
  const literal = inner || text === undefined || /[<{]/.test(text) ? inner : { value: text, quoted: true };
  return { ...literal, source, word, text, code: true };
}
