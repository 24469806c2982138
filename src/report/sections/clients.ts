import { count, oneLine } from '../../core/text.js';
import { CLIENTS } from '../../results/analysis/client-limits.js';
import { problemsOf, toolListTokens, toolsNamed, unmetClients } from '../../results/analysis/clients.js';
import { partsOf } from '../../results/parts.js';
import type { RunResults } from '../../results/types.js';
import { serversOf } from '../../results/union.js';
import type { ReportClients, ReportData } from '../types.js';
import { type Block, type Line, tableOf, type View } from './outline.js';

const byServer = (results: RunResults) =>
  results.runs ? serversOf(results) : new Map([[results.metadata.server_name, results]]);

/** How each server that listed tools fits the clients. */
export function clientsOf(results: RunResults): ReportClients[] {
  return [...byServer(results)].flatMap(([server, own]) => {
    const { tools = [] } = own;
    return tools.length > 0 ? { server, tool_list_tokens: toolListTokens(tools), problems: problemsOf(own) } : [];
  });
}

/** The client gates that each server has not met. A merged run keeps its own, unless others are given. */
export function clientGates(results: RunResults): Map<string, string[]> {
  const parts = results.runs ? partsOf(results) : [];
  const gateOf = (server: string) =>
    results.gates?.clients ?? parts.flatMap((part) => (part.server === server && part.results.gates?.clients) || []);
  return new Map([...byServer(results)].map(([server, own]) => [server, unmetClients(own, gateOf(server))]));
}

function clientSummary({ server, tool_list_tokens, problems }: ReportClients): string {
  const cost = `The tool list of ${oneLine(server)} costs about ${count(tool_list_tokens, 'token')}.`;
  const clear = Object.entries(CLIENTS).filter(([name]) => problems.every(({ client }) => client !== name));
  return clear.length > 0
    ? `${cost} It is within the known limits of ${clear.map(([, name]) => name).join(', ')}.`
    : cost;
}

/** A terminal has the problems among its warnings. */
export function clients({ clients = [] }: ReportData, { terminal }: View): Block[] {
  return clients.flatMap((entry): Block[] => {
    const rows = (terminal ? [] : entry.problems).map((problem): Line[] => [
      [CLIENTS[problem.client]],
      [problem.what],
      [{ kind: 'link', text: problem.effect, href: problem.source }],
      [toolsNamed(problem)],
    ]);
    return [
      { kind: 'paragraph', line: [clientSummary(entry)] },
      ...tableOf(['Client', 'Limit', 'What it does', 'Tools'], rows),
    ];
  });
}
