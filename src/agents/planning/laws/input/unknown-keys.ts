import { chosenPathOf, isPlace } from '../../../../contract/draft/leads.js';
import { soundsUndoing } from '../../../../contract/draft/names.js';
import { batchOf, type Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import { field, type Json, type JsonObject } from '../../../../core/json.js';
import { step } from '../../../../core/pointer.js';
import { chosenBy, looksLikeKey, type Model } from '../../model.js';
import { castFor } from '../../scripts/changes.js';
import { setAt } from '../../scripts/compose.js';
import { snapshot, snapshots } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, FLAGGED, LENIENT, REFUSED, type Sketch } from '../../scripts/sketch.js';
import { unknownKey } from '../../scripts/unknown-key.js';
import { type Law, promised, readBackOnce, subjectFor } from '../law.js';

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
    if (model.op(call).isSwitched) return;
    const refs = model.parentsOf(call).filter(([label, { name }]) => [call.with?.[label]].flat()[0] === `$${name}`);
    // An update may put a record under another parent, as its create does.
    const create =
      (role === 'update' || model.op(call).guess === 'move') && call.action === undefined
        ? resource?.create[0]
        : undefined;
    for (const [label, owner] of create ? model.parentsOf(create) : [])
      if (model.parameter(call, label) && !call.with?.[label]) refs.push([label, owner]);
    const own = resource && call.key ? [[call.key, resource] as const] : [];
    for (const [label, owner] of [...own, ...refs])
      scenario(`unknown ${label}`, (script) => ofOne(script, call, label, owner));
    const key = model.parameter(call, call.key);
    const takesSeveral = key && (key.list ? (key.shape.maxItems ?? 2) > 1 : batchOf(key));
    if (resource && takesSeveral && role !== 'read' && model.isCheap(resource))
      scenario('a known key and an unknown one', (script) => ofBatch(script, resource, call, key));
    for (const [label, owner] of resource && role !== 'read' && role !== 'list' ? refs : []) {
      const { list, shape } = model.parameter(call, label) as Parameter;
      if (list && (shape.maxItems ?? 2) > 1)
        scenario(`a known ${label} and an unknown one`, (script) => ofReferences(script, call, label, owner));
    }
    const chosen = resource && role === 'create' ? chosenBy(call) : undefined;
    const template = field(call.with, chosen ?? '');
    if (resource && chosen && typeof template === 'string' && call.promises?.parent_exists)
      scenario('unknown folder', (script) => {
        const deeper = { ...call, with: { ...call.with, [chosen]: template.replace('$new', () => '$new/$new') } };
        const test = { law: 'unknown-key', subject: chosen, name: 'refuses a folder that does not exist' };
        const owed = promised(call, 'parent_exists', FLAGGED);
        script.send(model.place(deeper, resource, 'create'), { fill: true }, { ...test, ...owed });
      });
    const folder = role === 'list' && !call.query ? model.op(call).parameters.find(isPlace) : undefined;
    const maker = resource?.create[0];
    if (folder && maker && chosenPathOf(model.op(maker)) && chosenBy(maker))
      scenario(`unknown ${folder.label}`, (script) => {
        const values = { [folder.label]: script.fresh(maker, chosenBy(maker) ?? '') };
        script.send(call, { values }, copesWith('a folder that does not exist', { isolation: true }));
      });
    for (const label of resource ? [] : Object.keys(call.takes ?? {}))
      scenario(`unknown ${label}`, (script) => ofFound(script, call, label));
  },
};

