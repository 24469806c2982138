import type { Parameter } from '../../../contract/operations.js';
import type { Call } from '../../../contract/types.js';
import { fits } from '../../../schema/fits.js';
import { chosenBy, type Model } from '../model.js';
import { isFree } from '../permissions.js';
import type { How } from '../scripts/how.js';
import { quantitiesOf } from '../scripts/quantities.js';
import type { Script } from '../scripts/script.js';
import { SUCCEEDS } from '../scripts/sketch.js';
import { type Law, subjectFor } from './law.js';

/** What a program prints when it has nothing to print. */
export const SANE = String.raw`Output does not match /\bNaN\b|Invalid Date|\[object Object\]/`;

/** Each operation accepts the call that it was seen to accept. */
export const workingCall: Law = {
  essential: true,
  triesBroken: true,
  wordings: {
    'sane-reply': {
      fault: '{tool} answers with NaN or the like',
      because: 'a value that could not be worked out is an error, and no answer',
    },
  },
  ofCall(call, scenario, model) {
    const op = model.op(call);
    scenario('works', (script) => works(script, call), 'quick');
    if (op.parameters.length === 0 && op.action === undefined && isFree(op, model.permissions) && !model.isBroken(call))
      scenario('needs no arguments', (script) =>
        script.send(call, {}, { name: 'accepts a call with no "arguments"', mode: 'edge_case', omit_arguments: true }),
      );
  },
};

function works(script: Script, call: Call): void {
  const { model } = script;
  const { resource, role } = model.placeOf(call) ?? {};
  // Other people's data may rightly hold any text.
  const test = role && role !== 'list' ? { law: 'sane-reply', pass_criteria: [SUCCEEDS, SANE] } : {};
  if (resource && role === 'create' && model.parentsOf(call).length > 0 && !model.stuck.has(resource))
    script.send(call, { values: least(model, call) }, test);
  else if (resource && call === resource.create[0] && !model.isCheap(resource))
    script.kept.push(script.record(resource).made);
  else script.send(call, { on: subjectFor(script, call), fill: true }, test);
}

/** A parent's rules of business are least likely to stand in the way of the smallest amounts. */
function least(model: Model, call: Call): How['values'] {
  const small = quantitiesOf(model, call).filter((label) => {
    const { required, item } = model.parameter(call, label) as Parameter;
    return (
      required && item.type === 'integer' && label !== chosenBy(call) && fits(item, 1) && (item.maximum ?? 100) < 100
    );
  });
  // Two such numbers may have to differ, as a start and an end do.
  return small.length === 1 ? { [small[0] ?? '']: 1 } : {};
}
