import type { ListFailure, Listing } from '../../../mcp/client/listing.js';
import { readListing } from '../../../mcp/client/listing.js';
import { GET_PROMPT, LISTS, READ_RESOURCE } from '../../../mcp/requests.js';
import type { Tool, ToolServer } from '../../../mcp/types.js';
import { fitsTemplate, templateVariables } from '../../../mcp/uri-template.js';
import type { Section } from '../compile.js';
import type { Sketch } from '../scripts/sketch.js';
import { promptTests } from './prompts.js';
import { MOST_RESOURCES, resourceTests } from './resources.js';
import { refused, type Survey, served } from './survey.js';
import { templateTest } from './templates.js';

/** A scheme of our own: no server can take it for a file or an address. */
const UNKNOWN_URI = 'mcp-uat://no-such-resource';
const UNKNOWN_PROMPT = 'mcp-uat-no-such-prompt';

/** The tests of the resources and prompts that were listed before any tool was explored. */
export async function listedSections(
  survey: Survey,
  { listing, failures }: { listing: Listing; failures: readonly ListFailure[] },
  tools: readonly Tool[],
): Promise<Section[]> {
  // Where a tool has the name of a request, the name means the tool.
  const isRequest = (method: string) => !tools.some(({ name }) => name === method);
  const lists = (method: string, what: string, entries: readonly unknown[] = []) => {
    // Templates are optional, and servers decline them in many ways.
    const excused = (kind: string) => method === LISTS.templates.method && (kind === 'rpc-error' || kind === 'timeout');
    const failed = failures.some((failure) => failure.method === method && !excused(failure.outcome.kind));
    return isRequest(method) && (failed || entries.length > 0)
      ? [served(`The server lists its ${what}`, method, {})]
      : [];
  };
  const resources = [
    ...lists(LISTS.resources.method, 'resources', listing.resources),
    ...lists(LISTS.templates.method, 'resource templates', listing.resource_templates),
    ...(isRequest(READ_RESOURCE) ? await reads(survey, listing) : []),
  ];
  const prompts = [
    ...lists(LISTS.prompts.method, 'prompts', listing.prompts),
    ...(isRequest(GET_PROMPT) ? await gets(survey, listing) : []),
  ];
  return [
    {
      name: 'Listed Resources',
      purpose: 'What is listed can be read, and is what the list says.',
      sketches: resources,
    },
    {
      name: 'Listed Prompts',
      purpose: 'Each prompt gives its messages, and refuses a bad request.',
      sketches: prompts,
    },
  ].filter(({ sketches }) => sketches.length > 0);
}

/** What `--include` and `--exclude` can name. */
export function listedNames({ resources = [], resource_templates = [], prompts = [] }: Listing): string[] {
  const uris = [...resources.map(({ uri }) => uri), ...resource_templates.map(({ uri_template }) => uri_template)];
  return [...uris, ...[...resources, ...resource_templates, ...prompts].flatMap(({ name }) => name ?? [])];
}

/** What `--value` can name. */
export function listedParameters({ resource_templates = [], prompts = [] }: Listing): string[] {
  const keys = (owner: string | undefined, name: string) => (owner ? [name, `${owner}.${name}`] : [name]);
  return [
    ...resource_templates.flatMap((each) =>
      templateVariables(each.uri_template).flatMap((name) => keys(each.name, name)),
    ),
    ...prompts.flatMap((prompt) => prompt.arguments.flatMap(({ name }) => keys(prompt.name, name))),
  ];
}

/** How many calls exploring them may take. */
export function listedBudget({ resources = [], resource_templates = [], prompts = [] }: Listing): number {
  return Math.min(resources.length, MOST_RESOURCES) + resource_templates.length + 12 * prompts.length;
}

async function reads(survey: Survey, listing: Listing): Promise<Sketch[]> {
  const { resources: listed = [], resource_templates: templates = [] } = listing;
  if (listed.length + templates.length === 0) return [];
  const witness = survey.prober && (await survey.server.anotherSession?.({ signal: survey.options.signal }));
  try {
    const resources = survey.prober ? await lasting(survey, listing, witness) : listed;
    const sketches = await resourceTests(survey, resources);
    const read = [...survey.asked(READ_RESOURCE, 'uri'), ...sketches.map(({ parameters }) => String(parameters.uri))];
    for (const template of templates) {
      const sketch = await templateTest(survey, template, { resources, read, witness });
      if (sketch) sketches.push(sketch);
    }
    if (templates.some(({ uri_template }) => fitsTemplate(uri_template, UNKNOWN_URI))) return sketches;
    return [...sketches, refused('An unknown resource is refused', READ_RESOURCE, { uri: UNKNOWN_URI })];
  } finally {
    await witness?.close();
  }
}

/** The resources that are still listed now that exploring has written, and that another session lists too. */
async function lasting(survey: Survey, { resources = [] }: Listing, witness: ToolServer | undefined) {
  const lists: Set<string>[] = [];
  for (const session of witness ? [survey.server, witness] : [survey.server]) {
    const { listing } = await readListing(session, survey.options);
    if (listing.resources) lists.push(new Set(listing.resources.map(({ uri }) => uri)));
  }
  return resources.filter(
    ({ uri }) =>
      lists.every((list) => list.has(uri)) ||
      survey.omit('resource', uri, 'not listed in every session, or after writes'),
  );
}

async function gets(survey: Survey, { prompts = [] }: Listing): Promise<Sketch[]> {
  if (prompts.length === 0) return [];
  const sketches: Sketch[] = [];
  for (const prompt of prompts) sketches.push(...(await promptTests(survey, prompt)));
  return [...sketches, refused('An unknown prompt is refused', GET_PROMPT, { name: UNKNOWN_PROMPT })];
}
