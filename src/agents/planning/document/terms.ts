import type { Contract } from '../../../contract/types.js';
import { callsOf, resourceFrom } from '../../../contract/types.js';
import { digest } from '../../../core/digest.js';
import { groupBy } from '../../../core/lists.js';
import type { Plan } from '../../../plan/types.js';
import { matchesPattern } from '../../../run/guard/permissions.js';
import { listOf } from '../model.js';

// A plan remembers what its contract said of each tool, so that an update can tell which tests an edit reaches.

const SILENT = 'none';

/** Gives a digest of all that a contract says of a tool, and of the resources that it or the plan binds the tool to. */
function termsIn({ resources = {}, calls = [], tools = {}, switches = [], reset }: Contract = {}, { guard }: Plan) {
  const bindings = groupBy(guard?.calls ?? [], ({ tool }) => tool);
  const kinds = Object.entries(resources).map(([name, written]) => {
    const resource = resourceFrom(name, written);
    return { list: listOf(resource), tools: callsOf(resource).map(({ tool }) => tool), terms: digest(resource) };
  });
  return (tool: string): string => {
    const lists = bindings.get(tool)?.flatMap(({ resource }) => resource ?? []) ?? [];
    const said = [
      ...kinds.flatMap((kind) => (lists.includes(kind.list) || kind.tools.includes(tool) ? kind.terms : [])).sort(),
      ...calls.filter((call) => call.tool === tool),
      ...Object.entries(tools).flatMap(([pattern, rule]) => (matchesPattern(pattern, tool) ? rule : [])),
      ...switches.filter((name) => name.startsWith(`${tool}.`)),
      ...(reset && (lists.length > 0 || reset.tool === tool) ? [{ reset }] : []),
    ];
    return said.length > 0 ? digest(said).slice(0, 8) : SILENT;
  };
}

/** The plan with the terms of these contracts in its inventory. The user's and the whole draft give the same tests. */
export function withTerms(plan: Plan, contracts: readonly (Contract | undefined)[]): Plan {
  const readers = contracts.map((contract) => termsIn(contract, plan));
  const tool_inventory = plan.tool_inventory.map((entry) => {
    const contract = [...new Set(readers.map((termsOf) => termsOf(entry.name)))].join(' ');
    return contract === SILENT ? entry : { ...entry, contract };
  });
  return { ...plan, tool_inventory };
}

/** The tools of which a contract says something other than what the plan was compiled from. */
export function editedIn(contract: Contract | undefined, plan: Plan): Set<string> {
  const termsOf = termsIn(contract, plan);
  const edited = plan.tool_inventory.filter(({ name, contract = SILENT }) => !contract.includes(termsOf(name)));
  return new Set(edited.map(({ name }) => name));
}
