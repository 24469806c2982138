import pluralize from 'pluralize';
import { asText } from '../../core/json-text.js';
import { groupBy } from '../../core/lists.js';
import { words } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import { type Guess, inputOf, type Operation, type Parameter, requiredOf } from '../operations.js';
import { operationOf } from '../types.js';
import { FETCHES, hazardOf, takesOwnAddress } from './hazards.js';
import { mayBeKey } from './leads.js';
import { findMakers, startAlike } from './makers.js';
import { parametersOf } from './parameters.js';
import { followRoutes } from './routes.js';
import { ALSO_NOUNS, guessFromDescription, isReading, isSureVerb, readName, stemOf } from './verbs.js';

/** Reads a tool list for guesses. Nothing here is trusted: it says what to try first, and what never to try unasked. */
export function operationsOf(tools: readonly Tool[]): Operation[] {
  const names = tools.map(({ name }) => words(name));
  // A word that every name has, such as the product's, tells nothing apart. It is the noun if nothing else is left.
  const shared = new Set(
    tools.length > 2
      ? names[0]?.filter(
          (word) => names.every((own) => own.includes(word)) && (word === names[0]?.[0] ? !isSureVerb(word) : true),
        )
      : [],
  );
  const read = names.map((name) => readName(name));
  const nounsOf = (some: typeof read) =>
    new Set(some.flatMap(({ guess, others }) => (guess ? others.map(stemOf) : [])));
  const [nouns, sureNouns] = [nounsOf(read), nounsOf(read.filter(({ verb = '' }) => isSureVerb(verb)))];
  const inputs = tools.map((tool) => parametersOf(inputOf(tool)));
  // Many languages put the noun last, as in `numero_client`.
  for (const parameter of inputs.flat().filter((each) => mayBeKey(each) && each.item.maximum === undefined)) {
    const [, noun = ''] =
      /^(?:id|n[uú]m[eé]ro|c[oó]d(?:e|igo|ice)) (\S*[^s ])$/.exec(words(parameter.name).join(' ')) ?? [];
    if (nouns.has(stemOf(noun))) parameter.sense ??= 'key';
  }
  const keys = findKeys(tools, names, inputs);
  const operations = tools.flatMap((tool, i) => {
    const all = names[i] ?? [];
    const parameters = inputs[i] ?? [];
    const selector = parameters.find(isSelector);
    const draft = (own: string[], rest: Parameter[], more: Partial<Operation> = {}) =>
      operation(tool, own, rest, { shared, nouns, sureNouns, keys }, more);
    if (selector) {
      const rest = parameters.filter((parameter) => parameter !== selector);
      return (selector.item.enum ?? []).map((option) => {
        const own = [...words(asText(option)), ...readName(all).others];
        const copies = rest.map((parameter) => ({ ...parameter }));
        return draft(own, copies, { action: asText(option), when: { [selector.name]: option } });
      });
    }
    const plain = draft(all, parameters);
    return [plain, ...(plain.guess === 'put' ? appending(plain) : [])];
  });
  joinPlurals(operations);
  findMakers(operations);
  findSetters(operations);
  for (const op of operations) if (op.hazard === FETCHES && takesOwnAddress(op, operations)) op.hazard = undefined;
  followRoutes(operations);
  return operations;
}

/** What is all that a reader needs, and that other tools take too, is a key, whatever it is called. */
function findKeys(tools: readonly Tool[], names: readonly string[][], inputs: readonly Parameter[][]): Set<string> {
  const takers = groupBy(
    inputs.flat().filter(({ required, path }) => required && path.length === 1),
    ({ name }) => name,
  );
  const keys = inputs.flatMap((parameters, i) => {
    const [only, other] = parameters.filter(({ required }) => required);
    const { annotations, description = '' } = tools[i] as Tool;
    const { guess = annotations?.readOnlyHint ? 'read' : guessFromDescription(description) } = readName(names[i] ?? []);
    const isKey =
      only && !other && guess === 'read' && (only.sense ?? 'key') === 'key' && only.kind !== 'moment' && mayBeKey(only);
    return isKey && (takers.get(only.name)?.length ?? 0) > 2 ? only.name : [];
  });
  for (const parameter of keys.flatMap((name) => takers.get(name) ?? [])) parameter.sense = 'key';
  return new Set(keys);
}

