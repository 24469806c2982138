import { words } from '../../../core/text.js';

/** What a verb says that a tool does. `put` creates or replaces; `action` changes a thing in some other way. */
export type Intent = 'read' | 'list' | 'compute' | 'create' | 'put' | 'update' | 'delete' | 'action' | 'setup';

export const wordSet = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const table = (verbs: Partial<Record<Intent, string>>) =>
  new Map(Object.entries(verbs).flatMap(([intent, list]) => list.split(/\s+/).map((verb) => [verb, intent as Intent])));

/** Words that are verbs wherever they stand in a name. */
const PLAIN_VERBS = table({
  read: 'get read fetch show describe lookup inspect retrieve peek examine recall cat',
  list: 'list search find browse enumerate ls grep',
  compute: `calculate calc compute convert parse validate verify echo compare analyze analyse estimate translate encode
    decode summarize summarise explain multiply divide subtract greet`,
  create:
    'create add insert register submit upload init initialize initialise mkdir remember define enroll enrol reserve',
  put: 'put set save write upsert',
  update: 'update edit modify patch amend revise alter replace',
  delete: 'delete remove destroy erase rm del discard forget unlink unregister rmdir',
  action: `rename move mv copy cp duplicate append prepend assign unassign approve reject reopen cancel enable disable
    toggle increment decrement adjust merge restore unarchive unpin unlock attach detach apply clear reset purge wipe
    truncate flush prune revoke`,
  setup: 'connect login authenticate signin',
});

/** Words that are as often nouns: `post` is no verb in `post_get`. */
const AMBIGUOUS_VERBS = table({
  read: 'view load look stat display return detail info status obtain',
  list: 'query filter',
  compute: 'check count sum diff hash preview ping format reverse',
  create: 'new make post book place schedule record log open start begin file raise draft capture import jot issue',
  put: 'store',
  update: 'change correct',
  delete: 'drop trash',
  action: `mark complete finish close resolve archive pin star lock tag label link transfer commit clean switch stop end
    publish checkout borrow vote like rate pop push`,
});

export const READING: readonly Intent[] = ['read', 'list', 'compute'];

export interface Verb {
  word: string;
  intent: Intent;
}

/** The verb of a tool's name, in whatever place its convention puts it. The description settles what is unclear. */
export function verbOf(nameWords: readonly string[], description: string): Verb | undefined {
  const known = (verbs: Map<string, Intent>) =>
    nameWords.flatMap((word) => (verbs.has(word) ? [{ word, intent: verbs.get(word) as Intent }] : []));
  const plain = known(PLAIN_VERBS);
  const write = plain.find(({ intent }) => !READING.includes(intent));
  const described = leadingVerb(description);
  const [first] = plain;
  // In `list_add_item` the list is the thing, and `get_or_create` may create.
  const joined = nameWords.includes('and') || nameWords.includes('or');
  if (write && (joined || (first?.word === 'list' && described?.intent !== 'list'))) return write;
  const ambiguous = known(AMBIGUOUS_VERBS);
  const leading = ambiguous[0]?.word === nameWords[0] ? ambiguous[0] : undefined;
  if (first) return leading && described?.word === leading.word ? leading : first;
  if (!described) return leading ?? ambiguous.at(-1);
  const reads = ({ intent }: Verb) => READING.includes(intent);
  const agreeing = ambiguous.find((verb) => verb.word === described.word || verb.intent === described.intent);
  return (
    agreeing ??
    (leading && reads(leading) === reads(described) && described.word !== 'return'
      ? { ...described, word: leading.word }
      : described)
  );
}

/** The verb that a description starts with: `delete` for "Permanently deletes a note". */
export function leadingVerb(description: string): Verb | undefined {
  const opening = description
    .slice(0, 120)
    .replace(/^\s*(\[[^\]]*\]|(use )?(this|a|the) tool( to| that| will)?)\s*/i, '');
  const [first = '', second = ''] = words(opening).filter(
    (word, i) => i > 0 || !/ly$|^(soft|hard|batch|bulk)$/.test(word) || word === 'apply',
  );
  if (/^check/.test(first) && /^(in|out)$/.test(second)) return { word: 'checkout', intent: 'action' };
  for (const word of [first, first.replace(/s$/, ''), first.replace(/es$/, ''), first.replace(/ies$/, 'y')]) {
    const intent = PLAIN_VERBS.get(word) ?? AMBIGUOUS_VERBS.get(word);
    if (intent) return { word, intent };
  }
  return undefined;
}

const IRREGULAR: Record<string, string> = {
  people: 'person',
  children: 'child',
  indices: 'index',
  shelves: 'shelf',
  dir: 'directory',
  dirs: 'directory',
};

export function singular(word: string): string {
  if (Object.hasOwn(IRREGULAR, word)) return IRREGULAR[word] ?? word;
  if (/(ss|us|is|alias|news|series)$/.test(word) || word.length < 3) return word;
  if (/(movie|cookie|cache|base)s$/.test(word)) return word.slice(0, -1);
  if (/(ss|x|ch|sh|tus|alias)es$/.test(word)) return word.slice(0, -2);
  return word.replace(/ies$/, 'y').replace(/s$/, '');
}

export function plural(word: string): string {
  if (word === 'person') return 'people';
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

export const singularWords = (text: string) => words(text).map(singular);

export const PREPOSITIONS = wordSet('to from in into for of by with on as at');
export const FILLER = wordSet(
  'a an the all my one single multiple many batch bulk new existing detail info by id and or tool mcp api manage v1 v2',
);

/** The last word of a parameter that can only be an identifier. */
export const ID_WORDS = wordSet('id uuid guid uid identifier handle pk');
/** The last word of a parameter that identifies a thing when the rest of the name, or the tool, says which. */
export const KEY_WORDS = wordSet('key name slug ref reference number num no code sku isbn token username title email');
export const PATH_WORDS = wordSet('path file filename filepath directory folder dirname cwd');
export const DIRECTORY_WORDS = wordSet('directory folder tree dirname mkdir rmdir cwd');

/** Parameters that steer a call, and are not part of the thing that it is about. */
const CONTROL =
  /\b(dry ?run|force|overwrite|recursive|cascade|confirm(ed)?|verbose|notify|notification|send|silent|quiet|upsert|append|replace|encoding|ttl|expire|expiry|expiration|timeout|idempotency|etag|if match|expected|permanent(ly)?|hard|purge|cursor|amend|bare|abort|validate|skip)\b|^(all|format|mode|version|revision|field|include .*|return .*|response .*|output .*|create .*|allow .*|no .*)$/;
/** Fields that decide whether a thing is listed, or may still be changed. */
const STATE =
  /\b(status|state|stage|archived?|deleted|done|completed?|closed|hidden|private|active|enabled|disabled|locked|read ?only|draft|published|visibility|visible)$/;

export const isControl = (nameWords: readonly string[]) => CONTROL.test(nameWords.join(' '));
export const isState = (nameWords: readonly string[]) => STATE.test(nameWords.join(' '));
export const isSecret = (nameWords: readonly string[]) =>
  /\b(password|passphrase|secret|token|api key|credential|pin|cvv|card)\b/.test(nameWords.join(' '));
