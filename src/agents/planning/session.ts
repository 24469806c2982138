import type { Usage } from '../../claude/usage.js';
import { definitionWarnings } from '../../contract/draft/definitions.js';
import { operationsOf } from '../../contract/draft/operations.js';
import { type Contract, contractFor, operationOf } from '../../contract/types.js';
import { throwIfInterrupted, UatError } from '../../core/errors.js';
import { readListing, sizeOf } from '../../mcp/client/listing.js';
import { LISTS } from '../../mcp/requests.js';
import type { ToolServer } from '../../mcp/types.js';
import { checkPlan, planOrThrow } from '../../plan/lint/check.js';
import { SCENARIOS } from '../../plan/scenarios.js';
import { includesMode } from '../../plan/select.js';
import type { Phase, Plan } from '../../plan/types.js';
import { testsIn } from '../../plan/wiring.js';
import { clientProblems, clientWarnings } from '../../results/analysis/clients.js';
import type { LeftBehind } from '../../results/types.js';
import { handovers } from '../../run/guard/handover.js';
import { withContract } from '../../run/guard/permissions.js';
import type { Adviser } from './advice/adviser.js';
import { draftWithClaude } from './advice/drafting.js';
import { chartersFor, explore } from './advice/exploring.js';
import { Compiler } from './compile.js';
import { assume } from './confirm/assume.js';
import { confirm } from './confirm/confirm.js';
import type { Stated } from './confirm/key-owners.js';
import { type AnyStudy, isLive, Study } from './confirm/study.js';
import { planDocument } from './document/document.js';
import { breakdownsOf, inventoryOf, unreadResources, untestedTools } from './document/inventory.js';
import { phasesOf } from './document/phases.js';
import { Secrecy } from './document/secrecy.js';
import { withTerms } from './document/terms.js';
import { Revision } from './document/update.js';
import { applyValues, checkToolNames } from './given.js';
import { giveUpWriting, guardPlanning, harmSections, leftByPlanner, planGuard, stamped } from './guarding.js';
import { Guest } from './guest/guest.js';
import { tamed } from './guest/reach.js';
import { LAWS } from './laws/laws.js';
import { listedBudget, listedNames, listedParameters, listedSections } from './listed/sections.js';
import { Survey } from './listed/survey.js';
import { Model } from './model.js';
import type { PlanOptions } from './options.js';
import { Prober } from './prober.js';
import { addClaims } from './promises.js';
import { protocol, protocolSection } from './protocol.js';
import type { Sketch } from './scripts/sketch.js';
import { checkConfirmed, checkForbidden, checkSpelling, staleNames } from './spelling.js';
import { contractOf, overlay, statedIn } from './stated.js';
import { withUndeclaredParameters } from './undeclared.js';

const ALL_LAWS = [...LAWS, protocol];

/** What a planner announces, as plain JSON. */
export type PlannerEvent = { run_id: string; at: string } & PlannerNews;

type PlannerNews =
  | { type: 'plan:start'; server_name: string; tool_count: number }
  | { type: 'plan:call'; tool: string; calls: number }
  | { type: 'plan:contract'; contract: Contract }
  | { type: 'plan:usage'; usage: Usage }
  | { type: 'plan:end'; test_count: number; calls: number };