function ofOne(script: Script, call: Call, label: string, owner: Resource): void {
  const { model } = script;
  const role = model.placeOf(call)?.role;
  const parameter = model.parameter(call, label) as Parameter;
  const [isWrite, isOwn] = [role !== 'read' && role !== 'list', label === call.key];
  const key = unknownKey(script, owner, parameter, isWrite);
  if (key === undefined || parameter.given !== undefined) return;
  const repeats = Object.keys(call.with ?? {}).filter((each) => call.with?.[each] === '$key' && isOwn);
  const values = Object.fromEntries([label, ...repeats].map((each) => [each, parameter.list ? [key] : key]));
  const what = `${label}: no such ${owner.name}`;
  const test = { law: 'unknown-key', subject: parameter.name, name: `refuses ${what}`, isolation: true };
  const on = needsRecord(model, call, label) ? subjectFor(script, call) : undefined;
  const how: How = { on, values, fill: true };
  if (role === 'delete' && isOwn) return void ofDelete(script, call, how, test);
  const isKeyLike = looksLikeKey(parameter, owner);
  // A batch may skip what it does not know, and a list of nothing is an answer.
  const isSingle = !parameter.list && !batchOf(parameter);
  const isNeeded = isOwn
    ? isWrite || call.shows !== undefined
    : isWrite && isKeyLike && !isPlace(parameter) && !soundsUndoing(model.op(call));
  const isFirm = (role === 'create' && isKeyLike) || (isSingle && isNeeded);
  const isOwed =
    role !== 'list' && (role !== 'read' || isFirm) && (role !== undefined || model.op(call).sounds !== 'reads');
  const guess = !isFirm && `Should ${nameOf(call)} refuse a ${parameter.name} that names no ${owner.name}`;
  const owed = isOwed ? promised(call, 'refuses_unknown', FLAGGED, guess) : copesWith(what);
  const before = isWrite && !isOwn && on ? snapshot(script, on, { needs: script.prepare(call.after, on) }) : undefined;
  const write = script.send(call, how, { ...test, needs: before && [before.taken], ...owed });
  before?.keptBy(write);
}

/** Whether a call takes anything from a record besides the key that is being replaced. */
const needsRecord = (model: Model, call: Call, label: string) =>
  call.key !== undefined &&
  (label !== call.key || model.parentsOf(call).length > 0 || Boolean(call.takes ?? call.effect?.old));

/** Deleting what is not there may succeed. It may not answer just as it does when it has deleted something. */
function ofDelete(script: Script, call: Call, how: How, test: Partial<Sketch>): void {
  const resource = script.model.resourceOf(call);
  const parameter = script.model.parameter(call, call.key) as Parameter;
  const count = String.raw`Output does not match /(?<![\w.-])1(?![\w.-])/`;
  const says =
    parameter.list || batchOf(parameter)
      ? count
      : String.raw`Output matches /\b(false|0|no|not|nothing|none|already|nicht|kein\w*)\b|n't|^\W*(ok)?\W*$/i`;
  const owed = call.promises?.refuses_unknown === false ? LENIENT : promised(call, 'honest', [`${REFUSED} or ${says}`]);
  const other = how.on ?? (script.model.isCheap(resource) ? script.record(resource) : undefined);
  const write = script.send(call, how, { ...test, needs: other && [other.made], law: 'honest', subject: '', ...owed });
  if (other) readBackOnce(script, other, write, { law: 'bystander' });
}

/** A batch that is refused for a later key has done nothing with an earlier one. */
function ofBatch(script: Script, resource: Resource, call: Call, parameter: Parameter): void {
  const key = unknownKey(script, resource, parameter, true);
  if (key === undefined) return;
  const on = script.make(resource, { fill: 'plain' });
  const before = snapshot(script, on, { needs: script.prepare(call.after, on) });
  const test = copesWith('a later key that names nothing');
  const values = parameter.list ? { [parameter.label]: [script.keyOf(on, parameter), key] } : {};
  const write = script.send(call, { on, values, fill: true }, test);
  const list = parameter.list ? undefined : batchOf(parameter);
  if (list) {
    const items = list.reduce(step, write.parameters as Json | undefined) as JsonObject[];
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
  const needs = [known.keyed, ...before.map(({ taken }) => taken)];
  const write = script.send(call, { ...how, values }, copesWith('a later key that names nothing', { needs }));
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
  const test = copesWith(`${label}: no such one`, { law: 'unknown-key', subject: parameter.name, needs: [known] });
  const criteria = [`${REFUSED} or response differs from \${${variable}} or response is empty`];
  const guess = op.guess !== 'read' && `Should ${op.name} answer an unknown ${parameter.name} in another way`;
  const values = { [label]: parameter.list ? [key] : key };
  script.send(call, { values }, { ...test, ...promised(call, 'refuses_unknown', criteria, guess) });
}
