import type { Json } from '../../core/json.js';
import { nodesOf } from '../../core/json.js';
import { formatPath } from '../../core/path.js';
import { escapeRegExp, words } from '../../core/text.js';
import type { Reply } from '../../mcp/reply.js';
import { fits } from '../../schema/fits.js';
import { holdsRemoteAddress, LOOPBACK } from '../../schema/values/addresses.js';
import { describedExamples } from '../../schema/values/implied.js';
import { suggestedValues } from '../../schema/values/suggested.js';
import { literal } from '../notation.js';
import type { Operation, Parameter } from '../operations.js';
import type { Call } from '../types.js';
import { about } from './parameters.js';
import { soundsDrastic } from './values.js';
import { stemOf } from './verbs.js';

/** A change to a call that its refusal suggests. */
export type Repair = Pick<Call, 'with' | 'takes' | 'after'>;

/** What a tool that needs nothing has answered. */
export interface Offer {
  op: Operation;
  reply: Reply;
}

const GUESSES: [RegExp, Json][] = [
  [/date.?time|iso.?8601|timestamp/i, '2041-03-14T10:30:00Z'],
  [/\bdate\b/i, '2041-03-14'],
  [/e-?mail/i, 'uat-$new@example.com'],
  [/\bur[li]\b/i, `${LOOPBACK.origin}/uat/$new`],
  [/\bjson\b/i, '{}'],
  [/extension|\.md\b/i, '$new.md'],
  [/numeric|a number|integer/i, '1'],
];

/** Whether a refusal speaks of this parameter. */
export function speaksOf(message: string, { name }: Parameter): boolean {
  const spelt = words(name).map(escapeRegExp).join('[ _-]?');
  return spelt !== '' && asWord(spelt, 'iu').test(message);
}

const asWord = (pattern: string, flags: string) => new RegExp(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, flags);

/** An option that decides what another parameter must be, as that one's description says, stays at its first value. */
export function withGoverning({ parameters }: Operation, own: Call['with']): Call['with'] {
  const texts = parameters.filter(({ kind, required }) => kind === 'text' && required);
  const governing = parameters.filter(
    ({ kind, required, list, given, item }) =>
      kind === 'choice' &&
      required &&
      !list &&
      given === undefined &&
      texts.some((text) => (item.enum ?? []).filter((option) => namesOption(about(text), option)).length > 1),
  );
  const pinned = governing.map(({ label, item }) => [label, literal(item.enum?.[0] ?? null)]);
  return pinned.length > 0 ? { ...Object.fromEntries(pinned), ...own } : own;
}

/** Whether a text has this option as a word, in the option's own letter case. */
export const namesOption = (text: string, option: Json) =>
  typeof option === 'string' && asWord(escapeRegExp(option), 'u').test(text);

