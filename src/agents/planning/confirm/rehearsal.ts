import { operationOf } from '../../../contract/types.js';
import { subjectFor } from '../laws/law.js';
import type { Prober } from '../prober.js';
import { Script } from '../script.js';
import { noteFailure } from './attempt.js';
import type { Study } from './study.js';
/**
 * Confirming shares its records, so a call may have worked thanks to what was done before. Each write that needs more
 * than a new record is therefore made once as a run would make it. One that is refused then gets no test that could fail.
 */
export async function rehearse(study: Study): Promise<void> {
  const { model } = study;
  const prober = study.prober as Prober;
  const script = new Script({ model, seed: study.script.draw().seed, shared: new Map() }, 'r');
  for (const resource of [...model.resources.values()].filter((each) => !model.stuck.has(each)))
    for (const role of ['create', 'update', 'actions', 'delete'] as const)
      for (const call of resource[role].slice(role === 'create' ? 1 : 0)) {
        const needsMore =
          call.after?.length ||
          model.parentsOf(call).some(([, parent]) => !model.childrenOf(parent).includes(resource));
        if (call.name || !needsMore || model.isBroken(call) || prober.guard.writes.halt) continue;
        const trial = await prober.run(script.send(call, { on: subjectFor(script, call), fill: true }));
        if (trial.kind !== 'refused') continue;
        resource[role] = resource[role].filter((each) => each !== call);
        model.standings.delete(operationOf(call));
        study.refused.set(model.op(call), call);
        noteFailure(study, call, trial);
      }
  await prober.tidy();
}
