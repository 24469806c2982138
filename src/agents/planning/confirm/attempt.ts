import { isPlace, mayBeKey } from '../../../contract/draft/leads.js';
import { namesOption, type Repair, repairsFor, speaksOf } from '../../../contract/draft/repairs.js';
import { mentions, sentencesOf } from '../../../contract/draft/sentences.js';
import { placeholdersIn, setsWithout } from '../../../contract/notation.js';
import { type Operation, type Parameter, requiredOf } from '../../../contract/operations.js';
import { type Call, nameOf } from '../../../contract/types.js';
import { compact, field } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { oneLine, shellWord } from '../../../core/text.js';
import { saysNotFound } from '../../../mcp/reply.js';
import { UNPROVED_KEY } from '../../../run/guard/writes.js';
import { isChoice } from '../../../schema/shape.js';
import { chosenBy } from '../model.js';
import { isLicensed, isSwitch, maySwitch, valueFlag } from '../permissions.js';
import type { Trial } from '../prober.js';
import type { How } from '../scripts/how.js';
import type { Fixture, Sketch } from '../scripts/sketch.js';
import { canTake } from './creates/keys.js';
import { offersFor, whySpared } from './spared.js';
import type { Study } from './study.js';

const MOST_TRIES = 10;

/**
 * Looks for arguments that the server accepts. After a refusal it drops optional fields, and then tries what the
 * refusal suggests. The call keeps what worked.
 */
export async function attempt(study: Study, call: Call, write: () => Sketch, first: Repair[] = []): Promise<Trial> {
  const { prober } = study;
  const op = study.model.op(call);
  const start = { ...call };
  const tried = new Set<string>();
  const run = async () => {
    const sketch = write();
    return { sketch, trial: await prober.run(sketch) };
  };
  const apply = (base: Repair, repair: Repair) => {
    const merged = <T extends object>(a: T | undefined, b: T | undefined) => (a || b) && { ...a, ...b };
    const own = Object.entries(base.with ?? {}).filter(([label]) => !repair.takes?.[label]);
    const after = (base.after || repair.after) && [...new Set([...(base.after ?? []), ...(repair.after ?? [])])];
    Object.assign(call, {
      with: merged(own.length > 0 ? Object.fromEntries(own) : undefined, repair.with),
      takes: merged(base.takes, repair.takes),
      after,
    });
  };
  let base: Repair = { ...call };
  const queue = [...first];
  if (queue[0]) apply(base, queue.shift() as Repair);
  let { sketch, trial } = await run();
  let said = trial;
  const choices = op.parameters.filter(({ kind, required }) => kind === 'choice' && required);
  const disputed = new Set<string>();
  // A key that we would choose, and that nothing can show to be free, may be that of a parent.
  const mayMend = () => trial.kind === 'refused' || (trial.kind === 'unknown' && trial.message.includes(UNPROVED_KEY));
  for (let tries = 1; trial.kind !== 'works' && mayMend() && tries < MOST_TRIES; tries++) {
    const { message } = trial;
    for (const { label } of choices) if (namesOption(message, sketch.values?.get(label) ?? null)) disputed.add(label);
    const optional = [...study.model.settersOf(call).values()].filter(
      ({ required, label }) => !required && label !== call.marker && sketch.values?.has(label),
    );
    const named = optional.filter((parameter) => speaksOf(message, parameter));
    if (optional.length > 0) call.sets = setsWithout(call, named.length > 0 ? named : optional);
    else {
      // A repair that changes the complaint has mended something, so the next builds on it.
      if (said.kind === 'refused' && gist(said.message) !== gist(message)) [base, said] = [{ ...call }, trial];
      const repair = [...queue, ...repairsOf(study, call, message, sketch)].find(
        (each) => !tried.has(stringifyJson(each)),
      );
      if (!repair) break;
      tried.add(stringifyJson(repair));
      for (const name of repair.after ?? []) await confirmSetUp(study, name);
      apply(base, repair);
    }
    ({ sketch, trial } = await run());
  }
  // An option that a refusal spoke of has rules of its own, so the call keeps to the one that worked.
  for (const label of trial.kind === 'works' ? disputed : [])
    call.with = { [label]: sketch.values?.get(label) ?? null, ...call.with };
  if (trial.kind === 'works' || trial.kind === 'broken') return trial;
  if (trial.kind === 'refused' && trial.internal && op.tool.http) return { kind: 'broken', message: trial.message };
  Object.assign(call, { with: start.with, takes: start.takes, after: start.after, sets: start.sets });
  return said.kind === 'refused' ? said : trial;
}

