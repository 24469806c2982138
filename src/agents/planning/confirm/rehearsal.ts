import { readSetter } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call } from '../../../contract/types.js';
import { operationOf } from '../../../contract/types.js';
import { groupBy } from '../../../core/lists.js';
import { Compiler } from '../compile.js';
import { workingCall } from '../laws/working-call.js';
import type { Model } from '../model.js';
import type { Prober } from '../prober.js';
import type { Sketch } from '../scripts/sketch.js';
import { noteFailure } from './attempt.js';
import type { Study } from './study.js';
/**
 * A call may have worked by luck: for its values, or for what had been done to its record before. So each write that a
 * rule of the business could decline is made once as a run will make it. What is declined gets no test that could fail.
 */
export async function rehearse(study: Study): Promise<void> {
  const { model } = study;
  const prober = study.prober as Prober;
  const sections = new Compiler(model, 'quick', study.script.draw().seed, 'R')
    .compile([workingCall])
    .sections([], () => {});
  const scenarios = groupBy(
    sections.flatMap(({ sketches }) => sketches),
    ({ scenario }) => scenario,
  );
  for (const own of [...scenarios].flatMap(([name, sketches]) => (name ? [sketches] : []))) {
    const last = own.at(-1) as Sketch;
    const call = last.call as Call;
    const { resource, role } = model.placeOf(call) ?? {};
    if (!resource || !role || call === resource.create[0] || role === 'read' || role === 'list') continue;
    if (
      model.isBroken(call) ||
      model.stuck.has(resource) ||
      (role !== 'actions' && isSurelyValid(model, call)) ||
      prober.guard.writes.halt
    )
      continue;
    const trial = await prober.run(last);
    if (trial.kind !== 'refused') continue;
    // An update can do without the fields that have to agree with each other.
    const plain = call.sets?.filter((setter) => isPlain(model.parameter(call, readSetter(setter).parameter)));
    if (role === 'update' && plain?.length && plain.length < (call.sets?.length ?? 0)) call.sets = plain;
    else {
      resource[role] = resource[role].filter((each) => each !== call);
      model.standings.delete(operationOf(call));
      study.refused.set(model.op(call), call);
      noteFailure(study, call, trial);
    }
  }
  await prober.tidy();
}

const isPlain = (parameter: Parameter | undefined) => parameter?.kind === 'text' || parameter?.kind === 'flag';

const isSurelyValid = (model: Model, call: Call) =>
  !call.after?.length &&
  model.parentsOf(call).length === 0 &&
  model.op(call).parameters.every((each) => each.label === call.key || isPlain(each));
