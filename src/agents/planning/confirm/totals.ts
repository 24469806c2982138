import { factorsAmong, formulasIn, soundsOpen } from '../../../contract/draft/claims.js';
import { readPlace } from '../../../contract/notation.js';
import type { Resource } from '../../../contract/types.js';
import { callsOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { field, isObject } from '../../../core/json.js';
import { best } from '../../../core/lists.js';
import type { Study } from './study.js';

/** A record before and after a change. One with no `before` is new. */
export interface Transition {
  name: string;
  before?: Json;
  after: Json;
  isUpdate?: boolean;
}

/** A way to work a number out from the other values of a record. */
interface Formula {
  text: string;
  /** The plain numbers that it uses. */
  uses: string[];
  value(record: Json): number | undefined;
}

const MOST_NUMBERS = 8;

const numbersIn = (record: Json) =>
  Object.keys(isObject(record) ? record : {}).filter(
    (name) => typeof field(record, name) === 'number' && /^[A-Za-z_]\w*$/.test(name),
  );
const numberAt = (record: Json | undefined, name: string) =>
  typeof field(record, name) === 'number' ? Number(field(record, name)) : undefined;
const isClose = (a: number | undefined, b: number | undefined) =>
  a !== undefined && b !== undefined && Math.abs(a - b) < 1e-6;

/** The number of a record that is most likely what is still to be paid: the last of its largest. */
export function openAmountIn(record: Json): string | undefined {
  const names = numbersIn(record).filter((name) => !/(^|_)id$|Id$/.test(name) && Number(field(record, name)) > 0);
  return names.find(soundsOpen) ?? best(names.toReversed(), (name) => Number(field(record, name)));
}

/**
 * Finds the totals and counts that match their parts. One that always did is owed. So is one that stayed as it was
 * while its parts changed. One that moved on in another way may follow a rule that we do not know, so it is a guess.
 */
export function mineTotals({ model }: Study, resource: Resource, log: readonly Transition[]): void {
  const view = model.closeUpOf(resource);
  const records = log.map(({ after }) => after);
  const ours = new Set([
    resource.key,
    ...(view?.shows ?? []).map((place) => readPlace(place).where),
    ...(resource.volatile ?? []),
  ]);
  const numbers = [...new Set(records.flatMap(numbersIn))]
    .filter((name) => name !== resource.key && !/(^|_)id$|Id$/.test(name))
    .slice(0, MOST_NUMBERS);
  const sums = ofLists(records);
  const formulas = [
    ...sums,
    ...ofNumbers(numbers),
    ...sums.flatMap((sum) => numbers.flatMap((name) => adjusted(sum, name))),
  ];
  const rules = new Map<string, boolean>();
  const explained: string[][] = [];
  for (const name of numbers.filter((each) => !ours.has(each)).toReversed()) {
    const fitting = (formula: Formula) =>
      records.filter((record) => isClose(formula.value(record), numberAt(record, name)));
    const isTelling = (formula: Formula) =>
      fitting(formula).some(
        (record) =>
          Math.abs(numberAt(record, name) ?? 0) > 1 &&
          formula.uses.every((used) => numberAt(record, used) !== 0) &&
          formula.uses.every((used) => formula.value(record) !== numberAt(record, used)),
      );
    const isNew = ({ uses }: Formula) =>
      !uses.includes(name) &&
      !explained.some(
        (names) => names.length === uses.length + 1 && [name, ...uses].every((each) => names.includes(each)),
      );
    const distinct = (formula: Formula) => new Set(fitting(formula).map((record) => numberAt(record, name))).size;
    const candidates = formulas.filter(
      (formula) => isNew(formula) && isTelling(formula) && (distinct(formula) > 1 || formula.text.includes('*')),
    );
    const formula = best(
      candidates,
      (each) => fitting(each).length + (each.text.includes('[*]') ? 0.5 : 0) - each.uses.length / 100,
    );
    if (!formula) continue;
    const holds = (record: Json) => isClose(formula.value(record), numberAt(record, name));
    const breaks = log.filter(({ before, after }) => (before === undefined || holds(before)) && !holds(after));
    const isStale = ({ before, after }: Transition) =>
      before !== undefined && isClose(numberAt(before, name), numberAt(after, name));
    const fresh = breaks.filter(({ before }) => before !== undefined);
    const isCount = formula.text.startsWith('the count');
    if (fitting(formula).length * 2 < records.length && !fresh.every(isStale)) continue;
    rules.set(
      `${name} equals ${formula.text}`,
      breaks.length === 0
        ? distinct(formula) > (isCount ? 2 : 1) || formula.text.includes('*')
        : fresh.length > 0 &&
            fresh.every(isStale) &&
            fresh.every(({ after }) => numberAt(after, name) !== 0 || isCount),
    );
    explained.push([name, ...formula.uses]);
    const [, list, part] = /^the sum of (\w+)\[\*\]\.(\w+)$/.exec(formula.text) ?? [];
    const factors = factorsAmong(numbersIn(records.flatMap((record) => field(record, list ?? '') ?? [])[0] ?? null));
    // A total of prices that leaves the quantities out has never matched its parts.
    if (factors && part === factors[1] && rules.delete(`${name} equals ${formula.text}`))
      rules.set(`${name} equals the sum of ${list}[*].${factors[0]} * ${list}[*].${part}`, true);
  }
  for (const call of callsOf(resource)) for (const rule of formulasIn(model.op(call), numbers)) rules.set(rule, true);
  if (rules.size === 0) return;
  resource.always = [...rules.keys()];
  const guessed = [...(resource.guessed ?? []), ...[...rules].flatMap(([rule, isFirm]) => (isFirm ? [] : rule))];
  if (guessed.length > 0) resource.guessed = guessed;
}

function ofLists(records: readonly Json[]): Formula[] {
  const lists = new Set(
    records.flatMap((record) =>
      Object.keys(isObject(record) ? record : {}).filter(
        (name) => Array.isArray(field(record, name)) && /^[A-Za-z_]\w*$/.test(name),
      ),
    ),
  );
  return [...lists].flatMap((list) => {
    const itemsOf = (record: Json) => [field(record, list) ?? []].flat();
    const parts = [...new Set(records.flatMap(itemsOf).flatMap(numbersIn))]
      .filter((name) => !/(^|_)id$|Id$/.test(name))
      .slice(0, MOST_NUMBERS);
    const sum = (names: string[]): Formula => ({
      text: `the sum of ${names.map((name) => `${list}[*].${name}`).join(' * ')}`,
      uses: [],
      value: (record) =>
        itemsOf(record).reduce<number>(
          (total, item) => total + names.reduce((product, name) => product * (numberAt(item, name) ?? Number.NaN), 1),
          0,
        ),
    });
    const pairs = parts.flatMap((a, i) => parts.slice(i + 1).map((b) => [a, b]));
    return [
      ...pairs.map(sum),
      ...parts.map((name) => sum([name])),
      { text: `the count of ${list}`, uses: [], value: (record: Json) => itemsOf(record).length },
    ];
  });
}

function ofNumbers(names: readonly string[]): Formula[] {
  const term = (signs: [string, number][]): Formula => ({
    text: signs.map(([name, sign], i) => (i === 0 ? name : `${sign > 0 ? '+' : '-'} ${name}`)).join(' '),
    uses: signs.map(([name]) => name),
    value: (record) => signs.reduce((total, [name, sign]) => total + sign * (numberAt(record, name) ?? Number.NaN), 0),
  });
  return names.flatMap((a) =>
    names
      .filter((b) => b !== a)
      .flatMap((b) => [
        term([
          [a, 1],
          [b, -1],
        ]),
        ...(a < b
          ? [
              term([
                [a, 1],
                [b, 1],
              ]),
              {
                text: `${a} * ${b}`,
                uses: [a, b],
                value: (record: Json) => (numberAt(record, a) ?? Number.NaN) * (numberAt(record, b) ?? Number.NaN),
              },
            ]
          : []),
        ...names
          .filter((c) => c !== a && c !== b)
          .flatMap((c) => [
            term([
              [a, 1],
              [b, -1],
              [c, 1],
            ]),
            ...(b < c
              ? [
                  term([
                    [a, 1],
                    [b, -1],
                    [c, -1],
                  ]),
                ]
              : []),
          ]),
      ]),
  );
}

/** A sum with a number of the record added or taken off, such as shipping or a discount. */
function adjusted(sum: Formula, name: string): Formula[] {
  return (sum.text.startsWith('the sum') ? [1, -1] : []).map((sign) => ({
    text: `${sum.text} ${sign > 0 ? '+' : '-'} ${name}`,
    uses: [name],
    value: (record) => (sum.value(record) ?? Number.NaN) + sign * (numberAt(record, name) ?? Number.NaN),
  }));
}
