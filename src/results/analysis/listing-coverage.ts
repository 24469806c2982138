import { compact, type Json } from '../../core/json.js';
import { GET_PROMPT, READ_RESOURCE } from '../../mcp/requests.js';
import { fitsTemplate } from '../../mcp/uri-template.js';
import { namesServers, qualified } from '../parts.js';
import type { RunResults } from '../types.js';
import { serversOf } from '../union.js';
import { testsOf } from '../verdict.js';
import { isEvidence } from './coverage.js';

interface Share {
  tested: number;
  total: number;
  untested: string[];
}

/** How many of the listed resources and prompts were tested. A template is one resource, tested by any URI that fits. */
export function listingCoverage(results: RunResults): { resources?: Share; prompts?: Share } {
  if (results.runs) return acrossServers(results);
  const { resources = [], resource_templates = [], prompts = [] } = results;
  // That a bad request is refused does not show that a good one is served.
  const calls = testsOf(results)
    .filter((test) => test.calls || test.tool === READ_RESOURCE || test.tool === GET_PROMPT)
    .filter((test) => isEvidence(test) && test.mode !== 'negative')
    .flatMap(({ tool, parameters = {}, calls }) => calls ?? [{ tool, parameters }]);
  const asked = (method: string, key: string) =>
    new Set<Json | undefined>(calls.filter(({ tool }) => tool === method).map(({ parameters }) => parameters[key]));
  const [uris, names] = [asked(READ_RESOURCE, 'uri'), asked(GET_PROMPT, 'name')];
  const isRead = (template: string) => [...uris].some((uri) => typeof uri === 'string' && fitsTemplate(template, uri));
  return compact({
    resources: share([
      ...resources.map(({ uri }) => ({ id: uri, tested: uris.has(uri) })),
      ...resource_templates.map(({ uri_template }) => ({ id: uri_template, tested: isRead(uri_template) })),
    ]),
    prompts: share(prompts.map(({ name }) => ({ id: name, tested: names.has(name) }))),
  });
}

function acrossServers(merged: RunResults) {
  const withServer = namesServers(merged.runs ?? []);
  const servers = [...serversOf(merged)].map(([server, union]) => ({ server, ...listingCoverage(union) }));
  const sum = (kind: 'resources' | 'prompts') => {
    const total = servers.reduce((amount, each) => amount + (each[kind]?.total ?? 0), 0);
    const untested = servers.flatMap(
      (each) => each[kind]?.untested.map((id) => (withServer ? qualified(each.server, id) : id)) ?? [],
    );
    return total > 0 ? { tested: total - untested.length, total, untested } : undefined;
  };
  return compact({ resources: sum('resources'), prompts: sum('prompts') });
}

function share(entries: { id: string; tested: boolean }[]): Share | undefined {
  const untested = entries.filter(({ tested }) => !tested).map(({ id }) => id);
  return entries.length > 0 ? { tested: entries.length - untested.length, total: entries.length, untested } : undefined;
}
