import type { JsonObject } from '../../../core/json.js';
import { groupBy } from '../../../core/lists.js';
import { escapeRegExp, words } from '../../../core/text.js';
import { bareToolName } from '../../../mcp/tools.js';
import type { Tool } from '../../../mcp/types.js';
import { inputOf } from '../../../run/guard/arguments.js';
import type { Permissions } from '../../../run/guard/permissions.js';
import { isAmong } from '../../../run/guard/permissions.js';
import type { Shape } from '../../../schema/shape.js';
import { about, canIdentify, isIdLike, isNumeric, slotsOf } from './slots.js';
import type { Operation, Role, Slot } from './types.js';
import { leadingVerb, nounsAmong, READING, type Verb, verbOf } from './verbs.js';
import { FILLER, PREPOSITIONS, singular, singularWords } from './vocabulary.js';

const SELECTORS = ['action', 'operation', 'op', 'mode', 'command', 'method', 'subcommand', 'verb'];
const SIDE_EFFECT =
  /(\band|\bthen|\balso|[.;]) (it )?(also )?(marks?|removes?|deletes?|clears?|resets?|consumes?|claims?|creates?|increments?|saves?|writes?) (it|them|the|a|an|all)\b/i;

/** What each tool does, from its name, description, schema and annotations. */
export function operationsOf(tools: readonly Tool[], { reads: accepted }: Permissions): Operation[] {
  const prefix = sharedPrefix(tools);
  const usage = groupBy(
    tools.flatMap((tool) => [...new Set(singularWords(tool.name))]),
    (word) => word,
  );
  const nouns = nounsAmong(tools.map((tool) => words(tool.name)));
  const isShared = (word: string) => (usage.get(word)?.length ?? 0) > 1;
  return tools.flatMap((tool) => {
    const all = words(bareToolName(tool.name));
    const name = all[0] === prefix && all.length > 1 ? all.slice(1) : all;
    const description = (tool.description ?? tool.title ?? '').slice(0, 4000);
    const variants = variantsOf(inputOf(tool), name);
    const choices = variants.flatMap(({ choice }) => choice ?? []);
    return variants.map(({ shape, selector, choice }): Operation => {
      const { slots, skeleton } = slotsOf(shape);
      const own = slots.filter(
        (slot) => slot.path[0] !== selector && (slot.required || !isForOthers(slot, choice, choices)),
      );
      const verb =
        choice === undefined
          ? (verbOf(name, description, nouns) ?? listing(all, description, isShared))
          : verbOf(words(choice), '');
      const nounWords =
        choice === undefined ? name : [...name, ...words(choice).filter((word) => verb && word !== verb.word)];
      const noun = nounOf(nounWords, verb, isShared);
      const fixed: JsonObject = selector && choice !== undefined ? { [selector]: choice, ...skeleton } : skeleton;
      const draft: Operation = {
        tool,
        label: choice === undefined ? tool.name : `${tool.name} (${choice})`,
        description,
        fixed,
        selector,
        slots: own,
        verb: verb?.word ?? choice ?? name[0] ?? '',
        noun: noun.length === 0 && all[0] === prefix && prefix ? [singular(prefix)] : noun,
        role: 'action',
        reads: false,
        upsert: verb?.intent === 'put',
      };
      const reads = isAmong(tool.name, accepted) || looksLikeReading(draft, verb);
      return { ...draft, reads, role: roleOf(draft, verb, reads, name) };
    });
  });
}

/** `kv_keys`, `notes_by_tag` and `inventory` have no verb. They list when their description only names what they give. */
function listing(name: string[], description: string, isShared: (word: string) => boolean): Verb | undefined {
  const [first = '', last = ''] = [name[0], name.at(-1)];
  const [opening] = words(description);
  const isPlural = (word: string) => singular(word) !== word;
  const nounsOnly = name.slice(0, -1).every((word) => isShared(singular(word)) && word !== opening);
  const namesThem = isPlural(last) && nounsOnly && (opening === undefined || singular(opening) === singular(last));
  const startsWithThem =
    opening !== undefined && isPlural(opening) && isShared(singular(opening)) && singular(first) === singular(opening);
  const everything = /^every(one|thing)?$/.test(opening ?? '') && nounsOnly;
  const tellsOfChange = /\b(is|are|will|gets?|be) \w+(ed|en|nt)\b/i.test(description.slice(0, 200));
  return (namesThem || startsWithThem || everything) && !tellsOfChange ? { word: 'list', intent: 'list' } : undefined;
}

/** A first word that nearly all names share is a namespace, as in `git_log`. */
function sharedPrefix(tools: readonly Tool[]): string | undefined {
  const groups = groupBy(tools, (tool) => words(bareToolName(tool.name))[0] ?? '');
  const [word] = [...groups].find(([, members]) => members.length >= Math.max(2, tools.length * 0.8)) ?? [];
  const intent = word === undefined ? undefined : verbOf([word], '')?.intent;
  const hasOwnVerbs = (groups.get(word ?? '') ?? []).some((tool) => verbOf(words(tool.name).slice(1), ''));
  return intent && (READING.includes(intent) || !hasOwnVerbs) ? undefined : word;
}

