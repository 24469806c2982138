import { isObject } from '../../../core/json.js';
import { asText, stringifyJson } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { mainList, outline } from '../explore/outline.js';
import { isLooking, type Operation } from '../model/types.js';
import { a, SUCCEEDS } from '../script.js';
import { lookingAt, shows } from '../views.js';
import { concerns } from './concerns.js';
import type { Desk } from './desk.js';

export const NO_NONSENSE = String.raw`Output does not match /\bNaN\b|Invalid Date|\[object Object\]/`;

/** One working call. A reader must show the thing that was seeded for it. */
export async function happyPath(desk: Desk, op: Operation): Promise<void> {
  const quick = { execution_mode: 'quick' } as const;
  if (op.role === 'create' && op.resource) {
    const thing = desk.make(op, {}, { name: `makes ${a(op.resource.name)}`, ...quick });
    const [view] = desk.views(op.resource);
    if (!view || !desk.wants('standard') || !thing.madeBy.store) return;
    const name = `${view.op.label} shows ${a(op.resource.name)} that has only its required fields`;
    desk.tidy([thing], desk.look(view, thing, shows(view, thing), { name, concern: concerns.showing(view.op) }));
    return;
  }
  const views = [...desk.knowledge.views].flatMap(([resource, all]) =>
    all.filter((view) => view.op === op && !view.crowded).map((view) => ({ resource, view })),
  );
  const seen = views.find(({ resource }) => resource === op.resource) ?? views[0];
  if (seen && desk.knowledge.makerOf(seen.resource)) {
    const thing = desk.script.thingFor(seen.resource, 'seed', 0);
    const fields = {
      name: `shows ${a(seen.resource.name)} that was just made`,
      pass_criteria: [SUCCEEDS, ...shows(seen.view, thing)],
    };
    desk.test(op, lookingAt(seen.view, thing), {
      ...fields,
      ...quick,
      needs: [thing.madeBy],
      concern: concerns.showing(op),
    });
    return;
  }
  const pass_criteria = [SUCCEEDS, ...(await sanity(desk, op))];
  // Other tests have changed the one thing that they all share, which may rightly stand in the way.
  const shared = !isLooking(op) && desk.knowledge.isStuck(op) && { guessed: true };
  desk.test(op, {}, { name: 'accepts a valid call', pass_criteria, ...quick, ...shared });
}

/** What holds for any sound reply: a computed answer is no `NaN`, and a record has the id that it was asked for by. */
async function sanity(desk: Desk, op: Operation): Promise<string[]> {
  if (!isLooking(op)) return [];
  if (!op.resource) {
    // A long reply is likely to be documents, which may speak of NaN.
    const reply = op.slots.length > 0 || op.role === 'compute' ? await desk.reply(op) : undefined;
    return reply && reply.text.length < 600 && !mainList(reply.response) ? [NO_NONSENSE] : [];
  }
  const feed = op.target && !op.target.list ? desk.knowledge.recipeFor(op).feeds.get(op.target) : undefined;
  const reply = feed && op.noun.every((word) => op.resource?.noun.includes(word)) ? await desk.reply(op) : undefined;
  const key = /(\w+)$/.exec(feed?.source ?? '')?.[1];
  const node = outline(reply?.response ?? null).find(
    ({ path, key: name, value }) =>
      name === key && path.length <= 2 && path.every((step) => typeof step === 'string') && !isObject(value),
  );
  return feed && node
    ? [`${formatPath('response', node.path)} equals ${stringifyJson(asText(desk.script.fed(feed, undefined).value))}`]
    : [];
}

/** MCP lets a call leave out `arguments`, and some clients do for a tool that takes none. */
export function noArguments(desk: Desk, op: Operation): void {
  if (!op.reads || op.slots.length > 0 || Object.keys(op.fixed).length > 0) return;
  const lenient = { pass_criteria: ['Call succeeds or returns error response'], warn_criteria: [SUCCEEDS] };
  desk.test(
    op,
    {},
    {
      name: 'accepts a call with no "arguments" key',
      mode: 'edge_case',
      omit_arguments: true,
      ...lenient,
      concern: 'calls with no arguments',
    },
  );
}
