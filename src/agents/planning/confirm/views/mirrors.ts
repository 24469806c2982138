import { lastName } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import type { Call } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { folded } from '../../../../core/text.js';
import { looksLikeKey } from '../../model.js';
import type { Fixture } from '../../scripts/sketch.js';
import { isUnrepeatable } from '../creates/keys.js';
import { factsOf, isStateLike } from '../facts.js';
import type { Study } from '../study.js';
import { glance } from './glance.js';
/** Learns from a new record where it names its parents, and which of its lists repeat what the server works out. */
export async function noteMirrors(study: Study, fixture: Fixture, record: Json): Promise<void> {
  const { model, prober } = study;
  const { resource } = fixture;
  const closest = model.closeUpOf(resource);
  if (!closest?.at) return;
  const facts = [...factsOf(record)].filter(([where]) => /^[\w.]+$/.test(where));
  const references = [...fixture.parents].flatMap(([label, parent]) =>
    facts.flatMap(([where, value]) =>
      value === prober.keyOf(parent) && folded(where) === folded(label) ? [[label, where] as const] : [],
    ),
  );
  model.references.set(resource, new Map(references));
  const asked = resource.update
    .flatMap((call) => model.op(call).parameters)
    .filter(({ sense }) => sense === 'revision');
  const [revision] = facts.find(([where]) => asked.some(({ name }) => folded(name).endsWith(folded(where)))) ?? [];
  if (revision) model.revisions.set(resource, revision);
  for (const list of model.viewsOf(resource).filter((view) => view !== closest && view.at && !view.query)) {
    const shown = factsOf((await glance(study, fixture, list))?.record);
    const isSame = (where: string, value: Json) =>
      shown.get(where) === value && (typeof value === 'number' || isStateLike(value));
    const same = facts.filter(
      ([where, value]) => isSame(where, value) && !resource.volatile?.includes(lastName(where)),
    );
    model.mirrors.set(
      list,
      same.map(([where]) => where),
    );
  }
}

/** Learns from an action that has been done where its record and those that it names now name each other. */
export async function noteLinks(study: Study, call: Call, fixture: Fixture): Promise<void> {
  const { model, prober } = study;
  const others = model
    .parentsOf(call)
    .flatMap(([, owner]) => (owner !== fixture.resource && fixture.linked.get(owner)) || []);
  if (model.links.has(call)) return;
  model.links.set(call, []);
  if (await namesPeer(study, call, fixture)) model.peerLinks.add(call);
  const sides = (other: Fixture) => [
    { holder: fixture, named: other },
    { holder: other, named: fixture },
  ];
  for (const { holder, named } of others.flatMap(sides)) {
    const key = prober.keyOf(named);
    const isKey = (where: string) => isUnrepeatable(key) || folded(where).includes(folded(named.resource.name));
    const record = model.closeUpOf(holder.resource)?.at && (await glance(study, holder))?.record;
    const [where] =
      [...factsOf(record)].find(([own, value]) => value === key && /^[\w.]+$/.test(own) && isKey(own)) ?? [];
    if (where) model.links.get(call)?.push({ holder: holder.resource, where, of: named.resource });
  }
}

/** Whether a record now shows the key of the other one of its kind that an action was given. */
async function namesPeer(study: Study, call: Call, fixture: Fixture): Promise<boolean> {
  const { model, prober } = study;
  const peer = fixture.linked.get(fixture.resource);
  const key = peer && prober.keyOf(peer);
  if (!key || !isUnrepeatable(key) || call.effect || !model.closeUpOf(fixture.resource)?.key) return false;
  const takesPeer = model
    .parentsOf(call)
    .some(
      ([label, owner]) => owner === fixture.resource && looksLikeKey(model.parameter(call, label) as Parameter, owner),
    );
  return takesPeer && (await glance(study, fixture))?.reply.text.includes(`${key}`) === true;
}
