import { objectsIn, textAt } from '../../core/fields.js';
import { compact, type JsonObject } from '../../core/json.js';
import { withDeadline } from '../../core/time.js';
import { METHOD_NOT_FOUND } from '../error-codes.js';
import { describeFailure } from '../outcome.js';
import { LISTS } from '../requests.js';
import type { Notice, Outcome, RequestOptions, ToolServer } from '../types.js';

/** A resource as the server listed it. */
export interface ListedResource {
  uri: string;
  name?: string;
  mime_type?: string;
}

/** A family of resources, whose URIs fit an RFC 6570 template. */
export interface ListedTemplate {
  uri_template: string;
  name?: string;
  mime_type?: string;
}

/** A prompt as the server listed it. */
export interface ListedPrompt {
  name: string;
  arguments: { name: string; description?: string; required: boolean }[];
}

/** What a server offers besides tools. A list is absent when the server does not have it, or did not give it. */
export interface Listing {
  resources?: ListedResource[];
  resource_templates?: ListedTemplate[];
  prompts?: ListedPrompt[];
}

/** A list that the server declares and did not give. */
export interface ListFailure {
  method: string;
  outcome: Exclude<Outcome, { kind: 'result' }>;
}

const PAGE_MS = 10_000;
const ALL_PAGES_MS = 30_000;

/** Asks for the lists that the server declares, and for no other. It never throws. */
export async function readListing(
  server: ToolServer,
  { timeoutMs = PAGE_MS, signal }: RequestOptions = {},
): Promise<{ listing: Listing; failures: ListFailure[] }> {
  const failures: ListFailure[] = [];
  async function entries(capability: string, { method, key }: { method: string; key: string }) {
    if (!server.capabilities?.[capability] || !server.alive) return undefined;
    const outcome = await withDeadline({ signal, afterMs: Math.max(ALL_PAGES_MS, timeoutMs) }, (until) =>
      server.request(method, undefined, { timeoutMs, signal: until }),
    );
    if (outcome.kind === 'result') return objectsIn(outcome.result[key]);
    // Many servers declare a capability and serve only some of its methods.
    const unserved = outcome.kind === 'rpc-error' && outcome.code === METHOD_NOT_FOUND;
    if (!unserved && !signal?.aborted) failures.push({ method, outcome });
    return undefined;
  }
  const prompts = (await entries('prompts', LISTS.prompts))?.map(promptOf);
  const resources = await entries('resources', LISTS.resources);
  const templates = await entries('resources', LISTS.templates);
  const listing = compact({
    resources: resources?.map((entry) => ({ uri: String(entry.uri), ...labelsOf(entry) })),
    resource_templates: templates?.map((entry) => ({ uri_template: String(entry.uriTemplate), ...labelsOf(entry) })),
    prompts,
  });
  return { listing, failures };
}

export function listFailureNotice({ method, outcome }: ListFailure): Notice {
  const why = outcome.kind === 'interrupted' ? 'Its pages took too long.' : describeFailure(outcome);
  return { code: 'list_failed', message: `${method} gave no list, so its entries are not counted. ${why}` };
}

export const sizeOf = ({ resources = [], resource_templates = [], prompts = [] }: Listing) =>
  resources.length + resource_templates.length + prompts.length;

const filledAt = (entry: JsonObject, key: string) => textAt(entry, key) || undefined;

const labelsOf = (entry: JsonObject) =>
  compact({ name: filledAt(entry, 'name'), mime_type: filledAt(entry, 'mimeType') });

function promptOf(entry: JsonObject): ListedPrompt {
  const named = objectsIn(entry.arguments).flatMap((argument) => {
    const name = filledAt(argument, 'name');
    const description = filledAt(argument, 'description');
    return name ? [compact({ name, description, required: argument.required === true })] : [];
  });
  return { name: String(entry.name), arguments: named };
}
