import { placeIn } from '../../../../contract/notation.js';
import { batchOf, type Parameter } from '../../../../contract/operations.js';
import type { Call } from '../../../../contract/types.js';
import { type Json, mapStrings } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { step } from '../../../../core/pointer.js';
import { chosenBy } from '../../model.js';
import { afterRefusal, quoted, textIn } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, labelOf, type Sketch } from '../../scripts/sketch.js';
import { type Law, readBackOnce, siblings } from '../law.js';

/** A batch is whole, or says what failed. */
export const batches: Law = {
  wordings: {
    batch: { fault: '{tool} loses an item of a batch', because: 'a batch is whole, or says what failed' },
    'half-batch': { fault: '{tool} stores part of a batch that it refuses', because: 'a refused call changes nothing' },
    twins: { fault: '{tool} stores two records with one key', because: 'a key names one record' },
  },
  ofResource(resource, scenario, model) {
    const create = resource.create.find((call) => (call.marker ?? chosenBy(call))?.includes('[*]'));
    const marker = create && model.parameter(create, create.marker ?? chosenBy(create));
    const key = create && model.parameter(create, chosenBy(create));
    const list = marker && batchOf(marker);
    // The lines of an order are part of one record.
    if (!create || !list || model.hasParts(create) || model.viewsOf(resource).length === 0) return;
    const plain = model.plainListOf(resource);
    scenario('a batch', (script) => {
      const fixtures = siblings(script, resource, 3, undefined, create);
      const write = batchFrom(script, fixtures, list, { name: 'makes three at once' });
      const last = fixtures[2] as Fixture;
      const label = labelOf(last);
      if (key) readBackOnce(script, last, write, { law: 'batch' });
      else if (plain && label && placeIn(plain, label.field)) {
        const pass_criteria = [`Output contains ${quoted(label.text)}`];
        script.check(write, plain, fixtures[0] as Fixture, {
          law: 'batch',
          name: 'shows the last of the batch',
          pass_criteria,
        });
      }
    });
    for (const how of ['a bad item', ...(key ? ['a key in use'] : [])]) {
      scenario(`a batch with ${how}`, (script) => {
        const required = model
          .op(create)
          .parameters.filter((each) => each.needed && batchOf(each) && each !== key && !create.with?.[each.label]);
        const flaw = required.find((each) => each !== marker) ?? required[0];
        const taken = how === 'a key in use' ? script.record(resource) : undefined;
        const values =
          taken && key
            ? { [key.label]: taken.made.values?.get(key.label) }
            : flaw && { [flaw.label]: flaw.kind === 'text' && !flaw.item.minLength ? '' : undefined };
        if (!values || !plain) return;
        const fixtures = siblings(script, resource, 2, (nth) => (nth === 1 ? values : {}), create);
        const write = batchFrom(
          script,
          fixtures,
          list,
          copesWith(`${how} in a batch`, { needs: taken ? [taken.made] : [] }),
        );
        const text = textIn(plain, fixtures[0] as Fixture);
        const test = { ...afterRefusal(write), law: 'half-batch', name: 'shows nothing of the refused batch' };
        const parents = { under: [...(fixtures[0]?.parents.values() ?? [])] };
        if (text) script.send(plain, parents, { ...test, pass_criteria: [`Output does not contain ${quoted(text)}`] });
      });
    }
    if (!key || !plain?.at || resource.read.length + resource.update.length === 0) return;
    scenario('a batch with one key twice', (script) => {
      const sameKey = (_: number, first?: Fixture) => (first ? { [key.label]: first.made.values?.get(key.label) } : {});
      const fixtures = siblings(script, resource, 2, sameKey, create);
      const write = batchFrom(script, fixtures, list, copesWith('one key twice in a batch'));
      const once = `Output contains ${quoted(asText(fixtures[0]?.made.values?.get(key.label) ?? ''))} at most 1 time`;
      script.check(write, plain, fixtures[0] as Fixture, {
        law: 'twins',
        name: 'shows that key once',
        pass_criteria: [once],
      });
    });
  },
};

/** Makes the creates of several records into one call, in which each is an item of `list`. */
export function batchFrom(script: Script, fixtures: Fixture[], list: Parameter['path'], test: Partial<Sketch>): Sketch {
  const [first, ...others] = fixtures as [Fixture, ...Fixture[]];
  const itemsOf = ({ made }: Fixture) => list.reduce(step, made.parameters as Json | undefined) as Json[];
  const write = script.join(
    first.made,
    others.map(({ made }) => made),
  );
  const isChosen = chosenBy(write.call as Call) !== undefined;
  for (const [i, other] of others.entries()) {
    itemsOf(first).push(...itemsOf(other));
    const stored = Object.entries(isChosen ? (other.made.store ?? {}) : {}).map(([name, source]) => [
      name,
      source.replace('[0]', `[${i + 1}]`),
    ]);
    write.store = { ...write.store, ...Object.fromEntries(stored) };
    for (const own of other.fields.values()) own.by = write;
    Object.assign(other, { made: write, keyed: write });
  }
  // The guard finds by their marker the records whose keys the server gives.
  write.creates = isChosen
    ? (mapStrings(write.creates ?? {}, (source) => source.replace('[0]', '[*]')) as Sketch['creates'])
    : undefined;
  return Object.assign(write, test, {
    name: `${write.tool} ${test.name}`,
    needs: [...write.needs, ...(test.needs ?? [])],
  });
}
