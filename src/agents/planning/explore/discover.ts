import type { Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { oneLine } from '../../../core/text.js';
import { saysNotFound } from '../../../mcp/reply.js';
import { isAmong } from '../../../run/guard/permissions.js';
import type { Call, Draft, Thing } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import { type Feed, keyOf, type Recipe, type Root, type Standing } from '../knowledge.js';
import { isFreeReader, valueFlag } from '../model/permissions.js';
import { isNumeric, slotLabel } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { isState, singularWords } from '../model/vocabulary.js';
import { feedsFor, type Replies, rootFeeds } from './feeds.js';
import type { Lab, Trial } from './lab.js';
import { outline } from './outline.js';
import { mentions, repairs, withLeastAmounts } from './repair.js';

/** A call that was tried, and how it went. */
export interface Attempt {
  trial: Trial;
  call: Call;
  draft: Draft;
  thing?: Thing;
}

const MOST_ATTEMPTS = 14;
/** A call that works only thanks to what earlier calls did to a shared parent would not work in the plan. */
const APART = { apart: true };
/** What an uncaught exception looks like. No input excuses one. */
const EXCEPTION =
  /\b(TypeError|ReferenceError|NullPointerException|AttributeError|Traceback|panic:)|Cannot read propert|is not a function|is not defined|is not iterable/;
const NOT_OUR_FAULT =
  /unauthori[sz]ed|forbidden|permission|credential|api[ _-]?key|token|rate limit|\b40[13]\b|not (logged|signed) in|not configured/i;

/** Looks for a call that works, repairing each refused one. It leaves the recipe that worked in the knowledge. */
export async function discover(
  op: Operation,
  lab: Lab,
  replies: Replies,
  priors: readonly Operation[],
): Promise<{ standing: Standing; attempt?: Attempt }> {
  const { knowledge } = lab;
  if (lab.exhausted)
    return {
      standing: { kind: 'untested', reason: 'the budget of calls was spent', fix: 'raise --max-calls', untried: true },
    };
  const start = knowledge.recipeFor(op);
  const unmet = [...start.set].filter(
    (slot) => slot.ref && slot.given === undefined && !knowledge.makerOf(slot.ref) && !start.feeds.has(slot),
  );
  const borrowed = unmet.map((slot) => ({
    slot,
    feeds: borrowable(op, slot, replies, knowledge),
  }));
  const lacking = borrowed.find(({ feeds }) => feeds.length === 0)?.slot;
  // Guessing an id is harmless when the call only looks.
  if (lacking && !mayLookAnywhere(op, knowledge)) return { standing: lacks(op, lacking) };
  const withFeed = (recipe: Recipe, slot: Slot, feed: Feed | undefined): Recipe =>
    feed ? { ...recipe, feeds: new Map([...recipe.feeds, [slot, feed]]) } : recipe;
  const first = borrowed.reduce((recipe, { slot, feeds }) => withFeed(recipe, slot, feeds[0]), start);
  const queue = [
    first,
    ...borrowed.flatMap(({ slot, feeds }) => feeds.slice(1).map((feed) => withFeed(first, slot, feed))),
  ];
  const heard = new Set<string>();
  let refusal: (Attempt & { recipe: Recipe }) | undefined;

  for (
    let attempts = 0, recipe = queue.shift();
    recipe && attempts < MOST_ATTEMPTS + priors.length;
    attempts++, recipe = queue.shift()
  ) {
    knowledge.recipes.set(op, recipe);
    const attempt = await (attempts === 0 && keyOf(op)?.names?.place
      ? findRoot(op, lab, replies)
      : tryCall(op, lab, APART));
    const { trial, call } = attempt;
    if (op.role === 'delete') lab.noteDeletion(call);
    if (trial.kind === 'works' || trial.kind === 'broken') return { standing: { kind: trial.kind }, attempt };
    refusal ??= { ...attempt, recipe };
    if (trial.kind === 'unknown') continue;
    const gist = trial.message.replace(/[\w./-]*\d[\w./-]*/g, '');
    if (heard.has(gist)) continue;
    // A new complaint means that the last change got somewhere, so its repairs go first.
    heard.add(gist);
    const modest = withLeastAmounts(recipe, call, trial.message);
    const current = modest ?? recipe;
    const named = (prior: Operation) =>
      trial.message.includes(prior.tool.name) || op.description.includes(prior.tool.name);
    const after = (prior: Operation): Recipe => ({ ...current, before: [...current.before, prior] });
    const open = priors.filter((prior) => !current.before.includes(prior));
    const fed = [...call.values.keys()]
      .filter(
        (slot) =>
          !slot.ref &&
          !slot.names &&
          !slot.item.enum &&
          slot.given === undefined &&
          slot.required &&
          !(isNumeric(slot) && !mentions(trial.message, slot)),
      )
      .flatMap((slot) =>
        feedsFor(slot, op, replies)
          .filter((feed) => isLooking(op) || feed.op.resource !== op.resource)
          .slice(0, 2)
          .map((feed) => withFeed(current, slot, feed)),
      );
    const mended = repairs(current, call, trial.message, knowledge);
    const next = [
      ...(modest ? [modest] : []),
      ...open.filter(named).map(after),
      ...mended.slice(0, 3),
      ...fed,
      ...open.filter((prior) => !named(prior)).map(after),
      ...mended.slice(3),
    ];
    if (heard.size === 1) queue.push(...next);
    else queue.unshift(...next.slice(0, 4));
    const mendedOne = (slot: Slot) =>
      refusal?.trial.kind === 'refused' && mentions(refusal.trial.message, slot) && !mentions(trial.message, slot);
    if ([...call.values.keys()].some((slot) => (current.pins.has(slot) || !start.set.has(slot)) && mendedOne(slot)))
      refusal = { ...attempt, recipe };
  }
  knowledge.recipes.set(op, refusal?.recipe ?? start);
  return {
    standing:
      lacking && refusal?.trial.kind === 'refused' && !EXCEPTION.test(refusal.trial.message)
        ? lacks(op, lacking, refusal.trial.message)
        : verdictOn(op, refusal),
    attempt: refusal,
  };
}

export async function tryCall(
  op: Operation,
  lab: Lab,
  options: Parameters<Lab['script']['test']>[1] = {},
): Promise<Attempt> {
  const thing = op.role === 'create' && op.resource ? lab.script.make(op, options) : undefined;
  const { draft, call } = thing ? { draft: thing.madeBy, call: thing.call } : lab.script.test(op, options);
  return { trial: await lab.run(draft), call, draft, thing };
}

const mayLookAnywhere = (op: Operation, { permissions }: Knowledge) =>
  isLooking(op) &&
  (permissions.disposable || isFreeReader(op, permissions) || isAmong(op.tool.name, permissions.include));

/**
 * Where the keys of others' things may come from. A write may only point at an entry of a catalogue, since a comment
 * changes the issue that it is on, and an order the stock of its product.
 */
function borrowable(op: Operation, slot: Slot, replies: Replies, knowledge: Knowledge): Feed[] {
  const feeds = feedsFor(slot, op, replies);
  if (mayLookAnywhere(op, knowledge)) return [...(slot.ref?.place === 'directory' ? rootFeeds(replies) : []), ...feeds];
  if (slot.ref?.place || (slot === op.target && !knowledge.permissions.disposable)) return [];
  const isUndone = op.role !== 'create' || knowledge.deleterOf(op.resource) !== undefined;
  const judged = feeds.map((feed) => ({
    ...feed,
    catalogue: isUndone && !slot.ref?.isWritten && isInert(feed, replies),
  }));
  return judged.filter(({ catalogue }) => catalogue || knowledge.permissions.disposable);
}

/** Whether the listed thing is all text: it has no amount, flag or list of records for a write to change. */
function isInert({ op, source }: Feed, replies: Replies): boolean {
  const path = source.replace(/ as \w+$/, '');
  const node = outline(replies.get(op)?.response ?? null).find((each) => formatPath('response', each.path) === path);
  const isText = (value: Json) =>
    typeof value === 'string' ||
    (Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string'));
  const others = Object.entries(typeof node?.path.at(-1) === 'string' ? (node.owner ?? {}) : {}).filter(
    ([key]) => key !== node?.key,
  );
  return node !== undefined && others.every(([key, value]) => isText(value) && !isState(singularWords(key)));
}

/** The first maker of files shows where files may go. */
async function findRoot(op: Operation, lab: Lab, replies: Replies): Promise<Attempt> {
  const { knowledge } = lab;
  if (knowledge.hasMadeFiles) return tryCall(op, lab, APART);
  const given = keyOf(op)?.given;
  const roots: Root[] =
    given === undefined
      ? [...rootFeeds(replies).map((feed) => ({ feed })), { under: '' }]
      : [{ under: asText(given) }, { exactly: given }];
  let first: Attempt | undefined;
  for (const root of roots) {
    knowledge.root = root;
    const attempt = await tryCall(op, lab);
    if (attempt.trial.kind !== 'refused') return attempt;
    if (!first && given === undefined) roots.push(...statedRoots(attempt.trial.message, op));
    first ??= attempt;
  }
  knowledge.root = roots[0] ?? { under: '' };
  return first as Attempt;
}

/** The folders that a refusal or a description says that paths must be in. */
function statedRoots(message: string, op: Operation): Root[] {
  const text = `${message}\n${keyOf(op)?.shape.description ?? ''}\n${op.description}`;
  const inside = [...text.matchAll(/\b(?:in|within|under|inside|with|allowed \w+:?)\s+["'`]?(\/[\w./-]*\w)/gi)].map(
    ([, folder]) => folder ?? '',
  );
  const virtual =
    /(start|begin)s? with (a )?(["'`]?\/["'`\s.]|slash)|leading (slash|\/)|absolute/i.test(`${text} `) ||
    keyOf(op)?.item.pattern?.startsWith('^/') ||
    keyOf(op)?.item.pattern?.startsWith('^\\/');
  return [...inside.filter((folder) => !folder.includes('uat-')), ...(virtual ? ['/'] : [])].map((under) => ({
    under,
  }));
}

function lacks(op: Operation, slot: Slot, refusal?: string): Standing {
  const said = refusal === undefined ? '' : `; a guess was refused: ${oneLine(refusal, 160)}`;
  const reason = `it needs an existing ${slot.ref?.name} for "${slotLabel(slot)}", and none could be made or found${said}`;
  return { kind: 'untested', reason, fix: valueFlag(op, slot) };
}

/** A refusal is our failure to find arguments, unless nothing that we chose can explain it. */
function verdictOn(op: Operation, attempt: Attempt | undefined): Standing {
  if (!attempt || attempt.trial.kind === 'works' || attempt.trial.kind === 'broken')
    return { kind: 'untested', reason: 'it was not tried' };
  const { trial, call } = attempt;
  if (trial.kind === 'unknown')
    return {
      kind: 'untested',
      reason: oneLine(trial.message, 300),
      ...(/budget/.test(trial.message) && { fix: 'raise --max-calls', untried: true }),
      ...(trial.withheld && { fix: '--disposable, on a server whose data may be lost', withheld: true }),
    };
  const guessed = [...call.values.keys()].filter((slot) => !call.things.has(slot));
  const ours = op.target && call.things.get(op.target);
  const lost =
    ours &&
    op.noun.every((word) => ours.resource.noun.includes(word)) &&
    op.role !== 'action' &&
    saysNotFound(trial.message) &&
    guessed.every((slot) => !slot.ref && !mentions(trial.message, slot));
  const inexcusable =
    EXCEPTION.test(trial.message) ||
    lost ||
    (trial.internal && guessed.length === 0 && op.role !== 'action' && /internal/i.test(trial.message));
  if (inexcusable && !NOT_OUR_FAULT.test(trial.message.replace(/Unexpected token/g, ''))) return { kind: 'broken' };
  const suspect =
    guessed.find((slot) => mentions(trial.message, slot)) ??
    guessed.find((slot) => !slot.item.enum) ??
    op.target ??
    op.slots[0];
  return {
    kind: 'untested',
    reason: `no call worked; the server said: ${oneLine(trial.message, 240)}`,
    fix: suspect && valueFlag(op, suspect),
  };
}
