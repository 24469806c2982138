import type { Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { seededRandom } from '../../../core/random.js';
import { fits, sample } from '../../../schema/sample.js';
import { referenceTo } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import { keyOf } from '../knowledge.js';
import { about, isIdLike, isNumeric, slotLabel } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import type { Script } from '../script.js';
import { a, EITHER, type TestFields } from '../script.js';
import { concrete, isMarked, tokenOf } from '../values.js';
import { shows } from '../views.js';
import { concerns } from './concerns.js';
import { gone } from './deletes.js';
import type { Desk } from './desk.js';
import { DOUBTFUL, REFUSED } from './negatives.js';

const NEEDS_FOLDER =
  /\b(folder|directory|parent)\b[^.]{0,20}\bmust (already )?exist|\b(inside|in|under) an existing\b/i;
const SAYS_NOTHING_HAPPENED = /"(found|exists|updated|changed|modified|matched|affected)\w*": ?(false|0)\b/i;
const FAR = 987_654_321;
const TOLERATES =
  /\b(silent(ly)?|ignor\w+|no-?op|idempotent|skip\w*|upsert\w*|null|undefined|if (it |one |they )?(exists?|is present)|whether|(missing|absent|unknown|new) \w+ (starts|begins|is created|counts as)|(returns?|gives?) (an )?empty|found: ?false|creat\w+ (it |one |them )?(if|when)|auto-?creat\w+|created (automatically|if|when|as needed))\b/i;
const INSISTS =
  /\b(fails?|\w*errors?|refus\w+|reject\w*|throws?|raises?)\b[^.]{0,60}\b(not exist|n't exist|unknown|missing|not[ _]found|no such|is none|there is no)|\b(not exist|n't exist|unknown|missing|not found|no such)\b[^.]{0,60}\b(fails?|an error|refused|rejected)\b/i;

/** An id that names nothing is refused, and so is a parent that does not exist. */
export async function unknownIds(desk: Desk, op: Operation): Promise<void> {
  const { set } = desk.knowledge.recipeFor(op);
  const extras = desk.knowledge.extras.get(op) ?? [];
  for (const slot of op.slots.filter(
    (candidate) => candidate.ref && (set.has(candidate) || extras.includes(candidate)),
  )) {
    // A folder that is not there may be made on the way, or resolve to the one above it.
    if (slot.ref?.place && !isLooking(op) && (slot !== op.target || slot.ref.place === 'directory')) continue;
    const unknown = unknownValue(desk, op, slot);
    if (!unknown) continue;
    const isWrite = !isLooking(op) && !isMarked(unknown.value) && !desk.knowledge.permissions.disposable;
    // The guard sends a write only to a key that reads as absent.
    if (isWrite && !(await desk.readsAsAbsent(op, slot, unknown.value))) continue;
    const bystander = bystanderOf(op, slot, desk.script);
    const expected = await expectation(desk, op, slot, unknown.value);
    const name = `${expected.pass_criteria === REFUSED ? 'refuses' : 'copes with'} ${slotLabel(slot)}: no such ${slot.ref?.name}`;
    const values = [[slot, slot.list ? [unknown.value] : unknown.value] as const];
    const { draft } = desk.test(
      op,
      { values, beside: bystander },
      {
        name,
        mode: 'negative',
        concern: `${op.label} checks that things exist`,
        needs: [...unknown.needs, ...(bystander ? [bystander.madeBy] : [])],
        ...expected,
      },
    );
    const [view] = desk.views(op.resource);
    if (!bystander || !view) continue;
    const fields = {
      name: `${op.label} of an unknown ${op.resource?.name} deletes no other`,
      mode: 'edge_case' as const,
      needs: [draft],
      concern: concerns.sparing(bystander.resource),
    };
    desk.tidy([bystander], desk.look(view, bystander, shows(view, bystander), fields));
  }
}

/** A careless delete takes the last thing instead, which is then ours. */
function bystanderOf({ role, target, resource }: Operation, slot: Slot, script: Script): Thing | undefined {
  return role === 'delete' && slot === target && resource && script.knowledge.makerOf(resource)
    ? script.fresh(resource)
    : undefined;
}

/** A key that the caller chose belongs to its parent, and names nothing under another. */
export function otherParent(desk: Desk, op: Operation): void {
  const { resource } = op;
  const maker = desk.knowledge.makerOf(resource);
  const view = desk.views(resource).find((each) => each.op === op && each.single);
  const parent = op.slots.find(
    (slot) => slot.required && slot.ref && slot !== op.target && !slot.ref.place && desk.knowledge.makerOf(slot.ref),
  );
  if (!resource || !maker || !keyOf(maker) || !view || !parent?.ref) return;
  const thing = desk.script.thingFor(resource, 'seed', 0);
  const stranger = desk.script.fresh(parent.ref, { full: false });
  const values = [[parent, referenceTo(stranger, parent, desk.knowledge)] as const];
  const fields = {
    name: `does not find ${a(resource.name)} in another ${parent.ref.name}`,
    mode: 'edge_case' as const,
    needs: [stranger.madeBy],
  };
  desk.test(op, { on: thing, values }, { ...fields, pass_criteria: [gone(view, thing)] });
}

/** A tool that says that it needs its folder to exist refuses a path in one that does not. */
export function missingFolder(desk: Desk, op: Operation): void {
  const key = keyOf(op);
  if (op.role !== 'create' || !key?.names?.place || !NEEDS_FOLDER.test(`${op.description} ${about(key)}`)) return;
  const alter = [key, (path: Json) => asText(path).replace(/[^/]*$/, 'missing-$&/$&')] as const;
  desk.test(
    op,
    { alter },
    { name: 'refuses a folder that does not exist, as it says', mode: 'negative', pass_criteria: REFUSED },
  );
}

async function expectation(desk: Desk, op: Operation, slot: Slot, value: Json): Promise<TestFields> {
  const said = `${op.description} ${about(slot)}`;
  if (INSISTS.test(said) && !slot.list) return { pass_criteria: REFUSED };
  const undoes = op.role === 'delete' || /^(remove|delete|clear|prune|un\w+|detach|revoke)$/.test(op.verb);
  const lenient =
    undoes ||
    op.role === 'list' ||
    op.role === 'compute' ||
    op.upsert ||
    (isLooking(op) && slot.list) ||
    TOLERATES.test(said) ||
    /"(found|exists)"/.test(asText(op.tool.outputSchema ?? null));
  if (lenient || /\b(exists?|has|check)\b/.test(op.label.replace(/[^a-z]+/gi, ' '))) {
    // Staying silent is allowed, but a failure that is reported must be flagged.
    const trial =
      desk.lab && op.role !== 'list' && !asText(value).includes('${ROOT')
        ? await desk.probe(op, (lab) => ({
            values: [[slot, slot.list ? [value] : value]],
            beside: bystanderOf(op, slot, lab),
          }))
        : undefined;
    return {
      pass_criteria: trial?.kind === 'refused' && /^\W*error\b/i.test(trial.message) && !slot.list ? REFUSED : [EITHER],
    };
  }
  // "Nothing was changed" and "found: false" are honest answers, though a refusal would be plainer.
  const reply =
    slot === op.target && !slot.ref?.place
      ? await desk.reply(op, { values: [[slot, slot.list ? [value] : value]] })
      : undefined;
  if (reply && SAYS_NOTHING_HAPPENED.test(reply.text)) return DOUBTFUL;
  // A bare `category` may be free text, even when categories have tools of their own.
  const firm =
    slot === op.target ||
    isIdLike(slot) ||
    /\b(name|id|key) of|\bexisting\b|must exist/i.test(about(slot)) ||
    (slot.required && slot.words.length > 1);
  return firm ? { pass_criteria: REFUSED } : DOUBTFUL;
}

/** A valid id of the server's own form that names nothing. For a write it has to be beyond doubt. */
function unknownValue(desk: Desk, op: Operation, slot: Slot): { value: Json; needs: Draft[] } | undefined {
  const { script, knowledge } = desk;
  const token = `uat-${tokenOf(script.nextSerial())}-missing`;
  if (slot.ref?.place) {
    const { path, draft } = script.folderFor(undefined);
    const name =
      slot.ref.place === 'file' && (fits(slot.item, concrete(`${token}.txt`)) || !fits(slot.item, concrete(token)))
        ? `${token}.txt`
        : token;
    return { value: path ? `${path.replace(/\/$/, '')}/${name}` : name, needs: draft ? [draft] : [] };
  }
  const maker = knowledge.makerOf(slot.ref);
  const example = asText((maker && knowledge.ids.get(maker)?.example) ?? '');
  const random = seededRandom(`${knowledge.seed} unknown ${slot.name}`);
  const candidates: Json[] = isNumeric(slot)
    ? [FAR]
    : [
        ...(/^[\da-f]{8}-[\da-f]{4}-/i.test(example) || slot.item.format === 'uuid'
          ? ['9f8e7d6c-5b4a-4392-8f1e-0d9c8b7a6f5e']
          : []),
        ...(/^[\da-f]{16,}$/i.test(example) ? ['f'.repeat(example.length)] : []),
        ...(/^\D*\d{1,9}$/.test(example) ? [example.replace(/\d+$/, String(FAR)), example.replace(/\d/g, '9')] : []),
        token,
        token.replaceAll('-', ''),
        String(FAR),
        sample(slot.item, { random, name: slot.name }),
      ];
  const value = candidates.find((candidate) => fits(slot.item, concrete(candidate)));
  const beyondDoubt = value !== undefined && (isMarked(value) || /9{4}|\w{8}/.test(asText(value)));
  return value !== undefined && (beyondDoubt || (isLooking(op) && asText(value).length > 5))
    ? { value, needs: [] }
    : undefined;
}
