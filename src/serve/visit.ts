import type { PlanOptions } from '../agents/planner.js';
import type { Guest } from '../agents/planning/guest/guest.js';
import { openSession } from '../agents/planning/session.js';
import type { Contract } from '../contract/types.js';
import type { Redactor } from '../core/secrets/redaction.js';
import type { UntestedTool, Warning } from '../plan/types.js';
import type { LeftBehind } from '../results/types.js';
import type { Start, Watcher } from './runs.js';
import type { Workspace } from './workspace.js';

/** A server that stays up for the client's own calls, with its contract confirmed so that the guard knows its records. */
export interface Visit {
  options: PlanOptions;
  guest: Guest;
  redactor: Redactor;
  contract: Contract;
  warnings: readonly Warning[];
  /** The tools that were allowed, and for which no call worked. */
  blocked: UntestedTool[];
  /** Removes what the calls have made, ends the server and gives what is left. */
  end(): Promise<LeftBehind[]>;
}

export async function startVisit(start: Start, workspace: Workspace, { signal, tell }: Watcher): Promise<Visit> {
  const options = await workspace.planOptions();
  const { server, folder, close } = await workspace.open(() => start(signal));
  try {
    const session = await openSession(server, { ...options, directory: folder.path, signal }, (event) => {
      if (event.type === 'plan:call') tell(`Learning how the tools are called: ${event.calls} calls`);
    });
    const study = await session.confirm(session.draft());
    const contract = session.promise(study);
    const blocked = [...study.model.standings].flatMap(([tool, standing]) =>
      standing.kind === 'blocked' ? { tool, reason: standing.reason } : [],
    );
    const { warnings, secrecy } = session;
    const end = () => session.cleanUp(study).finally(close);
    return { options, guest: session.guestOf(study), redactor: secrecy.redactor, contract, warnings, blocked, end };
  } catch (thrown) {
    await close();
    throw thrown;
  }
}
