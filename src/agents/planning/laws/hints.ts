import { dryRunOf } from '../../../contract/draft/parameters.js';
import { cited } from '../../../contract/notation.js';
import { nameOf } from '../../../contract/types.js';
import { maySwitch } from '../permissions.js';
import { pathTo, quoted, snapshot } from '../scripts/expectations.js';
import type { Sketch } from '../scripts/sketch.js';
import { LENIENT } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { viewOf } from './law.js';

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
    if (!resource || model.isBroken(call)) return;
    const dry = call.key && dryRunOf(model.op(call));
    if (dry && maySwitch(model.op(call), dry, model.permissions))
      scenario(`with ${dry.label}`, 'standard', (script) => {
        const on = script.make(resource, { fill: true });
        const before = snapshot(script, on, { needs: script.prepare(call, on) });
        const write = script.send(
          call,
          { on, fill: true, values: { [dry.label]: true } },
          { ...LENIENT, name: 'copes with a dry run', needs: before && [before.taken] },
        );

        before?.keptBy(write, { law: 'dry-run', subject: dry.name, name: 'shows no change', if_refused: undefined });
      });
    if (readOnlyHint === true && (role === 'read' || role === 'list')) {
      scenario('only reads', 'standard', (script) => {
        const fixture = script.make(resource, { fill: true });
        const before = model.isCheap(resource) && snapshot(script, fixture);
        if (!before) return void script.sketches.splice(0);
        const read = script.send(call, { on: fixture }, { needs: [before.taken] });
        script.send(
          before.view,
          { on: fixture },
          {
            law: 'read-only',
            subject: '',
            name: 'shows no change after the read',
            checks: read,
            pass_criteria: [before.same],
          },
        );
      });
    }
    if (
      !(call.promises?.idempotent ?? idempotentHint) ||
      readOnlyHint === true ||
      role === 'delete' ||
      model.op(call).isSwitched ||
      call.effect?.does === 'moves'
    )
      return;
    scenario('is idempotent', 'standard', (script) => {
      const made = role === 'create' ? script.make(resource, { fill: true }, {}, call) : undefined;
      const fixture = made ?? script.make(resource, { fill: true });
      const first = made?.made ?? script.send(call, { on: fixture, fill: true });
      const view = made
        ? (model.viewsOf(resource).find(({ key, query }) => !key && !query) ?? viewOf(script, resource))
        : model.closeUpOf(resource);
      if (!view) return void script.sketches.splice(0);
      const [variable, path] = [
        script.variable('BEFORE'),
        made || view.key || call.promises?.hides ? 'response' : (pathTo(view, fixture) ?? 'response'),
      ];
      const before = script.send(
        view,
        { on: fixture },
        { name: 'shows what one call has done', store: { [variable]: path }, needs: [first] },
      );
      const again: Sketch = {
        ...first,
        ...LENIENT,
        name: `${nameOf(call)} copes with the same call again`,
        store: undefined,
        needs: [before],
      };
      script.sketches.push(again);
      const same = `${path} is the same as \${${variable}} apart from ${quoted([...(resource.volatile ?? []), ...COUNTERS])}`;
      script.send(
        view,
        { on: fixture },
        {
          law: 'idempotent',
          subject: '',
          name: 'shows no more after the second call',
          because: typeof call.promises?.idempotent === 'string' ? cited(call.promises.idempotent).because : undefined,
          checks: again,
          if_accepted: again,
          pass_criteria: [same],
        },
      );
    });
  },
};
