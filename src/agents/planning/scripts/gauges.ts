import { type Amount, amountsOf, lastName } from '../../../contract/notation.js';
import { type Call, nameOf } from '../../../contract/types.js';
import { groupBy } from '../../../core/lists.js';
import { type Cast, castFor } from './changes.js';
import { numberIn } from './expectations.js';
import type { How } from './how.js';
import { quantitiesOf } from './quantities.js';
import type { Script } from './script.js';
import { type Fixture, LENIENT, type Sketch } from './sketch.js';
/** A number that a call moves, in the records of one scenario. */
export interface Gauge extends Amount {
  fixture: Fixture;
  view: Call;
  path: string;
}

export function gaugesOf({ model }: Script, call: Call, { records }: Cast): Gauge[] {
  return amountsOf(call).flatMap((amount) => {
    const fixture = records.get(amount.of);
    const view =
      fixture && (amount.reader ? model.named(amount.reader, fixture.resource) : model.closeUpOf(fixture.resource));
    return fixture && view ? { ...amount, fixture, view, path: numberIn(view, fixture, amount.field) } : [];
  });
}

/** What a write should have done to some numbers. */
interface Movement<T> extends Partial<Sketch> {
  /** How far each has moved, as the end of a sum. By default, not at all. */
  by?(gauge: T): string | undefined;
  /** What is made of the criteria, if they are not simply to hold. */
  owed?(criteria: string[]): Partial<Sketch>;
}

/** Stores what these numbers are now. It gives a way to look, after a write, at how far each has moved. */
export function watch<T extends Pick<Gauge, 'fixture' | 'view' | 'path' | 'field'>>(
  script: Script,
  gauges: readonly T[],
  needs: Sketch[] = [],
) {
  const groups = [...groupBy(gauges, ({ fixture, view }) => `${fixture.variable} ${nameOf(view)}`).values()].map(
    (own) => {
      const [{ fixture, view }] = own;
      const variable = script.variable('BEFORE');
      const test = {
        name: `shows the ${fixture.resource.name} as it is`,
        store: { [variable]: 'response' },
        needs: [...fixture.done.values(), ...needs],
      };
      return { own, variable, taken: script.send(view, { on: fixture }, test) };
    },
  );
  const look = (write: Sketch, { by = () => '', owed, ...test }: Movement<T>) => {
    for (const { own, variable } of groups) {
      const shown = own.filter((gauge) => by(gauge) !== undefined);
      const criteria = shown.map((gauge) => `${gauge.path} equals ${gauge.path} in \${${variable}}${by(gauge)}`);
      const name = `shows ${shown.map(({ field }) => lastName(field)).join(', ')} after ${write.tool}`;
      const expected = { name, if_accepted: write, pass_criteria: criteria, ...test };
      if (shown.length > 0) script.check(write, own[0].view, own[0].fixture, { ...expected, ...owed?.(criteria) });
    }
  };
  return { taken: groups.map(({ taken }) => taken), look };
}

/**
 * Makes a call that moves a number by an unknown amount, and then the same call with `then`. `owed` gets the path of that
 * number, what it was at the start, and what it would be if the second call had moved it as far as the first.
 */
export function addTwice(
  script: Script,
  call: Call,
  first: How['values'],
  then: How['values'],
  owed: (path: string, start: string, doubled: string) => Partial<Sketch>,
): void {
  const cast = castFor(script, call);
  const gauge = gaugesOf(script, call, cast).find(({ by, view }) => (!by || call.promises?.merges) && view.at);
  if (!gauge) return void script.drop();
  const [start, half] = [script.variable('BEFORE'), script.variable('BEFORE')];
  const look = (test: Partial<Sketch>) => script.send(gauge.view, { on: gauge.fixture }, test);
  const add = (variable: string, how: How) =>
    script.send(call, { ...cast.how, ...how }, { ...LENIENT, needs: [look({ store: { [variable]: gauge.path } })] });
  script.premise = add(start, { fill: quantitiesOf(script.model, call), values: first });
  const write = add(half, { values: { ...Object.fromEntries(script.premise.values ?? []), ...then } });
  script.check(write, gauge.view, gauge.fixture, owed(gauge.path, `\${${start}}`, `2 * \${${half}} - \${${start}}`));
}

/** How far these calls move a number, as the end of a sum: ` + 2 * 37`. */
export function movedBy({ sign, by }: Amount, ...writes: Sketch[]): string | undefined {
  const terms = by && writes.map(({ values }) => by.map((label) => values?.get(label)));
  if (!terms?.flat().every((value) => typeof value === 'number')) return undefined;
  return terms.map((factors) => ` ${sign} ${factors.join(' * ') || 1}`).join('');
}
