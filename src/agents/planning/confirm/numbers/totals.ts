import { formulasIn, taxesAfterDiscount } from '../../../../contract/draft/descriptions.js';
import { factorsAmong, soundsLikeCounter, soundsOpen } from '../../../../contract/draft/names.js';
import { aboutRecord, lastName, placesIn, stateFieldOf } from '../../../../contract/notation.js';
import { callsOf, type Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { best } from '../../../../core/lists.js';
import { parseCriterion } from '../../../../criteria/parse.js';
import { quoted } from '../../scripts/expectations.js';
import { isClose, listsOf, numbersOf } from '../facts.js';
import type { Study } from '../study.js';
import { type Formula, formulasOver, MOST_NUMBERS, type Row, spelt } from './formulas.js';
/** A record before and after a change, and the state that it is then in. One with no `before` is new. */
export interface Transition {
  before?: Json;
  after: Json;
  state?: string;
  changedState?: boolean;
}

interface Sample extends Pick<Transition, 'state' | 'changedState'> {
  before?: Row;
  after: Row;
}

/** The number of a record that is most likely what is still to be paid: the last of its largest. */
export function openAmountIn(record: Json): string | undefined {
  const numbers = [...numbersOf(typeof record === 'string' ? null : record)].filter(([, number]) => number > 0);
  return (numbers.find(([name]) => soundsOpen(name)) ?? best(numbers.toReversed(), ([, number]) => number))?.[0];
}

/** Finds the totals and counts that match their parts, as rules that hold after each change. */
export function mineTotals({ model }: Study, resource: Resource, log: readonly Transition[]): void {
  const view = model.closeUpOf(resource);
  const rowOf = (record: Json): Row => ({ numbers: numbersOf(record), lists: listsOf(record) });
  const samples = log.map(
    (each): Sample => ({
      ...each,
      before: each.before === undefined ? undefined : rowOf(each.before),
      after: rowOf(each.after),
    }),
  );
  const rows = samples.map(({ after }) => after);
  const counts = (name: string) =>
    soundsLikeCounter(name) || resource.volatile?.includes(lastName(name)) || name === resource.key;
  const names = [...new Set(rows.flatMap(({ numbers }) => [...numbers.keys()]))]
    .filter(
      (name) => !counts(name) && (view?.at || rows.every(({ numbers }) => numbers.size === 0 || numbers.has(name))),
    )
    .slice(0, MOST_NUMBERS);
  model.numbers.set(
    resource,
    names.filter((name) => rows.every(({ numbers }) => numbers.has(name))),
  );
  const ours = placesIn(view).map(({ where }) => where);
  const formulas = formulasOver(rows, names);
  const rules = new Map<string, boolean>();
  /** What each total has been found to rest on. A rule that is only another one turned round says nothing new. */
  const parts = new Map<string, string[]>();
  const restsOn = (total: string, name: string): boolean =>
    total === name || (parts.get(total)?.some((each) => restsOn(each, name)) ?? false);
  // A tax that was only ever seen on the whole subtotal has never been what the descriptions say.
  const afterDiscount = (text: string, name: string) => {
    const [subtotal, discount] = [/sub_?total/i, /discount/i].map((named) =>
      names.find((each) => named.test(each) && !ours.includes(each)),
    );
    const isOwed =
      /tax/i.test(name) &&
      text.endsWith('/ 100') &&
      callsOf(resource).some((call) => taxesAfterDiscount(model.op(call)));
    return isOwed && subtotal && discount && !text.includes(discount)
      ? text.replace(subtotal, `(${subtotal} - ${discount})`)
      : text;
  };
  const totals = names.filter((name) => !ours.includes(name)).toReversed();
  for (const name of totals.sort((a, b) => Number(soundsOpen(b)) - Number(soundsOpen(a)))) {
    const candidates = formulas.filter(({ uses }) => !uses.some((used) => restsOn(used, name)));
    const rule = ruleFor(name, candidates, samples);
    if (!rule) continue;
    parts.set(name, rule.formula.uses);
    // A discount that no call has brought about may yet come into a total.
    const idle = names.filter(
      (each) => /discount|rabatt|shipping|fee|surcharge/i.test(each) && rows.every(({ numbers }) => !numbers.get(each)),
    );
    const where = stateFieldOf(resource);
    const exceptions = [
      ...rule.unless.map((state) => `${where} equals ${/^(true|false)$/.test(state) ? state : quoted(state)}`),
      ...(/sub_?total/i.test(name)
        ? []
        : idle.filter((each) => each !== name).map((each) => `${each} does not equal 0`)),
    ];
    const sum = `${afterDiscount(withQuantities(rule.formula, rows), name)}${rule.slack ? `, give or take ${rule.slack}` : ''}`;
    if (exceptions.length === 0 || view?.at)
      rules.set([`${spelt(name)} equals ${sum}`, ...exceptions].join(' or '), rule.isFirm);
  }
  const isNew = (rule: string) => ![...rules].some(([own, isFirm]) => isFirm && own.startsWith(rule));
  for (const call of callsOf(resource))
    for (const rule of formulasIn(model.op(call), names).filter(isNew)) rules.set(rule, true);
  for (const rule of rules.keys()) if (!parseCriterion(aboutRecord(rule, 'response'))) rules.delete(rule);
  if (rules.size === 0) return;
  resource.always = [...rules.keys()];
  const guessed = [...(resource.guessed ?? []), ...[...rules].flatMap(([rule, isFirm]) => (isFirm ? [] : rule))];
  if (guessed.length > 0) resource.guessed = guessed;
}

/**
 * The formula that best explains a number. One that always did is owed. So is one whose total stayed as it was while
 * its parts changed. One that moved on in another way may follow a rule that we do not know, so it is a guess.
 */
function ruleFor(name: string, formulas: readonly Formula[], all: readonly Sample[]) {
  const at = (row: Row | undefined) => row?.numbers.get(name);
  const samples = all.filter(({ after }) => at(after) !== undefined);
  const isWhole = samples.every(({ after }) => Number.isInteger(at(after)));
  const slackOf = ({ rounds, text }: Formula) => (!rounds ? 0 : !isWhole ? 0.02 : text.endsWith('/ 100') ? 1 : 0);
  const holds = (formula: Formula, row: Row) => isClose(formula.value(row), at(row), slackOf(formula) + 1e-6);
  const scored = formulas.flatMap((formula) => {
    const fitting = samples.filter(({ after }) => holds(formula, after)).map(({ after }) => after);
    const isTelling = (row: Row) =>
      Math.abs(at(row) ?? 0) > 1 + slackOf(formula) * 5 &&
      formula.uses.every((used) => row.numbers.get(used) !== 0 && row.numbers.get(used) !== at(row));
    const distinct = new Set(fitting.filter(isTelling).map(at)).size;
    const fresh = samples.filter(({ before }) => !before);
    const startsRight = fresh.filter(({ after }) => holds(formula, after)).length * 2 > fresh.length;
    const least = formula.text.endsWith('/ 100') ? 2 : 1;
    const isSeen = distinct >= least && (new Set(fitting.map(at)).size > 1 || formula.text.includes('*'));
    return isSeen && startsRight ? [{ formula, fitting: fitting.length, distinct }] : [];
  });
  const { formula, distinct = 0 } =
    best(
      scored,
      ({ formula: { text, uses }, fitting }) =>
        fitting + (text.includes('[*]') && uses.length === 0 ? 0.5 : 0) - uses.length / 100,
    ) ?? {};
  if (!formula) return undefined;
  const broken = samples.filter(({ before, after }) => (!before || holds(formula, before)) && !holds(formula, after));
  // A move that voids or refunds a record may set one number to zero, and leave the others as they were.
  const isZeroed = ({ before, after, changedState }: Sample) =>
    changedState &&
    [name, ...formula.uses].some((each) => after.numbers.get(each) === 0 && before?.numbers.get(each) !== 0);
  const unless = [...new Set(broken.filter(isZeroed).flatMap(({ state }) => state ?? []))];
  const breaks = broken.filter(({ state = '' }) => !unless.includes(state));
  const isStale = ({ before, after }: Sample) => isClose(at(before), at(after));
  const isCount = formula.text.startsWith('the count');
  const isFirm =
    breaks.length === 0
      ? distinct > (isCount ? 1 : 0)
      : breaks.every(
          (each) =>
            each.before &&
            (isStale(each)
              ? at(each.after) !== 0 || isCount || !formula.text.startsWith('the')
              : formula.uses.length === 0 && /sub_?total/i.test(name)),
        );
  return { formula, slack: slackOf(formula), unless, isFirm };
}

/** A total of prices that leaves the quantities out has never matched its parts. */
function withQuantities({ text }: Formula, rows: readonly Row[]): string {
  const [, list = '', part] = /^the sum of ([\w.]+)\[\*\]\.(\w+)$/.exec(text) ?? [];
  const factors = factorsAmong([...(rows.flatMap(({ lists }) => lists.get(list) ?? [])[0]?.keys() ?? [])]);
  return factors && part === factors[1] ? `the sum of ${list}[*].${factors[0]} * ${list}[*].${part}` : text;
}
