import type { Json } from '../../../../core/json.js';
import { leavesOf } from '../../../../core/json.js';
import type { Reply } from '../../../../mcp/reply.js';
import type { Fixture } from '../../scripts/sketch.js';
import type { Study } from '../study.js';
import { locate, recognises } from './sightings.js';

export interface Glance {
  reply: Reply;
  record: Json;
}

/** A record as its closest view shows it: `undefined` if it shows none. */
export async function glance(
  study: Study,
  fixture: Fixture,
  view = study.model.closeUpOf(fixture.resource) ?? study.model.viewsOf(fixture.resource)[0],
): Promise<Glance | undefined> {
  const asked = view && study.script.send(view, { on: fixture });
  const reply = asked && (await study.prober.reply(asked));
  if (!view || !asked || !reply) return undefined;
  const record = view.at ? locate(study, view, reply, fixture) : reply.text;
  // A text that a call has just changed is no longer the one that the record was known by.
  const isThere = view.key
    ? !isBlank(reply.response)
    : view.at !== undefined || recognises(study, reply, fixture, asked);
  return isThere && record !== undefined && record !== null ? { reply, record } : undefined;
}

/** Makes a record, if that has yet to be done, and glances at it. */
export const firstGlance = async (study: Study, fixture: Fixture) =>
  (await study.prober.reply(fixture.keyed)) && glance(study, fixture);

const isBlank = (value: Json) => leavesOf(value).every((leaf) => !leaf || leaf === true || typeof leaf === 'object');
