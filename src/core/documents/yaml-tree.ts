import { Composer, CST, type Document, Lexer, type LineCounter, Parser, YAMLParseError } from 'yaml';
import { limits } from '../limits.js';
import { count } from '../text.js';

export const PARSING = { schema: 'core', resolveKnownTags: false, prettyErrors: false, logLevel: 'error' } as const;

/** `parseDocument`, but it throws at once for a text that is too large or too deep, and leaves duplicate keys to `toJson`. */
export function parseBounded(source: string, lines: LineCounter): Document | undefined {
  const parser = new Parser(lines.addNewLine);
  function* tokens(): Generator<CST.Token> {
    for (const lexeme of new Lexer().lex(source)) {
      yield* parser.next(lexeme);
      // The stack also holds the document and a scalar.
      if (parser.stack.length > limits.nesting + 3)
        throw excess(parser.offset, `nests more than ${limits.nesting} levels deep`);
    }
    yield* parser.end();
  }
  lines.addNewLine(0);
  checkYamlBulk(source);
  // The parser's own search for duplicate keys takes quadratic time.
  const documents = new Composer({ ...PARSING, uniqueKeys: false }).compose(tokens(), true, source.length);
  const [first, second] = [documents.next().value || undefined, documents.next().value];
  if (second)
    first?.errors.push(
      new YAMLParseError([second.range[0], second.range[1]], 'MULTIPLE_DOCS', 'A second document starts here'),
    );
  return first;
}

/** The tree takes hundreds of bytes for each token, and a third of that for white space. The lexer alone keeps nothing. */
export function checkYamlBulk(source: string): void {
  if (source.length <= limits.documentTokens) return;
  let tokens = 0;
  for (const lexeme of new Lexer().lex(source)) {
    if (lexeme !== CST.SCALAR) tokens += lexeme.trim() === '' ? 1 / 3 : 1;
    if (tokens > limits.documentTokens)
      throw excess(0, `has more than ${count(limits.documentTokens, 'key')}, values and marks`);
  }
}

function excess(offset: number, what: string): YAMLParseError {
  return new YAMLParseError([offset, offset], 'RESOURCE_EXHAUSTION', `The document ${what}.`);
}
