import type { Json } from '../../../core/json.js';
import { tryParseJson } from '../../../core/json-text.js';
import { escapeRegExp } from '../../../core/text.js';
import { describedExamples, describedMoment } from '../../../schema/implied.js';
import { fits, holdsRemoteAddress } from '../../../schema/sample.js';
import type { Call } from '../drafts.js';
import type { Knowledge, Recipe } from '../knowledge.js';
import { soundsDrastic, WIDENING } from '../model/permissions.js';
import { about, formatOf, isNumeric, isText, isUrlLike } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { isControl } from '../model/vocabulary.js';
import { concrete, tokenOf, valueFor } from '../values.js';

const SHORTAGE =
  /insufficient|not enough|out of stock|sold out|\bonly\b[^.]{0,20}\d|\bexceeds?\b[^.]{0,30}\b(stock|balance|capacity|available)/i;

/** Whether a message speaks of a parameter, in any of the ways that its name is written. */
export function mentions(message: string, slot: Slot): boolean {
  const stem = (word: string) => `${escapeRegExp(word.replace(/y$/, ''))}(?:y|ies|e?s)?`;
  const name = slot.name.length < 2 ? `["'\`]${escapeRegExp(slot.name)}["'\`]` : slot.words.map(stem).join('[-_ ]?');
  return name !== '' && new RegExp(`(?<![a-z\\d_])${name}(?![a-z\\d_])`, 'i').test(message.slice(0, 2000));
}

/** Whether the planner may give an optional slot a value of its own choosing. */
export function maySet(slot: Slot, op: Operation, knowledge: Knowledge): boolean {
  if (knowledge.isSwitch(slot, op)) return false;
  if (op.selector && slot.words[0] === 'new' && op.role !== 'update') return false;
  // An optional file name is as often where a tool saves its output.
  if (slot.ref) return knowledge.makerOf(slot.ref) !== undefined && slot.ref.place !== 'file';
  if (slot.names || (isUrlLike(slot) && op.role !== 'create' && op.role !== 'update')) return false;
  const name = slot.words.join(' ');
  if (knowledge.permissions.switches?.includes(`${op.tool.name}.${slot.name}`)) return true;
  // A tool that the user took for a reader may have a flag that makes it more.
  if (op.tool.annotations?.readOnlyHint !== true && WIDENING.test(name)) return false;
  return isLooking(op) ? !/\b(save|write|output|delete|clear|mark|consume|reset)\b/.test(name) : !WIDENING.test(name);
}

/** After a refusal for asking too much, the recipe that always asks for the least. A larger amount may rightly fail. */
export function withLeastAmounts(recipe: Recipe, call: Call, message: string): Recipe | undefined {
  const least = [...call.values.keys()].flatMap((slot): [Slot, Json][] => {
    const value = Math.max(1, slot.item.minimum ?? 1);
    const free = !slot.ref && !slot.names && !slot.list && slot.given === undefined && !recipe.pins.has(slot);
    return free && !recipe.feeds.has(slot) && isNumeric(slot) && fits(slot.item, value) ? [[slot, value]] : [];
  });
  return least.length > 0 && SHORTAGE.test(message)
    ? { ...recipe, pins: new Map([...recipe.pins, ...least]) }
    : undefined;
}

/** Recipes that might get past a refusal, the likeliest first. They come from its message and from the descriptions. */
export function repairs(recipe: Recipe, call: Call, message: string, knowledge: Knowledge): Recipe[] {
  const { op } = call;
  const pin = (slot: Slot, value: Json): Recipe => ({
    ...recipe,
    pins: new Map([...recipe.pins, [slot, slot.list ? [value] : value]]),
  });
  const set = (slots: Slot[]): Recipe => ({ ...recipe, set: new Set([...recipe.set, ...slots]) });
  const turnOn = (slot: Slot) => (slot.item.type === 'boolean' ? pin(slot, slot.shape.default !== true) : set([slot]));
  const unset = op.slots.filter(
    (slot) =>
      !call.values.has(slot) && maySet(slot, op, knowledge) && !(op.role === 'delete' && slot.words[0] === 'all'),
  );
  const open = [...call.values.keys()].filter(
    (slot) =>
      !call.things.has(slot) &&
      !slot.names?.place &&
      !recipe.feeds.has(slot) &&
      slot.given === undefined &&
      (!slot.ref || isLooking(op)),
  );
  const echoed = [...call.values.values()].flat().map((value) => String(concrete(value)));
  const blamed = open.filter((slot) => mentions(message, slot));
  const isAboutOurs = op.target !== undefined && call.things.has(op.target);
  const suspects = blamed.length > 0 ? blamed : open.filter((slot) => isAboutOurs || !knowledge.isSwitch(slot, op));
  const usable = (slot: Slot) => (value: Json) =>
    fits(slot.item, concrete(value)) &&
    !holdsRemoteAddress(value) &&
    !(knowledge.isSwitch(slot, op) && soundsDrastic(value)) &&
    !echoed.includes(String(concrete(value))) &&
    // A key that is not this run's own could replace someone else's thing.
    (!slot.names || String(value).includes('${RUN_ID}'));
  const pins = (slots: Slot[], values: (slot: Slot) => Json[]) =>
    slots.flatMap((slot) =>
      values(slot)
        .filter(usable(slot))
        .slice(0, 3)
        .map((value) => pin(slot, value)),
    );
  const switches = op.slots.filter(
    (slot) => knowledge.permissions.disposable && !call.values.has(slot) && knowledge.isSwitch(slot, op),
  );
  const asked = [...switches, ...unset].filter((slot) => mentions(message, slot));
  const stated = open.flatMap((slot): [Slot, Json][] => {
    const value = isText(slot) && !slot.list ? statedValues(slot, about(slot)).find(usable(slot)) : undefined;
    return value === undefined ? [] : [[slot, value]];
  });
  const plain = unset.filter((slot) => !isControl(slot.words) && slot.item.type !== 'boolean');
  return [
    ...(asked.length > 1 && !/\b(either|one of|or)\b/i.test(message) ? [set(asked)] : []),
    ...asked.map(turnOn),
    ...unset.filter((slot) => slot.words[0] === 'allow' && slot.item.type === 'boolean').map(turnOn),
    // Two parameters with one rule, such as the units to convert from and to, get the same complaint in turn.
    ...(stated.length > 1 ? [{ ...recipe, pins: new Map([...recipe.pins, ...stated]) }] : []),
    ...pins(suspects, (slot) => statedValues(slot, message)),
    ...pins(suspects, (slot) => [...statedValues(slot, about(slot)), ...describedExamples(slot.item)]),
    ...plain.slice(0, 2).map((slot) => set([slot])),
    ...(plain.length > 2 ? [set(plain)] : []),
    ...pins(suspects, (slot) => otherValues(slot, knowledge.seed)),
    ...unset.filter((slot) => slot.item.type === 'boolean' && (call.things.size > 0 || isLooking(op))).map(turnOn),
  ];
}

