import { dryRunOf } from '../../../../contract/draft/parameters.js';
import { cited } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import { maySwitch } from '../../permissions.js';
import { pathTo, quoted, snapshot } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, LENIENT, type Sketch } from '../../scripts/sketch.js';
import { type Law, viewOf } from '../law.js';

/** Counters that a write may rightly move although it changes nothing. */
const COUNTERS = ['revision', 'rev', 'version', 'etag'];

/** A tool's annotations are true, since clients retry and skip confirmations on their word. */
export const hints: Law = {
  wordings: {
    idempotent: {
      fault: '{tool} is marked idempotent, and is not',
      because: 'it has idempotentHint: true, so a client may send it twice',
    },
    'dry-run': { fault: '{tool} writes although {subject} is set', because: 'a dry run changes nothing' },
    'read-only': {
      fault: '{tool} is marked read-only, and writes',
      because: 'it has readOnlyHint: true, so a client calls it without asking',
      rank: 'basic',
    },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    const { idempotentHint, readOnlyHint } = model.op(call).tool.annotations ?? {};
    if (!resource) return;
    const dry = call.key && dryRunOf(model.op(call));
    if (dry && maySwitch(model.op(call), dry, model.permissions))
      scenario(`with ${dry.label}`, (script) => dryRun(script, resource, call, dry));
    if (readOnlyHint === true && (role === 'read' || role === 'list'))
      scenario('only reads', (script) => onlyReads(script, resource, call));
    const isOnce = role === 'delete' || model.op(call).isSwitched || call.effect?.does === 'moves';
    if ((call.promises?.idempotent ?? idempotentHint) && readOnlyHint !== true && !isOnce)
      scenario('is idempotent', (script) => idempotent(script, resource, call));
  },
};

function dryRun(script: Script, resource: Resource, call: Call, { label, name }: Parameter): void {
  const on = script.make(resource, { fill: true });
  const before = snapshot(script, on, { needs: script.prepare(call.after, on) });
  const test = copesWith('a dry run', { needs: before && [before.taken] });
  const write = script.send(call, { on, fill: true, values: { [label]: true } }, test);
  before?.keptBy(write, { law: 'dry-run', subject: name, name: 'shows no change', if_refused: undefined });
}

function onlyReads(script: Script, resource: Resource, call: Call): void {
  const on = script.make(resource, { fill: true });
  const before = script.model.isCheap(resource) && snapshot(script, on);
  if (!before) return void script.drop();
  const read = script.send(call, { on }, { needs: [before.taken] });
  before.sparedBy(read, { law: 'read-only', name: 'shows no change after the read' });
}

function idempotent(script: Script, resource: Resource, call: Call): void {
  const { model } = script;
  const isCreate = resource.create.includes(call);
  const on = script.make(resource, { fill: true }, {}, isCreate ? call : undefined);
  const first = isCreate ? on.made : script.send(call, { on, fill: true });
  const view = isCreate ? (model.plainListOf(resource) ?? viewOf(script, resource)) : model.closeUpOf(resource);
  if (!view) return void script.drop();
  const variable = script.variable('BEFORE');
  const path = isCreate || view.key || call.promises?.hides ? 'response' : (pathTo(view, on) ?? 'response');
  const before = script.send(
    view,
    { on },
    { name: 'shows what one call has done', store: { [variable]: path }, needs: [first] },
  );
  const name = `${nameOf(call)} copes with the same call again`;
  const again: Sketch = { ...first, ...LENIENT, name, store: undefined, needs: [before] };
  script.sketches.push(again);
  const ignored = quoted([...(resource.volatile ?? []), ...COUNTERS]);
  script.check(again, view, on, {
    law: 'idempotent',
    name: 'shows no more after the second call',
    because: typeof call.promises?.idempotent === 'string' ? cited(call.promises.idempotent).because : undefined,
    pass_criteria: [`${path} is the same as \${${variable}} apart from ${ignored}`],
  });
}