/** A list goes by a plural that may be made in any way. What else has that plural, and takes just a text, searches. */
function joinPlurals(operations: readonly Operation[]): void {
  const byNoun = groupBy(operations, ({ noun }) => noun);
  const isKeyed = (op: Operation) => op.guess !== 'list' && op.guess !== 'search';
  for (const [plural, own] of [...byNoun].filter(
    ([, some]) => some.length < 3 && some.some(({ guess }) => guess === 'list'),
  )) {
    const isNear = (noun: string) =>
      noun !== plural &&
      Math.abs(noun.length - plural.length) < 4 &&
      !/ /.test(noun + plural) &&
      startAlike(noun, plural);
    const [[noun] = [], rival] = [...byNoun].filter(([each, some]) => isNear(each) && some.filter(isKeyed).length > 2);
    if (!noun || rival || own.some(({ guess }) => guess && guess !== 'list' && guess !== 'search')) continue;
    for (const op of own) {
      const [only, other] = requiredOf(op);
      if (!op.guess && op.sounds !== 'writes' && only?.kind === 'text' && !other)
        Object.assign(op, { guess: 'search', sounds: 'reads' });
      op.noun = noun;
    }
  }
}

/** A "set" that names a record, and chooses no key of its own, changes that record. */
function findSetters(operations: readonly Operation[]): void {
  const creators = groupBy(
    operations.filter(({ guess }) => guess === 'create'),
    ({ noun }) => noun.split(' ').at(-1),
  );
  const named = (name: string) => words(name).flatMap((word) => creators.get(stemOf(word)) ?? []);
  for (const op of operations.filter(({ guess, action }) => guess === 'put' && action === undefined)) {
    const required = requiredOf(op);
    const owners = named(op.tool.name);
    const isKnown = ({ name, kind, sense }: Parameter) =>
      (sense === 'key'
        ? named(name).length > 0 || (name === 'id' && owners.length > 0)
        : /number|flag|choice/.test(kind)) ||
      owners.some(({ parameters }) => parameters.some((own) => own.name === name));
    const isMaker = owners.some(
      ({ noun, parameters }) => noun === op.noun && parameters.length === op.parameters.length,
    );
    if (required.length === 2 && required.some(({ sense, item }) => sense === 'state' && item.enum))
      op.guess = 'update';
    const isKey = ({ name, sense, item }: Parameter) =>
      sense === 'key' ||
      owners.some(
        ({ parameters }) =>
          item.pattern && parameters.some((own) => own.name === name && own.item.pattern === item.pattern),
      );
    if (!isMaker && required.some(isKey) && required.every(isKnown)) op.guess = 'update';
  }
}

/** A required option whose choices are verbs, such as `action: create | list | delete`. */
function isSelector({ required, item, list, path, name }: Parameter): boolean {
  const options = item.enum ?? [];
  const verbs = options.filter((option) => readName(words(asText(option))).guess);
  const isNamed = /^(action|operation|op|command|method|cmd)$/i.test(name);
  return (
    required &&
    !list &&
    path.length === 1 &&
    options.length > 1 &&
    options.length <= 30 &&
    (isNamed ? verbs.length > 0 : verbs.length === options.length)
  );
}