/** The values that a text offers or implies: `must be one of: a, b`, `between 5 and 10`, `YYYY-MM-DD`. */
function statedValues(slot: Slot, whole: string): Json[] {
  const text = whole.slice(0, 2000).replace(/\\"/g, '"');
  const listed =
    /(?:^[\w ]{1,30}(?=:)|one of|either|allowed(?: \w+)?|valid \w+s|supported(?: \w+)?|available(?: \w+)?|options|choose from|expected|must be|use)(?: are| is| include)?\s*:?\s*[[({]?([^\n\])}]{1,200})/i.exec(
      text.replace(/must be (?=one of|either)/i, ''),
    )?.[1] ?? '';
  const options = listed
    .split(/\s*(?:,|\||\bor\b)\s*/)
    .map((option) => option.replace(/^["'`\s]+|["'`.\s]+$/g, ''))
    .filter((option) => option !== '' && option.split(' ').length <= 3);
  const example = describedExamples({ ...slot.item, description: text });
  if (isNumeric(slot)) {
    const numbers = [...text.replace(/MCP error -\d+/g, '').matchAll(/-?\b\d+(\.\d+)?/g)].map(([digits]) =>
      Number(digits),
    );
    return numbers.flatMap((number) => (/greater than(?! or)|more than|above/i.test(text) ? [number + 1] : [number]));
  }
  if (!isText(slot)) return [];
  const moment = describedMoment({ ...slot.item, description: text }, '2041-03-14T10:30:00.000Z');
  const atLeast = Number(/at least (\d{1,3}) char/i.exec(text)?.[1] ?? 0);
  const start = /(?:start|begin)s? with ["'`]?([^\s"'`]{1,20})/i.exec(text)?.[1];
  return [
    ...(options.length > 1 ? options : []),
    ...example,
    ...(moment ? [moment] : []),
    ...(/\bpast\b|in the future/i.test(text) && /date/.test(formatOf(slot) ?? '')
      ? ['2021-03-14', '2021-03-14T10:30:00Z']
      : []),
    ...(atLeast ? ['Uat-${RUN_ID}-Test1!'.padEnd(atLeast + 1, 'x')] : []),
    ...(start ? [`${start}uat-\${RUN_ID}`] : []),
    ...(/\bjson\b/i.test(text) && !tryParseJson(whole) ? ['{"uat": 1}'] : []),
    ...(/\bbase64\b/i.test(text) ? ['dWF0'] : []),
    ...(/\bISO\b/.test(text) ? ['2041-03-14T10:30:00Z', '2041-03-14'] : []),
    ...[...text.matchAll(/["'`]([\w./:*-]{1,40})["'`]/g)]
      .map(([, quoted]) => quoted ?? '')
      .filter(
        (quoted) => quoted !== slot.name && !/^(code|path|message|error|status)$/.test(quoted) && text === about(slot),
      ),
    ...[...text.matchAll(/\b[A-Z]{3,8}\b/g)]
      .map(([word]) => word)
      .filter((word) => text === about(slot) && !/^(URL|JSON|ISO|UUID|API|YYYY)$/.test(word)),
  ];
}

function otherValues(slot: Slot, seed: number): Json[] {
  if (slot.item.enum) return slot.item.enum;
  if (slot.item.type === 'boolean') return [true, false];
  if (isNumeric(slot)) return [1, 10, 0];
  const plain = [valueFor(slot, { seed, serial: 0, use: 'argument' })].flat();
  return slot.names ? [] : [...plain, tokenOf(0), ...(slot.shape.default === undefined ? [] : [slot.shape.default])];
}
