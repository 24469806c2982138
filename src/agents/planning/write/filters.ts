import { deepEqual, type Json } from '../../../core/json.js';
import { preview } from '../../../core/json-text.js';
import type { Draft, Thing } from '../drafts.js';
import { mentions } from '../explore/repair.js';
import { about } from '../model/slots.js';
import type { Operation, Slot } from '../model/types.js';
import { a, SUCCEEDS } from '../script.js';
import { markIn } from '../values.js';
import { everythingOfOurs, hides, lookingAt, queryFor, querySlot, shows, type View } from '../views.js';
import type { Desk } from './desk.js';
import { existingData, hiddenByDefault, INEXACT } from './observed-filters.js';
import { isBound, specimensFor } from './specimens.js';

/** Each filter finds what matches and leaves out what does not. */
export async function filters(desk: Desk, op: Operation): Promise<void> {
  if (op.role !== 'list') return;
  const all = [...desk.knowledge.views].flatMap(([resource]) =>
    desk
      .views(resource)
      .filter((view) => view.op === op)
      .map((view) => ({ resource, view })),
  );
  const { resource, view } = all.find((entry) => entry.resource === op.resource) ?? all[0] ?? {};
  if (!resource || !view || !desk.knowledge.makerOf(resource)) return existingData(desk, op);
  for (const slot of op.slots) {
    if (
      (view.query?.form === 'label' && slot !== view.query.slot) ||
      (op.selector && !slot.ref && !isForListing(op, slot)) ||
      slot.ref?.place
    )
      continue;
    if (!(await desk.worksWith(op, slot))) continue;
    hiddenByDefault(desk, view, resource, slot);
    const specimens = await specimensFor(desk, view, resource, slot);
    let last: Draft | undefined;
    for (const { thing, value, needs } of specimens) {
      if (value === undefined) continue;
      const rivals = INEXACT.test(
        slot === querySlot(op)
          ? `${about(slot)} ${op.description.replace(/sort\w*|order\w*/gi, '')}`
          : isBound(slot)
            ? ''
            : about(slot),
      )
        ? []
        : specimens.filter((other) => !deepEqual(other.value, value));
      const asked =
        slot === querySlot(op) && value === thing.call.label?.text
          ? { ...view, query: { slot, form: 'label' as const } }
          : view;
      const pass_criteria = [
        SUCCEEDS,
        ...shows(asked, thing),
        ...rivals.flatMap((rival) => hides(view, rival.thing, false) ?? []),
      ];
      const options = lookingAt(view, thing);
      const name = `finds only what matches ${slot.name}${slot.item.enum || typeof value !== 'string' ? ` ${preview(value, 40)}` : ''}`;
      const values: [Slot, Json][] = [
        ...options.values,
        ...everythingOfOurs(view),
        [slot, slot.list ? [value] : value],
      ];
      last = desk.test(
        op,
        { ...options, values },
        {
          name,
          pass_criteria,
          needs: [...needs, ...rivals.flatMap((rival) => rival.needs)],
          concern: `${op.label} filters by ${slot.name}`,
        },
      ).draft;
      if (!slot.item.enum && typeof value === 'string') break;
    }
    if (slot === querySlot(op) && specimens[0])
      last = (await searchedFields(desk, view, slot, specimens[0].thing)) ?? last;
    desk.tidy(
      specimens.map(({ thing }) => thing),
      last,
    );
  }
}

/** Whether a search says that it looks for plain text in this field. */
export function looksIn({ op, query: asked }: View, query: Slot, slot: Slot): boolean {
  const promise = `${op.description.split(/\breturns\b/i)[0]} ${about(query)}`;
  const plain =
    (asked?.form ?? 'token') === 'token' &&
    !/prefix|pattern|glob/i.test(query.name) &&
    !INEXACT.test(promise.replace(/\b(sort|order)\w*/gi, ''));
  const sentences = promise
    .split(/\.\s|\n/)
    .filter((sentence) => /search|find|match|contain|query|part of|look/i.test(sentence));
  return (
    plain &&
    !slot.ref &&
    !op.noun.includes(slot.words.join(' ')) &&
    !op.slots.some((own) => own.name === slot.name) &&
    sentences.some((sentence) => mentions(sentence, slot))
  );
}

/** A search also finds a thing by each other text that it says it looks in. */
async function searchedFields(desk: Desk, view: View, query: Slot, thing: Thing): Promise<Draft | undefined> {
  const { op } = view;
  const label = queryFor(thing, 'token');
  const anyCase =
    /case[- ]insensitiv|(ignoring|regardless of|any|ignores) (letter )?case/i.test(
      `${op.description} ${about(query)}`,
    ) &&
    (view.query?.form ?? 'token') === 'token' &&
    /\}n\d+$/.test(label);
  if (anyCase) {
    const { on, values } = lookingAt(view, thing);
    const fields = {
      name: `finds ${a(thing.resource.name)} in another letter case, as it says`,
      needs: [thing.madeBy],
      concern: `${op.label} filters by ${query.name}`,
    };
    desk.test(
      op,
      { on, values: [...values, [query, label.replace('}n', '}N')]] },
      { ...fields, pass_criteria: [SUCCEEDS, ...shows(view, thing)] },
    );
    await storedInMixedCase(desk, view, query, thing);
  }
  const tests = [...thing.call.values].flatMap(([slot, value]) => {
    const mark = markIn([value].flat()[0]);
    if (!mark || !looksIn(view, query, slot)) return [];
    const { on, values } = lookingAt(view, thing);
    const fields = {
      name: `finds ${a(thing.resource.name)} by its ${slot.name}`,
      needs: [thing.madeBy],
      concern: `${op.label} filters by ${query.name}`,
    };
    return [
      desk.test(
        op,
        { on, values: [...values, [query, mark]] },
        { ...fields, pass_criteria: [SUCCEEDS, ...shows(view, thing)] },
      ).draft,
    ];
  });
  return tests.at(-1);
}

/** A search that folds the case of the query alone finds lower-case text, and misses the rest. */
async function storedInMixedCase(desk: Desk, view: View, query: Slot, { resource, call }: Thing): Promise<void> {
  const slot = call.label?.slot;
  if (!slot || slot.names || slot.list || slot.item.pattern) return;
  const alter = [slot, (usual: Json) => String(usual).replace('}n', '}N')] as const;
  if ((await desk.probe(call.op, { alter })).kind !== 'works') return;
  const thing = desk.script.fresh(resource, { alter });
  const token = /\$\{RUN_ID\}N\d+/.exec(thing.call.label?.text ?? '')?.[0];
  if (!token) return;
  const { on, values } = lookingAt(view, thing);
  const { draft } = desk.test(
    view.op,
    { on, values: [...values, [query, token.replace('}N', '}n')]] },
    {
      name: `finds ${a(resource.name)} with capitals by a query in lower case, as it says`,
      needs: [thing.madeBy],
      concern: `${view.op.label} filters by ${query.name}`,
      pass_criteria: [SUCCEEDS, ...shows(view, thing)],
    },
  );
  desk.tidy([thing], draft);
}

/** In a tool with several actions, a parameter filters only if a description ties it to the listing. */
function isForListing({ description }: Operation, slot: Slot): boolean {
  const listing = /\b(list|filter|search)/i;
  return (
    listing.test(about(slot)) ||
    description
      .split(/[.;\n]\s*/)
      .some((sentence) => listing.test(sentence) && !/\b(create|update)\b/i.test(sentence) && mentions(sentence, slot))
  );
}