/** One planning of one server, as the steps that `Planner.plan` takes in turn. */
export async function openSession(server: ToolServer, options: PlanOptions, announce: (event: PlannerEvent) => void) {
  const old = options.update && planOrThrow(checkPlan(options.update));
  const {
    executionMode = old?.metadata.execution_mode ?? 'standard',
    seed = old?.metadata.seed ?? 1,
    timeoutMs,
    signal,
  } = options;
  const { tools, ...listed } = await offeredBy(server, options);
  const secrecy = new Secrecy(server, tools, options);
  const { values, variables, redactor } = secrecy;
  let stated = contractFor(options.contract, server.info.name);
  const revision = old && new Revision(old, tools, stated);
  const permissions = withContract(options, stated);
  checkForbidden([...tools.map(({ name }) => name), ...listedNames(listed.listing)], stated);
  const warnings = checkToolNames(tools, permissions, listedNames(listed.listing));
  if (stated !== options.contract)
    warnings.push({
      code: 'stale_contract',
      message: `The contract is that of ${options.contract?.server}, so only the tools that it forbids count. Change its "server" if this is the same one.`,
    });
  const maxCalls = options.maxCalls ?? 500 + 500 * tools.length + listedBudget(listed.listing);
  let calls = 0;
  let left: LeftBehind[] = [];
  let drafted: Contract | undefined;
  let guest: Guest | undefined;
  const tell = (news: PlannerNews) => announce({ ...news, run_id, at: new Date().toISOString() });
  let host = await guardPlanning(server, {
    ...{ permissions, redactor, timeoutMs, variables, directory: options.directory, secrets: secrecy.names },
    onCall: (tool) => tell({ type: 'plan:call', tool, calls: ++calls }),
  });
  const run_id = host.guard.marker;
  handovers.set(server, { ledger: host.guard.ledger, disposable: permissions.disposable, reset: stated?.reset?.tool });
  tell({ type: 'plan:start', server_name: server.info.name, tool_count: tools.length });
  const stopIfInterrupted = () =>
    throwIfInterrupted(
      signal,
      'Planning',
      leftByPlanner(left).map(({ message }) => message),
    );
  const hasNews = revision?.hasNews ?? true;

  const understood =
    options.explore === false ? tools : await withUndeclaredParameters(tools, host.guard, { timeoutMs, signal });

  function newModel(): Model {
    const operations = operationsOf(understood);
    applyValues(operations, values, listedParameters(listed.listing));
    return new Model(operations, permissions);
  }

  function studyOf(model: Model, advised: readonly Stated[] = []): AnyStudy {
    const budget = { maxCalls, calls: () => calls, timeoutMs, signal };
    const prober = options.explore === false ? undefined : new Prober(host.guard, host.state, model, budget);
    const own = statedIn(stated);
    const isUnstated = ({ call }: Stated) => !own.some((each) => operationOf(each.call) === operationOf(call));
    return new Study(model, prober, seed, [...own, ...advised.filter(isUnstated)]);
  }

  /** Removes what has been made, and gives what is left. */
  async function cleanUp({ prober }: AnyStudy): Promise<LeftBehind[]> {
    await guest?.leave();
    left = ((await prober?.cleanUp()) ?? []).map((thing) => ({ ...thing, handle: redactor.data(thing.handle) }));
    return left;
  }

  const tidily = <T>(study: AnyStudy, work: Promise<T>) =>
    work.finally(() => cleanUp(study)).finally(stopIfInterrupted);

  async function tryOut(study: AnyStudy): Promise<AnyStudy> {
    if (isLive(study)) await tidily(study, confirm(study));
    else await assume(study);
    return study;
  }

  const guestOf = (study: AnyStudy) => (guest ??= new Guest(study, host, timeoutMs));

  return {
    secrecy,
    hasNews,
    warnings,
    guestOf,
    cleanUp,

    /** Reads the tool list for guesses. */
    draft(): AnyStudy {
      const model = newModel();
      warnings.unshift(
        ...definitionWarnings(tools, [...model.operations.values()]),
        ...clientWarnings(clientProblems(server.info.defined_in?.server ?? server.info.name, tools)),
      );
      const advice = contractFor(options.guestContract, server.info.name);
      checkSpelling(model, advice ?? stated);
      const dropped = (why: string) => warnings.push({ code: 'contract_limited', message: `In the contract, ${why}.` });
      if (advice) stated = { ...stated, ...tamed(advice, model, dropped) };
      return studyOf(model);
    },

    /** Tries the guesses on the server, and then what Claude adds to them. It removes what that made. */
    async confirm(guesses: AnyStudy, adviser?: Adviser): Promise<AnyStudy> {
      if (!hasNews && !adviser) return guesses;
      let study = await tryOut(guesses);
      if (adviser && !host.guard.writes.halt)
        study = await draftWithClaude(adviser, study, (bindings) => {
          host = host.fork();
          return tryOut(studyOf(newModel(), bindings));
        });
      if (host.guard.writes.halt) giveUpWriting(study.model);
      if (study.prober?.exhausted)
        warnings.push({
          code: 'budget_spent',
          message: `Confirming used all its ${maxCalls} calls, so some tests are weaker. Raise --max-calls.`,
        });
      return study;
    },

    /** Gives the scenarios of a guest: those that were saved, and those that come of Claude's exploring. */
    async explore(study: AnyStudy, adviser: Adviser | undefined): Promise<Sketch[]> {
      const saved = (options.guestScenarios ?? []).flatMap((each, i) => guestOf(study).sketchesOf(each, -i - 1));
      if (!adviser || !study.prober || host.guard.writes.halt) return saved;
      const charters = options.charters?.length
        ? options.charters
        : chartersFor(adviser, [...study.model.resources.keys()]);
      return [...saved, ...(await tidily(study, explore(adviser, guestOf(study), charters)))];
    },

    /** Adds what descriptions and the user promise. The contract is then whole. */
    promise(study: AnyStudy): Contract {
      const { model } = study;
      checkConfirmed(study, stated);
      addClaims(model);
      overlay(model, stated);
      warnings.push(...staleNames(model, stated), ...unreadResources(model), ...breakdownsOf(study));
      drafted = secrecy.inContract(contractOf(model, server.info.name, stated));
      if (hasNews) tell({ type: 'plan:contract', contract: drafted });
      return drafted;
    },

    /** Has each law write its tests, and adds those of Claude, of the resources and of the prompts. */
    async compile(study: AnyStudy, adviser: Adviser | undefined, explored: Sketch[]): Promise<Phase[]> {
      const { model, prober } = study;
      const { halt, harm } = host.guard.writes;
      if (prober) handovers.set(server, { ...handovers.get(server), harm, lookout: host.guard.lookout });
      if (halt) warnings.push({ code: 'foreign_change', message: `While planning, ${halt}.`, tool: harm?.tool });
      warnings.push(...leftByPlanner(left));
      model.finish();
      const compiler = new Compiler(model, executionMode, seed, revision?.edition).compile(ALL_LAWS);
      const sketches = explored.map((sketch) => Object.assign(sketch, { execution_mode: 'quick' as const }));
      const scenarios = {
        name: SCENARIOS,
        purpose: 'The server follows the rules of its domain. A model wrote these tests.',
        sketches,
      };
      if (adviser?.usage) tell({ type: 'plan:usage', usage: adviser.usage });
      const holdsSecret = (text: string) => redactor.text(text) !== text;
      const survey = new Survey(server, prober, {
        ...options,
        ...permissions,
        executionMode,
        values,
        known: old ? testsIn(old) : [],
        holdsSecret,
      });
      const extra = await listedSections(survey, listed, tools).finally(stopIfInterrupted);
      for (const section of extra)
        section.sketches = section.sketches.filter((sketch) => includesMode(executionMode, sketch));
      warnings.push(...survey.warnings, ...(adviser?.warnings ?? []));
      const opening = tools.length === 0 ? extra[0]?.sketches.shift() : undefined;
      const sections = compiler.sections([scenarios, ...extra, ...harmSections(harm)], (all) =>
        revision?.keepNews(all),
      );
      // These come last, since a server that breaks one may lose what it holds.
      const last = protocolSection(server);
      revision?.keepNews([last]);
      return stamped(secrecy.inPhases(phasesOf(model, [...sections, last], opening)));
    },

    document(study: AnyStudy, phases: Phase[]): Plan {
      const { model } = study;
      const named = new Set(testsIn({ phases }).map(({ law }) => law));
      const wordings = ALL_LAWS.flatMap((law) => Object.entries(law.wordings)).filter(([name]) => named.has(name));
      const parts = {
        ...{
          phases,
          warnings,
          guard: planGuard(model, phases, guest?.bindings.calls),
          laws: wordings.length > 0 ? Object.fromEntries(wordings) : undefined,
        },
        tool_inventory: inventoryOf(tools, model),
        untested: untestedTools(study, phases),
      };
      const fresh = planDocument(
        {
          server_name: server.info.name,
          mode: server.info.openapi ? 'api' : 'mcp',
          execution_mode: executionMode,
          seed,
        },
        parts,
        redactor,
      );
      const noted = withTerms(fresh, [stated, drafted]);
      const plan = secrecy.entrust(revision?.merge(noted) ?? noted);
      tell({ type: 'plan:end', test_count: plan.metadata.test_count, calls });
      return plan;
    },
  };
}

async function offeredBy(server: ToolServer, { timeoutMs, signal }: PlanOptions) {
  const tools = await server.listTools({ timeoutMs, signal });
  const { listing, failures } = await readListing(server, { timeoutMs, signal });
  throwIfInterrupted(signal, 'Planning');
  // A list that kills the server becomes a test, and the tools are still planned.
  if (failures.length > 0 && !server.alive) await server.restart({ signal });
  const brokenList = failures.some(({ method }) => method !== LISTS.templates.method);
  if (tools.length + sizeOf(listing) > 0 || brokenList) return { tools, listing, failures };
  throw new UatError('NO_TOOLS', `${server.info.name} lists no tools, so there is nothing to plan.`, {
    suggestion: 'Check its settings and credentials: some servers list tools only once they have them.',
  });
}
