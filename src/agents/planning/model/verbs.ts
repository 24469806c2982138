import { words } from '../../../core/text.js';

/** What a verb says that a tool does. `put` creates or replaces; `action` changes a thing in some other way. */
export type Intent = 'read' | 'list' | 'compute' | 'create' | 'put' | 'update' | 'delete' | 'action' | 'setup';

const table = (verbs: Partial<Record<Intent, string>>) =>
  new Map(Object.entries(verbs).flatMap(([intent, list]) => list.split(/\s+/).map((verb) => [verb, intent as Intent])));

/** Words that are verbs wherever they stand in a name. */
const PLAIN_VERBS = table({
  read: 'get read fetch show describe lookup inspect retrieve peek examine recall cat whoami exists',
  list: 'list search find browse enumerate ls grep',
  compute: `calculate calc compute convert parse validate verify echo compare analyze analyse estimate translate encode
    decode summarize summarise explain multiply divide subtract greet`,
  create:
    'create add insert register submit upload init initialize initialise mkdir remember define enroll enrol reserve enqueue provision',
  put: 'put set save write upsert',
  update: 'update edit modify patch amend revise alter replace',
  delete: 'delete remove destroy erase rm del discard forget unlink unregister deregister rmdir expunge evict',
  action: `rename move mv copy cp duplicate append prepend assign unassign approve reject reopen cancel enable disable
    toggle increment decrement incr decr adjust merge restore unarchive unpin unlock attach detach apply clear reset purge wipe
    truncate flush prune revoke`,
  setup: 'connect login authenticate signin',
});

/** Words that are as often nouns: `post` is no verb in `post_get`. */
const AMBIGUOUS_VERBS = table({
  read: 'view load look stat display return detail info status obtain tell see give provide report print head',
  list: 'query filter all scan locate index',
  compute: 'check count sum diff hash preview ping format reverse',
  create:
    'new make post book place schedule record log open start begin file raise draft capture import jot issue lodge mint',
  put: 'store persist stash keep',
  update: 'change correct rewrite tweak overwrite reschedule fix',
  delete: 'drop trash scrap bin toss throw dismiss eliminate retire decommission shred',
  action: `mark complete finish close resolve archive pin star lock tag label link transfer commit clean switch stop end
    publish checkout borrow vote like rate pop push`,
});

export const READING: readonly Intent[] = ['read', 'list', 'compute'];

export interface Verb {
  word: string;
  intent: Intent;
}

/** The verb of a tool's name, in whatever place its convention puts it. The description settles what is unclear. */
export function verbOf(
  nameWords: readonly string[],
  description: string,
  nouns?: ReadonlySet<string>,
): Verb | undefined {
  const known = (verbs: Map<string, Intent>) =>
    nameWords.flatMap((word) => (verbs.has(word) ? [{ word, intent: verbs.get(word) as Intent }] : []));
  const plain = known(PLAIN_VERBS);
  const write = plain.find(({ intent }) => !READING.includes(intent));
  const described = leadingVerb(description);
  const [first] = plain;
  // In `list_add_item` the list is the thing, and `get_or_create` may create.
  const joined = nameWords.includes('and') || nameWords.includes('or');
  if (write && (joined || (first?.word === 'list' && described?.intent !== 'list'))) return write;
  // On a server that has `get_post`, the verb of `post_publish` is the other word.
  const possible = known(AMBIGUOUS_VERBS).filter(
    ({ word }) => !/^(by|for|of|with)$/.test(nameWords[nameWords.indexOf(word) - 1] ?? ''),
  );
  const ambiguous = possible.some(({ word }) => !nouns?.has(word))
    ? possible.filter(({ word }) => !nouns?.has(word))
    : possible;
  const leading = ambiguous[0]?.word === nameWords[0] ? ambiguous[0] : undefined;
  // `purge` and `revoke` delete when the description says so.
  if (first && described?.intent === 'delete' && /^(purge|wipe|clear|revoke|cancel)$/.test(first.word))
    return { ...first, intent: 'delete' };
  if (first) return leading && described?.word === leading.word ? leading : first;
  if (!described) return leading ?? ambiguous.findLast(({ word }) => word !== 'all') ?? asking(nameWords);
  const reads = ({ intent }: Verb) => READING.includes(intent);
  // `mark_shipped` may well "record" something, but it makes nothing.
  if (
    leading?.intent === 'action' &&
    described.intent === 'create' &&
    !/^(tag|label|link|rate|vote|like|commit|borrow|checkout|push)$/.test(leading.word)
  )
    return leading;
  const agreeing = ambiguous.find((verb) => verb.word === described.word || verb.intent === described.intent);
  return (
    agreeing ??
    (leading && reads(leading) === reads(described) && described.word !== 'return'
      ? { ...described, word: leading.word }
      : described)
  );
}

/** The words that stand beside an unmistakable verb in some name, and so are nouns on that server. */
export function nounsAmong(names: readonly string[][]): Set<string> {
  return new Set(names.filter((name) => name.some((word) => PLAIN_VERBS.has(word))).flat());
}

/** `my_orders` and `order_details` have no verb, and can only be questions. */
function asking(nameWords: readonly string[]): Verb | undefined {
  const [first = '', last = ''] = [nameWords[0], nameWords.at(-1)];
  const asks =
    /^(my|current|latest|recent|is|has|who|what|how)$/.test(first) ||
    (nameWords.length === 2 &&
      /^(details|summary|stats|statistics)$/.test(last) &&
      !/(ate|ize|ise|ify|ush|esh|ync)$/.test(first));
  return asks ? { word: 'get', intent: 'read' } : undefined;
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
