import { isLog, soundsLikeCounter } from '../../../../contract/draft/names.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, type Resource } from '../../../../contract/types.js';
import { chosenBy } from '../../model.js';
import { askedBy, askTally, fellowOf } from '../../scripts/tallies.js';
import { numbersOf } from '../facts.js';
import type { Study } from '../study.js';

const MOST_READERS = 6;

/** Finds the readers whose numbers move when such a record is made, and stand still otherwise. */
export async function findTallies(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const create = createOf(resource);
  const canEnd = resource.delete.length > 0 || resource.states;
  if (!canEnd || !create.id || model.stuck.has(resource) || prober.guard.writes.halt) return;
  const parents = model.parentsOf(create).map(([, parent]) => parent);
  const isField = ({ name }: Parameter) =>
    (model.settersOf(create).get(name)?.label ?? chosenBy(create)) !== chosenBy(create);
  const isFit = (view: Call) =>
    !model.isBroken(view) &&
    !isLog(model.op(view)) &&
    !resource.list.some(({ tool }) => tool === view.tool && !view.key) &&
    model.parentsOf(view).every(([, each]) => parents.includes(each)) &&
    askedBy(model, view).every(isField);
  const views = [
    ...parents.flatMap((parent) => parent.read),
    ...model.calls.filter((call) => !model.placeOf(call) && model.op(call).sounds === 'reads'),
  ]
    .filter(isFit)
    .slice(0, MOST_READERS);
  if (views.length === 0) return;
  const first = script.make(resource, { fill: 'plain' });
  if (!(await prober.reply(first.keyed))) return;
  const look = async () => {
    const all: Map<string, number>[] = [];
    for (const view of views) all.push(numbersOf((await prober.reply(askTally(script, view, first)))?.response, true));
    return all;
  };
  const [before, again] = [await look(), await look()];
  const after = (await prober.reply(fellowOf(script, first, views).keyed)) ? await look() : [];
  const tallies = views.flatMap((view, i) => {
    const was = (name: string) => before[i]?.get(name);
    const moved = [...(after[i] ?? [])].filter(
      ([name, number]) =>
        was(name) !== undefined &&
        was(name) === again[i]?.get(name) &&
        was(name) !== number &&
        !soundsLikeCounter(name),
    );
    return moved.length > 0 ? [[view, moved.map(([name]) => name)] as const] : [];
  });
  model.tallies.set(resource, new Map(tallies));
  await prober.tidy();
}
