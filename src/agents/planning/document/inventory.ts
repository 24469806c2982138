import { summaryOf } from '../../../contract/draft/definitions.js';
import { mayCreate } from '../../../contract/draft/leads.js';
import { inputOf, isRequiredKey, type Operation } from '../../../contract/operations.js';
import { callsOf, nameOf } from '../../../contract/types.js';
import { digest } from '../../../core/digest.js';
import { compact } from '../../../core/json.js';
import { groupBy } from '../../../core/lists.js';
import type { Tool } from '../../../mcp/types.js';
import {
  type InventoryEntry,
  type Phase,
  UNREAD_RESOURCE,
  type UntestedTool,
  type Warning,
} from '../../../plan/types.js';
import { categoryOf } from '../compile.js';
import type { AnyStudy } from '../confirm/study.js';
import type { Model } from '../model.js';
import { beyondOurs, lookAlikes, type Refusal, unaccepted, valueFlag, whyNever } from '../permissions.js';

export function inventoryOf(tools: readonly Tool[], model: Model): InventoryEntry[] {
  const owners = [...model.resources.values()]
    .toReversed()
    .flatMap((resource) => callsOf(resource).map((call) => ({ call, resource })));
  const categories = new Map(
    owners
      .toSorted((a, b) => Number(a.call.key !== undefined) - Number(b.call.key !== undefined))
      .map(({ call, resource }) => [call.tool, categoryOf(resource)]),
  );
  return tools.map((tool) => {
    const { properties, required } = inputOf(tool);
    return compact({
      name: tool.name,
      category: categories.get(tool.name) ?? 'General',
      description: summaryOf(tool),
      parameters: { required, optional: [...properties.keys()].filter((name) => !required.includes(name)) },
      digest: digest(tool),
    });
  });
}

/** The tools with no test. One that could have been called and did not work is `blocked`. */
export function untestedTools(study: AnyStudy, phases: readonly Phase[]): UntestedTool[] {
  const { model } = study;
  const tested = new Set(phases.filter(({ kind }) => kind !== 'cleanup').flatMap((phase) => phase.tools_tested ?? []));
  const waiting = new Set(lookAlikes([...model.operations.values()], model.permissions));
  return [...groupBy(model.operations.values(), ({ tool }) => tool)].flatMap(([tool, own]): UntestedTool[] => {
    if (tested.has(tool.name)) return [];
    const reasons = own.map((op) => whyUntested(study, op, waiting.has(tool)));
    return [compact({ tool: tool.name, ...(reasons.find(({ blocked }) => blocked) ?? (reasons[0] as Refusal)) })];
  });
}

function whyUntested(study: AnyStudy, op: Operation, isWaiting: boolean): Refusal {
  const { standings, permissions } = study.model;
  const standing = standings.get(op.name);
  const never = whyNever(op, permissions);
  if (never) return never;
  const key = op.parameters.find(
    (parameter) => parameter.required && study.keys.leads.strongly(op, parameter).length > 0,
  );
  const creators = key ? study.keys.leads.strongly(op, key) : [];
  const needsWrites = !permissions.allowWrites && !permissions.disposable;
  if (standing?.kind === 'blocked') {
    const fix = [needsWrites && creators.length > 0 && '--allow-writes', standing.fix].filter(Boolean).join(', or ');
    return compact({ reason: standing.reason, fix: fix || undefined, blocked: true });
  }
  if (isWaiting) return unaccepted(op.tool);
  if (standing?.kind === 'withheld') return { ...beyondOurs(op), reason: standing.reason };
  const halt = study.prober?.guard.writes.halt;
  if (halt) return { reason: halt, fix: '--disposable, on a server whose data may be lost', blocked: true };
  if (standing)
    return {
      reason: 'its records cannot be removed or read back, so no more were made',
      fix: '--disposable',
      blocked: true,
    };
  if (study.prober?.exhausted) return { reason: 'the budget of calls was spent', fix: '--max-calls', blocked: true };
  const aim = key ?? op.parameters.find(isRequiredKey);
  const isLifeCycle = creators.length > 0 || (mayCreate(op) && op.action === undefined) || op.action !== undefined;
  if (needsWrites && isLifeCycle) return { reason: 'it writes', fix: '--allow-writes' };
  if (creators.some((creator) => standings.get(creator.name)?.kind === 'blocked'))
    return { reason: `it needs a record, and ${creators[0]?.name} made none`, blocked: true };
  if (!aim || op.sounds === 'reads' || mayCreate(op)) return beyondOurs(op);
  const fix = `${valueFlag(op, aim)} (give a record that may be ${op.guess === 'delete' ? 'deleted' : 'changed'})`;
  return { reason: 'it changes an existing record, and no tool that may be called creates one', fix };
}

/** A 5xx that planning got past with other arguments is in no test. */
export function breakdownsOf({ model, prober }: AnyStudy): Warning[] {
  return [...(prober?.breakdowns ?? [])]
    .filter(([tool]) => model.standings.get(tool)?.kind !== 'broken')
    .map(([tool, what]) => ({ code: 'server_error', tool, message: `While planning, ${tool} answered ${what}` }));
}

/** A warning for each kind of record that was made and never seen again. It keeps the verdict from being PASS. */
export function unreadResources(model: Model): Warning[] {
  return [...model.resources.values()].flatMap((resource) => {
    const [create] = resource.create;
    const isMade = create && model.works(create) && create.promises?.readable !== false && !create.amounts;
    if (
      !isMade ||
      model.isPiece(resource) ||
      [...resource.read.filter(({ shows }) => shows), ...resource.list].length > 0 ||
      resource.read.some((call) => model.isBroken(call))
    )
      return [];
    const fix = `Accept its reader, name it in the contract, or add "promises: { readable: false }" to ${nameOf(create)} there.`;
    return [
      {
        code: UNREAD_RESOURCE,
        tool: create.tool,
        message: `Nothing that may be called shows what ${nameOf(create)} makes, so it was not checked. ${fix}`,
      },
    ];
  });
}
