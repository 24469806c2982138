import { readSetter } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import { type Call, operationOf } from '../../../contract/types.js';
import { Compiler } from '../compile.js';
import { workingCall } from '../laws/working-call.js';
import type { Model } from '../model.js';
import { noteFailure } from './attempt.js';
import type { Study } from './study.js';
/**
 * A call may have worked by luck: for its values, or for what had been done to its record before. So each write that a
 * rule of the business could decline is made once as a run will make it. What is declined gets no test that could fail.
 */
export async function rehearse(study: Study): Promise<void> {
  const { model, prober } = study;
  const sections = new Compiler(model, 'quick', study.script.draw().seed, 'R')
    .compile([workingCall])
    .sections([], () => {});
  const lasts = new Map(sections.flatMap(({ sketches }) => sketches).map((sketch) => [sketch.scenario, sketch]));
  lasts.delete(undefined);
  for (const last of lasts.values()) {
    const call = last.call as Call;
    const { resource, role } = model.placeOf(call) ?? {};
    if (!resource || !role || call === resource.create[0] || role === 'read' || role === 'list') continue;
    if (model.isBroken(call) || model.stuck.has(resource) || prober.guard.writes.halt) continue;
    if (role !== 'actions' && isSurelyValid(model, call)) continue;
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
