import { lastName } from '../../../contract/notation.js';
import type { Json } from '../../../core/json.js';
import { folded } from '../../../core/text.js';
import type { Fixture } from '../scripts/sketch.js';
import { isStateLike } from './effects.js';
import { glance } from './glance.js';
import { factsOf } from './sightings.js';
import type { Study } from './study.js';
/** Learns from a new record where it names its parents, and which of its lists repeat what the server works out. */
export async function noteMirrors(study: Study, fixture: Fixture, record: Json): Promise<void> {
  const { model, prober } = study;
  const { resource } = fixture;
  const closest = model.closeUpOf(resource);
  if (!closest?.at) return;
  const facts = [...factsOf(record)].filter(([where]) => /^[\w.]+$/.test(where));
  const references = [...fixture.parents].flatMap(([label, { variable }]) => {
    const key = prober?.filled(`\${${variable}}`);
    return facts.flatMap(([where, value]) =>
      value === key && folded(where) === folded(label) ? [[label, where] as const] : [],
    );
  });
  model.references.set(resource, new Map(references));
  for (const list of model.viewsOf(resource).filter((view) => view !== closest && view.at && !view.query)) {
    const shown = factsOf((await glance(study, fixture, list))?.record ?? null);
    const same = facts.filter(
      ([where, value]) => shown.get(where) === value && (typeof value === 'number' || isStateLike(value)),
    );
    model.mirrors.set(
      list,
      same.map(([where]) => where).filter((where) => !resource.volatile?.includes(lastName(where))),
    );
  }
}