function operation(
  tool: Tool,
  all: string[],
  parameters: Parameter[],
  { shared, nouns, sureNouns, keys }: Record<'shared' | 'nouns' | 'sureNouns' | 'keys', Set<string>>,
  more: Partial<Operation>,
): Operation {
  const description = tool.description?.slice(0, 2000) ?? '';
  const own = all.some((word) => !shared.has(word)) ? all.filter((word) => !shared.has(word)) : all;
  const named = readName(own, sureNouns);
  const required = parameters.filter((parameter) => parameter.required);
  if (
    named.verb === 'status' &&
    required.some(({ sense, item }) => sense === 'state' && item.enum) &&
    !tool.annotations?.readOnlyHint
  )
    named.guess = 'update';
  const said = more.action === undefined ? guessFromDescription(description) : undefined;
  // A "schedule" that says twice that it reads is a noun.
  if (
    tool.annotations?.readOnlyHint === true &&
    own.length === 1 &&
    ALSO_NOUNS.has(named.verb ?? '') &&
    isReading(said) &&
    !isReading(named.guess)
  )
    Object.assign(named, { verb: undefined, guess: said, others: own });
  // "Makes a laptop available" makes no laptop, and "Adds days to a loan" no loan.
  const isOwnKey = ({ name, sense }: Parameter) => sense === 'key' && words(name).some((word) => word === own.at(-1));
  const isOnOne =
    required.every(({ name }) => keys.has(name)) ||
    (required.some(isOwnKey) && required.every((each) => isOwnKey(each) || each.kind === 'number'));
  const told = said === 'create' && required.length > 0 && isOnOne ? 'act' : said;
  // Of several words with no known verb, the verb is most likely the first that no other name has.
  const verb =
    named.guess || told === 'create' || own.length < 2
      ? undefined
      : (named.others.find((word) => !nouns.has(stemOf(word))) ?? named.others[0]);
  const others = named.others.filter((word) => word !== verb);
  const isNounless = others.length === 0 || (told === 'create' && !named.guess && own.length === 1 && all.length > 1);
  const subject = (!isNounless ? others : all.filter((word) => shared.has(word) && word !== named.verb)).map((word) =>
    /^(people|children)$/.test(word) ? pluralize.singular(word) : word,
  );
  const guess = settled(named.guess ?? told, named.verb, parameters, more.action !== undefined);
  const drafted: Operation = {
    tool,
    name: operationOf({ tool: tool.name, action: more.action }),
    when: {},
    parameters,
    guess,
    noun: subject.map(stemOf).join(' '),
    title: subject
      .map((word, i) => (i === subject.length - 1 && word.endsWith('s') ? pluralize.singular(word) : word))
      .join('_'),
    sounds: soundOf(named.guess, told, more.action === undefined ? description : '', tool),
    ...more,
  };
  return Object.assign(drafted, { hazard: hazardOf(drafted, all.join(' '), named.verb ?? '') });
}

/** The shape corrects the verb: a "get" with no key lists, and a "delete" with none wipes. */
function settled(
  guess: Guess | undefined,
  verb: string | undefined,
  parameters: Parameter[],
  isAction: boolean,
): Guess | undefined {
  const required = parameters.filter(
    (parameter) => parameter.required && parameter.kind !== 'choice' && parameter.kind !== 'flag',
  );
  const takesKey = isAction || required.length > 0 || parameters.some(({ sense }) => sense === 'key');
  if (guess === 'read' && required.length === 0 && !isAction) return 'list';
  if (guess === 'delete' && !takesKey) return 'wipe';
  if (guess === 'wipe' && required.some(({ sense }) => sense === 'key')) return 'act';
  // "Start" and "submit" make a record unless they are given one.
  const isGivenOne = required.length > 0 && required.every(({ sense }) => sense === 'key');
  return guess === 'create' && isGivenOne && /^(start|submit|post|place|schedule|issue|file|request)$/.test(verb ?? '')
    ? 'act'
    : guess;
}

const ALSO_WRITES =
  /\b(and|then|also) (\w+ )?(marks?|deletes?|removes?|clears?|updates?|creates?|resets?|locks?|acknowledges?|drops?|posts?|writes?|saves?)\b/i;
/** "Lists users and their posts" has no second verb, so only one with an object outweighs `readOnlyHint`. */
const PLAINLY_WRITES = new RegExp(`${ALSO_WRITES.source} (it|them|the|an?|all|each|every)\\b`, 'i');

function soundOf(
  named: Guess | undefined,
  told: Guess | undefined,
  description: string,
  tool: Tool,
): Operation['sounds'] {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (named && !isReading(named) && named !== 'act') return 'writes';
  if (PLAINLY_WRITES.test(description.slice(0, 300))) return 'writes';
  if (readOnlyHint === true) return 'reads';
  const isDenied = readOnlyHint === false || destructiveHint === true || ALSO_WRITES.test(description.slice(0, 300));
  if (isDenied || named === 'act' || (told && !isReading(told) && told !== 'act')) return 'writes';
  return isReading(named ?? told) ? 'reads' : undefined;
}

/** A write that can be told to append does two things. */
function appending(plain: Operation): Operation[] {
  const isOption = ({ path, name, kind, item }: Parameter) =>
    path.length === 1 && (kind === 'flag' ? name === 'append' : item.enum?.includes('append'));
  const option = plain.parameters.find(isOption);
  if (!option) return [];
  const parameters = plain.parameters
    .filter((parameter) => parameter !== option)
    .map((parameter) => ({ ...parameter }));
  const when = { [option.name]: option.kind === 'flag' || 'append' };
  const name = operationOf({ tool: plain.tool.name, action: 'append' });
  return [{ ...plain, action: 'append', name, when, isSwitched: true, parameters, guess: 'append' }];
}
