import { contractFor } from '../../contract/types.js';
import type { Tool } from '../../mcp/types.js';
import type { Bindings } from '../../plan/bindings.js';
import { Ledger } from '../../results/files/ledger.js';
import type { Run } from '../setup.js';
import type { Supervisor } from '../supervisor.js';
import { Guard } from './guard.js';
import { handovers } from './handover.js';
import type { Permissions } from './permissions.js';
import { withContract } from './permissions.js';

/** The guard of a run. It takes over what planning on this connection left, or what the run's journal tells of. */
export async function guardRun(run: Run, supervisor: Supervisor, draft: Drafter): Promise<Guard> {
  const { plan, server, options, folder, state, redactor } = run;
  const { allow_writes, include: named = [], reads, switches, ...bindings } = plan.guard ?? {};
  const handover = handovers.get(server);
  const disposable = options.disposable ?? handover?.disposable;
  const contract = contractFor(options.contract, server.info.name);
  const reset = options.contract ? contract?.reset?.tool : handover?.reset;
  const include = reset ? [...named, reset] : named;
  const permissions = withContract(
    { allowWrites: allow_writes, disposable, include, exclude: options.exclude, reads, switches },
    contract,
  );
  const ledger = (folder?.journal ? await Ledger.read(folder.path) : handover?.ledger) ?? new Ledger();
  if (!options.dryRun) {
    handovers.set(server, { ...handover, ledger: undefined, lookout: undefined });
    ledger.keepIn(folder?.path, redactor, server.info.name);
  }
  const guard = new Guard(supervisor, {
    ...{ permissions: { ...permissions, reset }, ledger, marker: run.id, timeoutMs: options.timeoutMs },
    secrets: Object.keys(options.secrets ?? {}),
    variables: () => state.variables,
    draft: (tools) => draft(tools, permissions),
  });
  if (handover?.lookout) guard.lookout.learnFrom(handover.lookout);
  guard.bind(bindings);
  return guard;
}

type Drafter = (tools: Tool[], permissions: Permissions) => Promise<Bindings>;