/** What to try after a refusal, the likeliest first. `open` are the parameters that may be given any value. */
export function repairsFor(
  op: Operation,
  said: string,
  open: readonly Parameter[],
  sent: ReadonlySet<Parameter>,
  others: readonly Operation[],
  offers: readonly Offer[],
): Repair[] {
  const message = said.slice(0, 2000);
  const named = open.filter((parameter) => speaksOf(message, parameter));
  const filled = open.filter((parameter) => sent.has(parameter));
  const suspects = named.some((parameter) => sent.has(parameter))
    ? named.filter((parameter) => sent.has(parameter))
    : filled;
  const texts = suspects.filter(({ kind }) => kind === 'text' || kind === 'formatted' || kind === 'moment').slice(0, 3);
  const set = (parameter: Parameter, value: Json): Repair => ({
    with: { [parameter.label]: parameter.list ? [value] : value },
  });
  const listed =
    /(?:one of|allowed|valid|supported|available|expected|options?|choose from)[\w ]{0,20}[:[(]\s*([^\n]+)/i.exec(
      message,
    )?.[1] ?? '';
  const options = listed
    .split(/\s*(?:,|\||\bor\b)\s*/)
    .map((option) => option.replace(/^[\s"'`[(\\]+|[\s"'`\]).\\}]+$/g, ''))
    .filter((option) => /^[\w./+-]{1,40}$/.test(option));
  const numbers = suspects.filter(({ kind, sense }) => kind === 'number' && sense !== 'key');
  const missing = named.filter((parameter) => !sent.has(parameter));
  return [
    ...others
      .filter((other) => other.tool !== op.tool && other.tool.name.length > 3 && message.includes(other.tool.name))
      .map(({ name }) => ({ after: [name] })),
    ...missing.map((parameter) => ({ with: { [parameter.label]: parameter.kind === 'flag' || '$new' } })),
    ...(missing.length > 1 ? [{ with: Object.fromEntries(missing.map(({ label }) => [label, '$new'])) }] : []),
    ...(options.length > 0 ? [...texts.map((each) => [each]), texts] : []).map((some) => ({
      with: Object.assign({}, ...some.map((each, i) => set(each, literal(options[i] ?? options[0] ?? '')).with)),
    })),
    ...[...texts, ...numbers.filter((each) => named.includes(each))].flatMap((parameter) =>
      feedsFor(parameter, offers),
    ),
    ...texts.flatMap((parameter) =>
      [...suggestedValues(parameter.shape, parameter.name), ...describedValues(parameter)]
        .slice(0, 2)
        .map((value) => set(parameter, literal(value))),
    ),
    ...texts.flatMap((parameter) =>
      GUESSES.filter(([sign]) => sign.test(`${message} ${about(parameter)}`)).map(([, value]) => set(parameter, value)),
    ),
    ...(numbers.length > 0 ? [1, 0, 1000] : []).map((wanted) => ({
      with: Object.fromEntries(numbers.map((each) => [each.label, nearest(wanted, each)])),
    })),
    // A gross weight has to be more than its tare.
    ...(numbers.length > 1 ? numbers.slice(0, 1) : []).map((each) =>
      set(each, Math.min(997, each.item.maximum ?? 997)),
    ),
    ...suspects
      .filter(({ kind }) => kind === 'moment')
      .flatMap((parameter) =>
        /past|future/i.test(message) ? set(parameter, /past/i.test(message) ? '2041-03-14' : '2001-03-14') : [],
      ),
    ...suspects
      .filter(({ kind }) => kind === 'choice')
      .slice(0, 1)
      .flatMap((parameter) =>
        (parameter.item.enum ?? [])
          .filter((option) => !soundsDrastic(option))
          .slice(0, 4)
          .map((option) => set(parameter, literal(option))),
      ),
  ];
}

const nearest = (wanted: number, { item: { minimum = wanted, maximum = wanted } }: Parameter) =>
  Math.min(Math.max(wanted, minimum), maximum);

/** The examples and the options that a description gives. */
function describedValues(parameter: Parameter): string[] {
  const quoted = [...about(parameter).matchAll(/["'`]([\w./-]{1,30})["'`]/g)].map(([, value = '']) => value);
  const listed = /[:(]\s*([\w-]+)(?:, [\w-]+)*,? (?:or |\| )?[\w-]+\)?\.?$/.exec(about(parameter))?.[1];
  return [...describedExamples(parameter.item), ...quoted, ...(listed ? [listed] : [])].filter(
    (value) => !holdsRemoteAddress(value),
  );
}

/** The places in other replies that may hold a value for a parameter: under its name, or under that of its noun. */
export function feedsFor(parameter: Parameter, offers: readonly Offer[], noun = ''): Repair[] {
  const own = words(parameter.name).map(stemOf);
  const subject = own.filter((stem) => !/^(id|nam|k|ke|ur[li]|cod|slug|path|number)$/.test(stem));
  const wanted = subject.length > 0 ? subject : noun.split(' ');
  const found = offers.flatMap(({ op, reply }) => {
    const feed = (at: string, score: number) => ({ score, takes: { [parameter.label]: { from: op.name, at } } });
    const isAbout = (names: string[]) =>
      wanted.some((stem) => stem !== '' && [...op.noun.split(' '), ...names.flatMap(words).map(stemOf)].includes(stem));
    if (typeof reply.response === 'string')
      return isAbout([])
        ? PROSE_FEEDS.filter((pattern) => new RegExp(pattern, 'm').test(reply.text)).map((pattern) =>
            feed(`/${pattern}/m`, 1),
          )
        : [];
    return nodesOf(reply.response).flatMap(({ path, value }) => {
      if (
        path.some((step) => typeof step === 'number' && step > 0) ||
        !fits(parameter.item, value) ||
        typeof value === 'object' ||
        typeof value === 'boolean' ||
        value === ''
      )
        return [];
      const names = path.filter((step) => typeof step === 'string');
      const last = words(names.at(-1) ?? '').map(stemOf);
      const isSame = last.join() === own.join();
      const isPlain =
        typeof path.at(-1) === 'number' ||
        last.join() === own.at(-1) ||
        /^(id|nam|ur[li]|cod|slug|sku)$/.test(last.join());
      const score =
        (isSame ? 2 : 0) + (isAbout(names) && (isPlain || isSame) ? 2 : 0) + Number(last.join() === own.at(-1));
      return score >= 2 ? feed(formatPath('response', path), score) : [];
    });
  });
  return found
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ takes }) => ({ takes }));
}

const PROSE_FEEDS = [
  String.raw`\b[Ii][Dd]\W{1,4}([\w-]+)`,
  String.raw`^\s*(?:[-*•]|\d+\.)\s+\W{0,2}([\w./-]+)`,
  String.raw`([\w.-]+)(?=,|\))`,
];

/** Where a server that keeps files says that it keeps them. */
export function rootsIn(offers: readonly Offer[]): { from: string; at: string }[] {
  return offers.flatMap(({ op, reply }) => {
    const isAboutRoots = /allow|root|workspac|director/.test(op.noun);
    return isAboutRoots && new RegExp(ABSOLUTE, 'm').test(reply.text) ? { from: op.name, at: `/${ABSOLUTE}/m` } : [];
  });
}

const ABSOLUTE = String.raw`(?:^|["\s])(\/[^"\n]*[^"\s\/])`;

/** The ending that a new file is given. */
export const endingFor = (op: Operation, parameter: Parameter) =>
  /\.md\b|markdown|\bnotes?\b/i.test(`${op.tool.description} ${about(parameter)}`) ? '.md' : '.txt';
