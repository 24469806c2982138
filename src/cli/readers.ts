import { createInterface } from 'node:readline/promises';
import type { PlanOptions } from '../agents/planner.js';
import { checkToolNames } from '../agents/planning/given.js';
import { lookAlikes } from '../agents/planning/permissions.js';
import { operationsOf } from '../contract/draft/operations.js';
import { loadContract } from '../contract/file.js';
import { saveRules } from '../contract/save.js';
import type { Contract, ToolRule } from '../contract/types.js';
import { ACCEPT_READS, awaitsAcceptance, CONTRACT_FILE } from '../contract/types.js';
import { throwIfInterrupted } from '../core/errors.js';
import { usageError } from '../core/options.js';
import { andMore, count, oneLine, shellWord } from '../core/text.js';
import { WITHHELD } from '../mcp/http/address.js';
import type { ServerInfo } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import { withContract } from '../run/guard/permissions.js';
import type { Invocation } from './invocation.js';
import type { Io } from './io.js';
import { screenOf } from './io.js';
import { contractFileOf, namesIn } from './options/permissions.js';
import type { Stage } from './stage.js';

const MOST_SHOWN = 20;
/** The value of each may be a secret. */
const PAIRS = /^--(env|header|value|var)$/;

/** Saves the readers that the user accepts, by flag or when asked, and gives the contract as it then is. */
export async function acceptReaders(
  invocation: Invocation,
  { server, progress, signal }: Stage,
  options: PlanOptions,
): Promise<Contract | undefined> {
  const { flags, io } = invocation;
  const mayAsk = io.stdin.isTTY && screenOf(io.stderr, io.env).live && !options.disposable;
  if (!flags.acceptReads && !mayAsk) return options.contract;
  const tools = await server.listTools({ signal });
  const rules = options.contract?.tools ?? {};
  let names = namesIn(flags.acceptReads);
  let rule: ToolRule = 'reads';
  checkToolNames(tools, { include: names });
  const never = names.find((name) => rules[name] === 'never');
  if (never) throw usageError(`The contract says never to call ${never}.`, 'Change it there, or leave it out here.');
  if (!flags.acceptReads) {
    const open = lookAlikes(operationsOf(tools), withContract(options, options.contract)).filter(
      ({ name }) => !rules[name],
    );
    if (open.length === 0) return options.contract;
    progress.line(listed(open, open.length));
    names = open.map(({ name }) => name);
    rule = (await agrees('Do they all only read, so that they may be called? [y/N] ', io, signal)) ? 'reads' : 'unsure';
  }
  if (names.every((name) => rules[name] === rule)) return options.contract;
  const file = (await contractFileOf(invocation)) ?? CONTRACT_FILE;
  await saveRules(file, server.info.name, names, rule);
  progress.line(`Saved ${count(names.length, 'tool')} as "${rule}" in ${file}.`);
  return loadContract(file);
}

/** The tools that were left out for want of a `readOnlyHint`, with the one command that accepts them. */
export function offerReaders(invocation: Invocation, plan: Plan, server: ServerInfo): string | undefined {
  const waiting = new Set(plan.untested?.filter(awaitsAcceptance).map(({ tool }) => tool));
  if (waiting.size === 0) return undefined;
  const tools = plan.tool_inventory.filter(({ name }) => waiting.has(name));
  const words = [...typedWords(invocation, server), ACCEPT_READS, [...waiting].join(',')];
  const command = invocation.server.length > 0 && !invocation.serverFromSettings ? ` -- ${server.address}` : '';
  return [
    listed(tools, MOST_SHOWN),
    'Leave out any that changes something. This saves the others in the contract, and tests them:',
    `  mcp-uat ${words.map(shellWord).join(' ')}${command}`,
  ].join('\n');
}

function listed(tools: readonly { name: string; description?: string }[], most: number): string {
  const lines = tools
    .slice(0, most)
    .map(({ name, description = '' }) => `  ${oneLine(`${name}: ${description}`, 110)}`);
  const rest = andMore(tools, most).map((text) => `  ${text}`);
  return ['These tools look like readers, but the server does not say so with readOnlyHint:', ...lines, ...rest].join(
    '\n',
  );
}

/** The command line again, with a gap for whatever may be secret. */
function typedWords({ words }: Invocation, { address = WITHHELD, openapi = WITHHELD }: ServerInfo): string[] {
  const apart = words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  return apart.map((word, index) => {
    const flag = apart[index - 1] ?? '';
    if (flag === '--url') return address;
    if (flag === '--openapi') return openapi;
    return PAIRS.test(flag) ? word.replace(/([=:]\s*).*/s, `$1${WITHHELD}`) : word;
  });
}

async function agrees(question: string, { stdin, stderr }: Io, signal: AbortSignal): Promise<boolean> {
  // The terminal keeps its own line editing, so that Ctrl-C stays a signal.
  const prompt = createInterface({ input: stdin, output: stderr.stream, terminal: false });
  const ended = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  const answer = await Promise.race([prompt.question(question, { signal }).catch(() => ''), ended]);
  prompt.close();
  throwIfInterrupted(signal, 'Planning');
  return /^y(es)?$/i.test(answer.trim());
}
