import { compact } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { invalidOption } from '../../core/options.js';
import { andMore, count, oneLine } from '../../core/text.js';
import type { Tool } from '../../mcp/types.js';
import type { Warning } from '../../plan/types.js';
import type { RunResults, TestResult } from '../types.js';
import { testsOf } from '../verdict.js';
import { CLIENTS, type ClientName, LIMITS } from './client-limits.js';

/** Something about a server that one client refuses or cuts. */
export interface ClientProblem {
  client: ClientName;
  what: string;
  /** What the client does about it. */
  effect: string;
  /** The address of the code or the report that says so. */
  source: string;
  /** `size` is that of the tool's largest reply, where the limit is on replies. */
  tools: { name: string; size?: string }[];
}

/** `refused_by_claude` is for what Claude's API refuses. */
export const CLIENT_WARNINGS = ['refused_by_claude', 'client_limit'];
const MOST_NAMED = 10;

/** An estimate, since each model has a tokenizer of its own. JSON usually takes more. */
export const tokensIn = (text: string) => Math.ceil(text.length / 4);

/** What a model is sent of these tools with every request. */
export function toolListTokens(tools: readonly Tool[]): number {
  return tokensIn(
    JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))),
  );
}

export function clientProblems(server: string, tools: readonly Tool[], tests: readonly TestResult[] = []) {
  const large = groupBy(
    tests.filter(({ reply_tokens }) => reply_tokens),
    ({ tool }) => tool,
  );
  const specimens = tools
    .filter(({ http }) => !http)
    .map((tool) => {
      const sizes = large.get(tool.name)?.map(({ reply_tokens = 0 }) => reply_tokens) ?? [];
      return { ...tool, server, replyTokens: Math.max(0, ...sizes) };
    });
  return LIMITS.flatMap(({ what, isBroken, clients }) => {
    const over = specimens.flatMap((tool) => {
      const size = isBroken(tool);
      return size ? compact({ name: tool.name, size: size === true ? undefined : size }) : [];
    });
    return Object.entries(over.length > 0 ? clients : {}).map(
      ([client, [effect, path]]): ClientProblem => ({
        ...{ client: client as ClientName, what, effect },
        ...{ source: `https://github.com/${path}`, tools: over },
      }),
    );
  });
}

/** The problems of one run, which is not merged. */
export const problemsOf = ({ metadata, tools = [], phases }: RunResults) =>
  clientProblems(metadata.server?.defined_in?.server ?? metadata.server_name, tools, testsOf({ phases }));

/** `a, b and 3 more`, each with its size. */
export function toolsNamed({ tools }: ClientProblem): string {
  const names = tools.slice(0, MOST_NAMED).map(({ name, size }) => oneLine(name, 80) + (size ? ` (${size})` : ''));
  return [names.join(', '), ...andMore(tools, MOST_NAMED)].join(' ');
}

/** One warning for each limit, with its clients and its tools. */
export function clientWarnings(problems: readonly ClientProblem[]): Warning[] {
  return [...groupBy(problems, ({ what }) => what).values()].map((alike) => {
    const [first] = alike;
    const tools = first.tools.map(({ name }) => name);
    const effects = alike.map(({ client, effect }) => `${CLIENTS[client]} ${effect}`).join('; ');
    return compact({
      code: alike.some(({ client }) => client === 'claude-api') ? 'refused_by_claude' : 'client_limit',
      message: `${first.what}, in ${toolsNamed(first)}: ${effects}.`,
      tool: tools.length === 1 ? tools[0] : undefined,
      tools,
    });
  });
}

/** Why a run does not meet a gate on these clients, a clause each. */
export function unmetClients(results: RunResults, clients: readonly string[] = []): string[] {
  if (clients.length === 0) return [];
  if (!results.tools?.length) return ['no tool list was held to the limits of the clients'];
  const problems = problemsOf(results).filter(({ client }) => clients.includes(client));
  return [...groupBy(problems, ({ client }) => client)].map(([client, own]) => {
    const tools = new Set(own.flatMap((problem) => problem.tools.map(({ name }) => name)));
    return `${count(tools.size, 'tool is', 'tools are')} over the limits of ${CLIENTS[client]}`;
  });
}

export function checkClients(clients: readonly string[] | undefined): ClientName[] | undefined {
  if (clients === undefined) return undefined;
  if (Array.isArray(clients) && clients.every((name) => Object.hasOwn(CLIENTS, name))) return [...new Set(clients)];
  throw invalidOption('clients', clients, `Name any of: ${Object.keys(CLIENTS).join(', ')}.`);
}
