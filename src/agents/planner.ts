import type { Model } from '../claude/model.js';
import { checkContract } from '../contract/file.js';
import { contractFor } from '../contract/types.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { invalidOption } from '../core/options.js';
import { checkServer } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import { firstToAsk } from '../plan/given.js';
import type { Plan } from '../plan/types.js';
import { Ledger } from '../results/files/ledger.js';
import type { LeftBehind } from '../results/types.js';
import { inFolder } from '../run/folder/folder.js';
import { withContract } from '../run/guard/permissions.js';
import { sweep } from '../run/guard/sweep.js';
import type { CleanUpOptions } from '../run/options.js';
import { Adviser } from './planning/advice/adviser.js';
import { beside, preparedBy, takeAsWritten } from './planning/document/fixtures.js';
import { Secrecy } from './planning/document/secrecy.js';
import { guardPlanning } from './planning/guarding.js';
import type { PlanOptions } from './planning/options.js';
import { checkPlanOptions, ownTests, requirementsOf } from './planning/options.js';
import { openSession, type PlannerEvent } from './planning/session.js';

export type { PlannerEvent, PlanOptions };

/** Who helps a {@link Planner}. */
export interface PlannerOptions {
  /** Adds to the contract, and explores the server. Without it, rules write the whole plan. */
  model?: Model;
}

/** Writes an acceptance plan from a server's tools, resources and prompts. */
export class Planner extends EventEmitter<Listeners<PlannerEvent>> {
  readonly #model: Model | undefined;

  constructor({ model }: PlannerOptions = {}) {
    super();
    if (model !== undefined && typeof model?.send !== 'function')
      throw invalidOption('model', model, 'Pass what claude() returns.');
    this.#model = model;
  }

  /**
   * Drafts a contract, confirms it by the calls that `options` allow, and compiles the plan from it. The contract comes
   * with the event `plan:contract`.
   *
   * @throws UatError for a bad option, a server that lists nothing, or an interruption.
   */
  async plan(server: ToolServer, options: PlanOptions = {}): Promise<Plan> {
    checkServer(server);
    checkPlanOptions(options);
    checkContract(options.contract);
    const own = options.tests && ownTests(options.tests, options);
    return inFolder(options, () => this.#plan(server, options, own));
  }

  /**
   * A plan of your own, with the calls that make the records which its tests are `given`. Unless the contract was
   * saved from this server, it first confirms it as `plan` does. A plan that asks for nothing is returned as it is.
   */
  async prepare(plan: Plan, server: ToolServer, options: PlanOptions = {}): Promise<Plan> {
    const own = ownTests(plan, options);
    if (!firstToAsk(own)) return plan;
    checkServer(server);
    checkPlanOptions(options);
    checkContract(options.contract);
    return inFolder(options, async () => {
      const session = await openSession(server, options, (news) => announce(this, news));
      const guesses = session.draft();
      const isKnown = takeAsWritten(guesses.model, contractFor(options.contract, server.info.name), own);
      const study = isKnown ? guesses : await session.confirm(guesses);
      if (!isKnown) session.promise(study);
      study.model.finish();
      return preparedBy(session.document(study, []), own, study.model);
    });
  }

  /** Removes what the planning or the run in `directory` made and still owes, and gives what is left. It needs no plan. */
  async cleanUp(server: ToolServer, options: CleanUpOptions): Promise<LeftBehind[]> {
    checkServer(server);
    const { directory, timeoutMs, signal } = options;
    const ledger = await Ledger.read(directory);
    if (!ledger) return [];
    const { variables, names: secrets, redactor } = new Secrecy(server, [], options);
    const given = { variables, secrets, redactor, directory, timeoutMs };
    return inFolder({ ...options, resume: true }, async () => {
      const { guard } = await guardPlanning(
        server,
        { ...given, permissions: withContract(options, contractFor(options.contract, server.info.name)) },
        ledger,
      );
      return (await sweep(guard, signal)).map((thing) => ({ ...thing, handle: redactor.data(thing.handle) }));
    });
  }

  async #plan(server: ToolServer, options: PlanOptions, own: Plan | undefined): Promise<Plan> {
    const requirements = requirementsOf(options, this.#model);
    const session = await openSession(server, options, (news) => announce(this, news));
    const { redactor } = session.secrecy;
    const adviser =
      this.#model && (session.hasNews || requirements.length > 0 || options.charters?.length)
        ? new Adviser(this.#model, redactor, requirements, server.instructions, options.signal)
        : undefined;
    const study = await session.confirm(session.draft(), adviser);
    session.promise(study);
    const scenarios = await session.explore(study, adviser);
    const phases = await session.compile(study, adviser, scenarios);
    const plan = session.document(study, phases);
    return own ? beside(plan, own, study.model) : plan;
  }
}