/** A call on a record. Only one that words support is worth mending after a refusal. */
export function tryOn(study: Study, call: Call, how: How, isSupported: boolean): Promise<Trial> {
  const write = () => study.script.send(call, how);
  return isSupported ? attempt(study, call, write) : study.prober.run(write());
}

/** A refusal without the values that it repeats. */
const gist = (message: string) => message.replace(/"[^"]*"|'[^']*'|\S*\d\S*|:.*/g, '');

function repairsOf(study: Study, call: Call, message: string, sketch: Sketch): Repair[] {
  const { model } = study;
  const op = model.op(call);
  const namesRecord = ({ label }: Parameter) =>
    label === call.key ||
    label === call.query ||
    placeholdersIn(field(call.with, label)).some((name) => name === 'key' || model.resources.has(name));
  const open = op.parameters.filter(
    (parameter) =>
      parameter.given === undefined &&
      !namesRecord(parameter) &&
      !(parameter.place === 'path' && op.sounds === 'writes') &&
      (parameter.needed || !isChoice(parameter.shape) || maySwitch(op, parameter, model.permissions)),
  );
  const sent = new Set(op.parameters.filter(({ label }) => sketch.values?.has(label)));
  const setUps = study.open.filter(
    (other) => isLicensed(other, model.permissions) && other.guess !== 'wipe' && requiredOf(other).length === 0,
  );
  const flags = open.filter(({ kind, required }) => kind === 'flag' && required);
  const known =
    isLicensed(op, model.permissions) && (model.permissions.disposable || op.sounds === 'reads')
      ? workedElsewhere(study, open, op)
      : [];
  const repairs = repairsFor(op, message, open, sent, setUps, offersFor(study, call).usable);
  const guesses =
    model.placeOf(call)?.role === 'create' && !op.tool.http ? parentGuesses(study, call, open, message) : [];
  const isAboutOne =
    saysNotFound(message) &&
    [...model.resources.keys()].some((name) => name !== op.title && mentions(sentencesOf(message)[0] ?? '', name));
  // Neither a new record's key nor that of one to delete or move is taken from what was there before.
  const keepsMarker = ({ takes }: Repair) =>
    !takes || !(takes[chosenBy(call) ?? ''] || (!call.key && /delete|move/.test(op.guess ?? '')));
  return [
    ...flags.map(({ label }) => ({ with: { [label]: true } })),
    ...known,
    ...(op.guess && !isAboutOne ? [...repairs, ...guesses] : [...guesses, ...repairs]),
  ].filter(keepsMarker);
}

/** A value that is refused may have to be the key of something, though no word says so. The refusal may say of what. */
function parentGuesses({ model }: Study, call: Call, open: readonly Parameter[], message: string): Repair[] {
  const others = [...model.resources.values()]
    .filter((resource) => resource.create[0]?.id && resource !== model.placeOf(call)?.resource)
    .toSorted((a, b) => Number(mentions(message, b.name)) - Number(mentions(message, a.name)))
    .slice(0, 3);
  return others.flatMap((resource) => {
    const fitting = open.filter(
      (each) => each.required && mayBeKey(each) && !isPlace(each) && canTake(each, model.examples.get(resource) ?? ''),
    );
    const keys = fitting.filter(({ sense }) => sense === 'key');
    const groups = [
      ...(keys.length > 1
        ? [keys]
        : fitting.length > 1 && mentions(message, resource.name)
          ? [fitting.slice(0, 2)]
          : []),
      ...[...new Set([...keys, ...fitting])].slice(0, 2).map((each) => [each]),
    ];
    return groups.map((some) => ({ with: Object.fromEntries(some.map(({ label }) => [label, `$${resource.name}`])) }));
  });
}