/** A tool such as `notes({action: "create" | "delete"})` is several operations under one name. */
function variantsOf(input: Shape, name: string[]): { shape: Shape; selector?: string; choice?: string }[] {
  const choicesIn = (shape: Shape, key: string) =>
    (shape.properties.get(key)?.enum ?? []).filter((value) => typeof value === 'string');
  const branches = [input, ...input.alternatives];
  const selector = SELECTORS.find((key) => {
    const choices = branches.flatMap((branch) => choicesIn(branch, key));
    const intents = choices.flatMap((choice) => verbOf(words(choice), '')?.intent ?? []);
    const arithmetic = choices.some((choice) => /^(subtract|multiply|divide)$/i.test(choice));
    const named = key === 'mode' && verbOf(name, '')?.intent === 'put';
    return !arithmetic && !named && intents.length >= 2 && intents.some((intent) => !READING.includes(intent));
  });
  if (!selector) return [{ shape: input }];
  return branches.flatMap((shape) => choicesIn(shape, selector).map((choice) => ({ shape, selector, choice })));
}

/** A tool with several actions has the parameters of them all, and often says in each one's description whose it is. */
function isForOthers(slot: Slot, choice: string | undefined, choices: readonly string[]): boolean {
  const names = (word: string) =>
    new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`, 'i').test(about(slot).replace(/^\w+/, ''));
  return (
    choice !== undefined &&
    !names(choice) &&
    choices.some(names) &&
    !/\b(except|not for|other than)\b/i.test(about(slot))
  );
}

function nounOf(name: string[], verb: Verb | undefined, isShared: (word: string) => boolean): string[] {
  let at = verb ? name.indexOf(verb.word) : -1;
  // A verb that we do not know, as in `retire_device`, is the word that no other tool has.
  const shared = name.map((word) => isShared(singular(word)));
  if (at === -1 && verb && !READING.includes(verb.intent) && shared.includes(true)) at = shared.indexOf(false);
  // In `comment_on_card` that word is the thing that is made too.
  if (verb?.intent === 'create' && name[at] !== verb.word && PREPOSITIONS.has(name[at + 1] ?? '')) at = -1;
  const rest = name.filter((_, i) => i !== at).map(singular);
  const end = rest.findIndex((word, i) => i > 0 && PREPOSITIONS.has(word));
  return rest.slice(0, end === -1 ? undefined : end).filter((word) => !FILLER.has(word) && !PREPOSITIONS.has(word));
}

/** A guess, which permits nothing. Annotations can be wrong, so it takes a tool for a writer when anything says so. */
function looksLikeReading({ tool, description, slots, selector, noun }: Operation, verb: Verb | undefined): boolean {
  const hint = tool.annotations?.readOnlyHint;
  const described = selector ? undefined : leadingVerb(description);
  // A tool with an action that writes is no tool that only reads, whichever action is asked of it.
  if (selector && hint !== true) return false;
  const arithmetic =
    verb?.word === 'add' &&
    slots.length > 0 &&
    slots.every((slot) => isNumeric(slot) && !isIdLike(slot)) &&
    noun.every((word) => /^(number|two|integer)$/.test(word));
  if (arithmetic) return hint !== false;
  const writes = (said: Verb | undefined) => said !== undefined && !READING.includes(said.intent);
  if (!selector && SIDE_EFFECT.test(description.slice(0, 300))) return false;
  if (hint === true) return !plainlyWrites(tool, selector ? verb : undefined);
  if (hint === false || tool.annotations?.destructiveHint === true || !verb || writes(verb)) return false;
  if (writes(described) && !/^(open|log|record|file)$/.test(described?.word ?? '')) return false;
  // `convert_lead(lead_id)` changes the lead; `convert_time(time)` changes nothing.
  return (
    verb.intent !== 'compute' ||
    described?.intent === 'read' ||
    !slots.some(isIdLike) ||
    /^(count|check|validate|verify|compare|diff|calc|comput|summar|analy)/.test(verb.word)
  );
}

/** The name alone, with no help from the description, says that the tool writes. */
export function plainlyWrites(tool: Tool, selected?: Verb): boolean {
  const name = words(bareToolName(tool.name));
  const verb = selected ?? verbOf(name, 'Gets');
  return (
    verb !== undefined &&
    !READING.includes(verb.intent) &&
    verb.intent !== 'setup' &&
    !(verb.word === 'add' && name.every((word) => /^(add|numbers?|two)$/.test(word)))
  );
}

function roleOf(
  { slots, noun, tool, selector }: Operation,
  verb: Verb | undefined,
  reads: boolean,
  name: string[],
): Role {
  const intent = verb?.intent;
  if (reads && (!intent || !READING.includes(intent)))
    return intent === 'create' && slots.some(canIdentify) ? 'read' : 'compute';
  const surelyWrites =
    tool.annotations?.readOnlyHint === false && !selector && name[0] !== verb?.word && name.length > 2;
  if (!intent || (surelyWrites && READING.includes(intent))) return 'action';
  if (intent === 'put') return 'create';
  // A name with no noun, such as `git_clean`, does not say that what it removes is the thing itself.
  if (
    intent === 'delete' &&
    name.length === 1 &&
    !selector &&
    verb.word !== 'purge' &&
    verbOf(name, '')?.intent !== 'delete'
  )
    return 'action';
  if (intent !== 'create') return intent;
  // `add_to_cart` makes no cart, and `initialize` with nothing to name prepares the session.
  if (PREPOSITIONS.has(name[name.indexOf(verb.word) + 1] ?? '')) return 'action';
  // "Add units to the stock" is arithmetic on a thing that is there.
  const onlyAmounts =
    slots.some((slot) => slot.required && isNumeric(slot) && !isIdLike(slot)) &&
    slots.filter((slot) => slot.required && !isNumeric(slot)).length <= 1;
  if (verb.word === 'add' && !name.includes('add') && !selector && onlyAmounts) return 'action';
  const bare =
    noun.every((word) => singularWords('session connection server').includes(word)) && !slots.some(canIdentify);
  return verb.word.startsWith('init') && bare ? 'setup' : 'create';
}
