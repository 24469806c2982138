import type { Path } from '../core/path.js';
import { token } from './grammar.js';
import type { Token } from './tokens.js';

const setOf = (words: string) => new Set(words.split(/\s+/));

/** Words that are English wherever they stand bare. A field with such a name needs `response.` or backticks. */
const ENGLISH = setOf(`a an the it its this that these those they them he she we you i there here which what who one
  two both either neither each every all any some none no not nothing everything something anything nobody everyone
  someone anyone and or is are has have with without only same other another such first last new old own single multiple
  correct right wrong proper appropriate relevant valid invalid expected required optional missing matching existing
  complete full partial empty blank similar different identical equal original default extra additional unique good bad
  numeric nested undefined latest newest oldest current previous next largest smallest given known unknown field key
  property`);

/** As the subject of a sentence, these mean the call or the reply as a whole. */
const THE_CALL = setOf('output error iserror call request tool server reply answer outcome operation test json');

/** As a subject, these more often mean a thing in the world than a field: "file exists", "directory is empty". */
const NOUNS = setOf(`file folder directory database table record row entry entity item note user account document page
  list array object resource task issue project repository repo branch graph store cache queue session screen button`);

const FILE_OR_HOST =
  /\.(txt|md|json|ya?ml|toml|csv|log|xml|html?|pdf|png|jpe?g|[jt]sx?|py|sh|db|zip|bak|tmp|com|org|net|io)`?$/i;

/**
 * How surely a token names a field. `sure`: `response.id`, `items[0]`, `userId`, or a name in backticks. `plain`: one
 * lower-case word. `guess`: a word that may well be prose, such as `Name` or `file`.
 */
export function certaintyOf({ path, source, code }: Token): 'sure' | 'plain' | 'guess' | undefined {
  if (!path) return undefined;
  if (startsAtRoot(path)) return 'sure';
  if (FILE_OR_HOST.test(source) || /^`?(\.|output[.[])/i.test(source)) return undefined;
  const word = source.toLowerCase();
  if (ENGLISH.has(word) || THE_CALL.has(word.replace(/^`(output|iserror)`$/, '$1'))) return undefined;
  if (code || path.length > 1 || source.startsWith('[') || /^\p{Ll}.*[_\p{Lu}]/u.test(source)) return 'sure';
  return NOUNS.has(word) || /^\p{Lu}|-/u.test(source) ? 'guess' : 'plain';
}

export function startsAtRoot([first]: Path): boolean {
  return first?.kind === 'key' && /^(response|\$)$/i.test(first.key);
}

/** A field's name in quotes or backticks. */
export const MARKED_NAME = token(markedName);

/** A field's name, which may be bare because a word such as "field" stands beside it. */
export const NAME = token((name) => markedName(name) ?? (ENGLISH.has(name.word ?? '') ? undefined : inside(name.path)));

/** A noun that only labels something, as in "Returns user object". A word that makes a claim is not one. */
export const LABEL = token(({ word = '' }) =>
  /^[a-z]+$/.test(word) && !ENGLISH.has(word) && !/[^e]ed$|^(error|failure|exception|null|true|false)s?$/.test(word)
    ? word
    : undefined,
);

function markedName({ quoted, code, text, path }: Token): Path | undefined {
  if (quoted && text !== undefined) return [{ kind: 'key', key: text }];
  return code ? inside(path) : undefined;
}

function inside(path: Path | undefined): Path | undefined {
  return path && path.length > 1 && startsAtRoot(path) ? path.slice(1) : path;
}
