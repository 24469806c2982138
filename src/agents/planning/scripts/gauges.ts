import type { Amount } from '../../../contract/notation.js';
import { lastName, readAmount } from '../../../contract/notation.js';
import type { Call } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { groupBy } from '../../../core/lists.js';
import type { Cast } from './changes.js';
import { numberIn } from './expectations.js';
import type { Script } from './script.js';
import type { Fixture, Sketch } from './sketch.js';
/** A number that a call moves, in the records of one scenario. */
export interface Gauge extends Amount {
  fixture: Fixture;
  view: Call;
  path: string;
}

export function gaugesOf({ model }: Script, call: Call, { records }: Cast): Gauge[] {
  return (call.amounts ?? []).map(readAmount).flatMap((amount) => {
    const fixture = records.get(amount.of);
    const view =
      fixture && (amount.reader ? model.named(amount.reader, fixture.resource) : model.closeUpOf(fixture.resource));
    return fixture && view ? { ...amount, fixture, view, path: numberIn(view, fixture, amount.field) } : [];
  });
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
  const look = (
    write: Sketch,
    moved: (gauge: T) => string | undefined,
    test: (criteria: string[]) => Partial<Sketch>,
  ) => {
    for (const { own, variable } of groups) {
      const shown = own.filter((gauge) => moved(gauge) !== undefined);
      const criteria = shown.map((gauge) => `${gauge.path} equals ${gauge.path} in \${${variable}}${moved(gauge)}`);
      const name = `shows ${shown.map(({ field }) => lastName(field)).join(', ')} after ${write.tool}`;
      if (shown.length > 0)
        script.send(
          own[0].view,
          { on: own[0].fixture },
          { subject: '', name, checks: write, if_accepted: write, ...test(criteria) },
        );
    }
  };
  return { taken: groups.map(({ taken }) => taken), look };
}

/** How far these calls move a number, as the end of a sum: ` + 2 * 37`. */
export function movedBy({ sign, by }: Amount, ...writes: Sketch[]): string | undefined {
  const terms = by && writes.map(({ values }) => by.map((label) => values?.get(label)));
  if (!terms?.flat().every((value) => typeof value === 'number')) return undefined;
  return terms.map((factors) => ` ${sign} ${factors.join(' * ') || 1}`).join('');
}