/** What a required parameter of the same name has taken in a reader that works, such as a repository's path. */
function workedElsewhere({ model }: Study, open: readonly Parameter[], op: Operation): Repair[] {
  const readers = model.calls.filter((call) => model.op(call) !== op && model.works(call));
  return open.flatMap(({ label, required }) =>
    readers.flatMap(({ with: values, takes }): Repair[] => {
      const value = required ? field(values, label) : undefined;
      if (value !== undefined && placeholdersIn(value).length === 0) return [{ with: { [label]: value } }];
      return required && value === undefined && takes?.[label] ? [{ takes: { [label]: takes[label] } }] : [];
    }),
  );
}

/** A tool that another's refusal names is called as it is. */
async function confirmSetUp({ model, script, prober }: Study, name: string): Promise<void> {
  const op = model.operations.get(name);
  if (!op || model.named(name)) return;
  const call = compact({ tool: op.tool.name, action: op.action });
  model.calls.push(call);
  if (await prober.reply(script.prepare([name])[0] as Sketch)) model.standings.set(name, { kind: 'works' });
}

/** Notes why an operation has no working call, unless it has one elsewhere. */
export function noteFailure(study: Study, call: Call, trial: Trial): void {
  const { model } = study;
  const op = model.op(call);
  if (study.isSettled(op) || trial.kind === 'works') return;
  if (trial.kind === 'broken') return void model.standings.set(op.name, { kind: 'broken' });
  if (trial.kind === 'unknown' && trial.withheld)
    return void model.standings.set(op.name, { kind: 'withheld', reason: trial.message.replace(/^[^:]*: |\.$/g, '') });
  const open = op.parameters.filter(
    ({ label, given }) => label !== call.key && given === undefined && field(call.with, label) === undefined,
  );
  const named = trial.kind === 'refused' ? open.find((parameter) => speaksOf(trial.message, parameter)) : undefined;
  const required = requiredOf({ parameters: open });
  const spared = trial.kind === 'refused' && whySpared(study, call, named ? [named] : required.filter(mayBeKey));
  if (spared) return void model.standings.set(op.name, { kind: 'blocked', ...spared });
  const [only, other] = required;
  const suspect = named ?? (other || trial.kind !== 'refused' ? undefined : only);
  const first = [...model.operations.values()].find(
    (other) =>
      other.tool !== op.tool &&
      other.name.length > 3 &&
      trial.message.includes(other.name) &&
      !isLicensed(other, model.permissions) &&
      !model.named(other.name),
  );
  const fix = first
    ? `--include ${shellWord(first.tool.name)}`
    : suspect && isSwitch(op, suspect, model.permissions)
      ? `add ${op.tool.name}.${suspect.name} to the contract's switches`
      : suspect && valueFlag(op, suspect);
  const reason =
    trial.kind === 'refused'
      ? `no call worked; the server said: ${oneLine(trial.message, 200)}`
      : oneLine(trial.message, 240);
  model.standings.set(op.name, compact({ kind: 'blocked', reason, fix }));
}

/** A first try at a call about a record. It takes what its create took under the same name, such as the vault that a note is in. */
export function callOn(study: Study, { create }: Fixture, op: Operation, key?: Parameter): Call {
  const { model } = study;
  const call = study.keys.callFor(op, key);
  for (const parameter of requiredOf(op).filter((each) => each !== key && field(call.with, each.label) === undefined)) {
    const source = model.op(create).parameters.find(({ name }) => name === parameter.name)?.label ?? '';
    const value = field(create.with, source);
    if (placeholdersIn(value).includes('new') || parameter.given !== undefined) continue;
    if (value !== undefined) call.with = { ...call.with, [parameter.label]: value };
    else if (create.takes?.[source]) call.takes = { ...call.takes, [parameter.label]: create.takes[source] };
  }
  if (create.after && !call.after)
    call.after = create.after.filter((name) => model.calls.some((each) => nameOf(each) === name));
  return call;
}
