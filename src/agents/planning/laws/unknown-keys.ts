import { isPlace, placeOf } from '../../../contract/draft/leads.js';
import { soundsUndoing } from '../../../contract/draft/names.js';
import { concrete, farNumber, markIn, valueFor } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import { batchOf } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Json, JsonObject } from '../../../core/json.js';
import { field } from '../../../core/json.js';
import { fits } from '../../../schema/fits.js';
import type { Model } from '../model.js';
import { chosenBy, looksLikeKey } from '../model.js';
import { castFor } from '../scripts/changes.js';
import { setAt } from '../scripts/compose.js';
import { snapshot, snapshots } from '../scripts/expectations.js';
import type { How } from '../scripts/how.js';
import type { Script } from '../scripts/script.js';
import type { Fixture, Sketch } from '../scripts/sketch.js';
import { FLAGGED, LENIENT, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { promised, readBack, subjectFor, viewOf } from './law.js';

const NO_UUID = '00000000-0000-4000-8000-000000900001';

/** A key that names nothing is not treated as one that does. */
export const unknownKeys: Law = {
  phase: 'Bad Input',
  wordings: {
    'unknown-key': {
      fault: '{tool} accepts [a {subject} that names nothing|keys that name nothing]',
      because: 'an unknown key is not treated as a known one',
      wholesale: true,
    },
    honest: {
      fault: '{tool} reports the deletion of what is not there',
      because: 'a call that reports success has an effect',
    },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    if (model.isBroken(call) || model.op(call).isSwitched) return;
    const refs = model.parentsOf(call).filter(([label, { name }]) => [call.with?.[label]].flat()[0] === `$${name}`);
    // An update may put a record under another parent, as its create does.
    const create =
      (role === 'update' || model.op(call).guess === 'move') && call.action === undefined
        ? resource?.create[0]
        : undefined;
    for (const [label, owner] of create ? model.parentsOf(create) : [])
      if (model.parameter(call, label) && !call.with?.[label]) refs.push([label, owner]);
    const own = resource && call.key ? [[call.key, resource] as const] : [];
    for (const [label, owner] of [...own, ...refs]) {
      const parameter = model.parameter(call, label) as Parameter;
      const isWrite = role !== 'read' && role !== 'list';
      scenario(`unknown ${label}`, 'standard', (script) => {
        const key = unknownKey(script, owner, parameter, isWrite);
        if (key === undefined || parameter.given !== undefined) return;
        const repeats = Object.keys(call.with ?? {}).filter(
          (each) => call.with?.[each] === '$key' && label === call.key,
        );
        const values = Object.fromEntries([label, ...repeats].map((each) => [each, parameter.list ? [key] : key]));
        const test = {
          law: 'unknown-key',
          subject: parameter.name,
          name: `refuses ${label}: no such ${owner.name}`,
          isolation: true,
        };
        const how = {
          on: needsRecord(model, call, label) ? subjectFor(script, call) : undefined,
          values,
          fill: true as const,
        };
        if (role === 'delete' && label === call.key) return ofDelete(script, call, how, test);
        const isKeyLike = looksLikeKey(parameter, owner);
        // A batch may skip what it does not know, and a list of nothing is an answer.
        const isFirm =
          (role === 'create' && isKeyLike) ||
          (isWrite &&
            isKeyLike &&
            label !== call.key &&
            !parameter.list &&
            !batchOf(parameter) &&
            !isPlace(parameter) &&
            !soundsUndoing(model.op(call))) ||
          (label === call.key && !parameter.list && !batchOf(parameter) && (isWrite || call.shows !== undefined));
        const isOwed =
          role !== 'list' && (role !== 'read' || isFirm) && (role !== undefined || model.op(call).sounds !== 'reads');
        const guess = `Should ${nameOf(call)} refuse a ${parameter.name} that names no ${owner.name}`;
        const before =
          isWrite && label !== call.key && how.on
            ? snapshot(script, how.on, { needs: script.prepare(call, how.on) })
            : undefined;
        const write = script.send(call, how, {
          ...test,
          needs: before && [before.taken],
          ...(isOwed
            ? promised(call, 'refuses_unknown', isFirm, FLAGGED, guess)
            : { ...LENIENT, name: `copes with ${label}: no such ${owner.name}` }),
        });
        before?.keptBy(write);
      });
    }
    const key = model.parameter(call, call.key);
    if (
      resource &&
      key &&
      (key.list ? (key.shape.maxItems ?? 2) > 1 : batchOf(key)) &&
      role !== 'read' &&
      model.isCheap(resource)
    )
      scenario('a known key and an unknown one', 'standard', (script) => ofBatch(script, resource, call, key));
    for (const [label, owner] of resource && role !== 'read' && role !== 'list' ? refs : []) {
      const { list, shape } = model.parameter(call, label) as Parameter;
      if (list && (shape.maxItems ?? 2) > 1)
        scenario(`a known ${label} and an unknown one`, 'standard', (script) =>
          ofReferences(script, call, label, owner),
        );
    }
    const chosen = resource && role === 'create' ? chosenBy(call) : undefined;
    const template = field(call.with, chosen ?? '');
    if (chosen && typeof template === 'string' && call.promises?.parent_exists) {
      scenario('unknown folder', 'standard', (script) => {
        const test = {
          law: 'unknown-key',
          subject: chosen,
          name: 'refuses a folder that does not exist',
          ...promised(call, 'parent_exists', true, FLAGGED, ''),
        };
        script.send(
          script.model.place(
            { ...call, with: { ...call.with, [chosen]: template.replace('$new', () => '$new/$new') } },
            resource as Resource,
            'create',
          ),
          { fill: true },
          test,
        );
      });
    }
    const folder = role === 'list' && !call.query ? model.op(call).parameters.find(isPlace) : undefined;
    const maker = resource?.create[0];
    if (folder && maker && placeOf(model.op(maker)) && chosenBy(maker))
      scenario(`unknown ${folder.label}`, 'standard', (script) => {
        const values = { [folder.label]: script.fresh(maker, chosenBy(maker) ?? '') };
        script.send(call, { values }, { ...LENIENT, name: 'copes with a folder that does not exist', isolation: true });
      });
    for (const label of resource ? [] : Object.keys(call.takes ?? {}))
      scenario(`unknown ${label}`, 'standard', (script) => ofFound(script, call, label));
  },
};

/** Whether a call takes anything from a record besides the key that is being replaced. */
const needsRecord = (model: Model, call: Call, label: string) =>
  call.key !== undefined &&
  (label !== call.key || model.parentsOf(call).length > 0 || Boolean(call.takes ?? call.effect?.old));

/** Deleting what is not there may succeed. It may not answer just as it does when it has deleted something. */
function ofDelete(script: Script, call: Call, how: How, test: Partial<Sketch>): void {
  const { resource } = script.model.placeOf(call) as { resource: Resource };
  const parameter = script.model.parameter(call, call.key) as Parameter;
  const count = String.raw`Output does not match /(?<![\w.-])1(?![\w.-])/`;
  const says =
    parameter.list || batchOf(parameter)
      ? count
      : String.raw`Output matches /\b(false|0|no|not|nothing|none|already|nicht|kein\w*)\b|n't|^\W*(ok)?\W*$/i`;
  const isFirm = call.promises?.refuses_unknown !== false;
  const guess = `Should ${nameOf(call)} say so when there is no such ${resource.name}`;
  const other = how.on ?? (script.model.isCheap(resource) ? script.record(resource) : undefined);
  const write = script.send(call, how, {
    ...test,
    needs: other && [other.made],
    law: 'honest',
    subject: '',
    ...(isFirm ? promised(call, 'honest', true, [`${REFUSED} or ${says}`], guess) : LENIENT),
  });
  if (other) readBack(script, other, write, { law: 'bystander', subject: '', views: [viewOf(script, resource)] });
}

/** A batch that is refused for a later key has done nothing with an earlier one. */
function ofBatch(script: Script, resource: Resource, call: Call, parameter: Parameter): void {
  const key = unknownKey(script, resource, parameter, true);
  if (key === undefined) return;
  const on = script.make(resource, { fill: 'plain' });
  const before = snapshot(script, on, { needs: script.prepare(call, on) });
  const test = { ...LENIENT, name: 'copes with a later key that names nothing' };
  const values = parameter.list ? { [parameter.label]: [script.keyOf(on, parameter), key] } : {};
  const write = script.send(call, { on, values, fill: true }, test);
  const list = parameter.list ? undefined : batchOf(parameter);
  if (list) {
    const items = list.reduce<Json | undefined>(
      (owner, step) => field(owner, String(step)),
      write.parameters,
    ) as JsonObject[];
    const unknown = structuredClone(items[0] ?? {});
    setAt(unknown, parameter.path.slice(list.length + 1), key);
    items.push(unknown);
  }
  before?.keptBy(write);
}

function ofReferences(script: Script, call: Call, label: string, owner: Resource): void {
  const parameter = script.model.parameter(call, label) as Parameter;
  const key = unknownKey(script, owner, parameter, true);
  if (key === undefined) return;
  const { how, records } = castFor(script, call);
  const before = snapshots(script, records);
  const known = records.get(label) as Fixture;
  const values = { [label]: [script.keyOf(known, parameter), key] };
  const write = script.send(
    call,
    { ...how, values },
    {
      ...LENIENT,
      name: 'copes with a later key that names nothing',
      needs: [known.keyed, ...before.map(({ taken }) => taken)],
    },
  );
  for (const each of before) each.keptBy(write);
}

/** A reader of records that we did not make must not answer an unknown key as it does a known one. */
function ofFound(script: Script, call: Call, label: string): void {
  const parameter = script.model.parameter(call, label) as Parameter;
  const op = script.model.op(call);
  const key = unknownKey(script, undefined, parameter, false);
  if (key === undefined || op.sounds === 'writes' || isPlace(parameter) || call.with?.[label]) return;
  const variable = script.variable('KNOWN');
  const known = script.send(call, {}, { store: { [variable]: 'response' } });
  const test = {
    ...LENIENT,
    law: 'unknown-key',
    subject: parameter.name,
    name: `copes with ${label}: no such one`,
    needs: [known],
  };
  const criteria = [`${REFUSED} or response differs from \${${variable}} or response is empty`];
  script.send(
    call,
    { values: { [label]: parameter.list ? [key] : key } },
    {
      ...test,
      ...promised(
        call,
        'refuses_unknown',
        op.guess === 'read',
        criteria,
        `Should ${op.name} answer an unknown ${parameter.name} in another way`,
      ),
    },
  );
}

/** A key of the right form that no record has. One that is written to has our marker where it can. */
export function unknownKey(
  script: Script,
  resource: Resource | undefined,
  parameter: Parameter,
  isWrite: boolean,
): Json | undefined {
  const { model } = script;
  const { item, kind } = parameter;
  const [create] = resource?.create ?? [];
  const isProvable =
    !isWrite ||
    model.permissions.disposable ||
    (resource && model.closeUpOf(resource)?.key) ||
    model
      .viewsOf(resource as Resource)
      .some((view) => view.at && (model.parentsOf(view).length > 0 || (model.sizes.get(view) ?? 9) < 5));
  if (kind === 'number') return isProvable && farNumber(item, 0) > 9999 ? farNumber(item, 0) : undefined;
  const draw = script.draw();
  const template = create && field(create.with, chosenBy(create) ?? '');
  if (typeof template === 'string') return script.fresh(create as Call, chosenBy(create as Call) ?? '');
  const example = String((resource && model.examples.get(resource)) ?? '');
  const formed = [
    // Nothing of a random key stays, so that the same seed gives the same plan.
    example.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,}/i, (random) =>
      random.includes('-') ? NO_UUID : '900001'.padStart(random.length, '0'),
    ),
    example.replace(/\d+$/, '900001'),
    example.replace(/[\da-f](?=[\da-f]{0,7}$)/g, '9'),
    NO_UUID,
  ];
  const wellFormed =
    isProvable && !(create && chosenBy(create)) ? formed.filter((each) => each !== example && /\d/.test(each)) : [];
  const marked = valueFor({ ...parameter, list: false }, 0, draw);
  const candidates =
    isWrite && markIn(marked) ? [marked] : [...wellFormed, ...(isProvable || markIn(marked) ? [marked] : [])];
  return candidates.find((each) => fits(item, concrete(each)));
}
