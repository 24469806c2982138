import type { Usage } from '../../claude/usage.js';
import { definitionWarnings } from '../../contract/draft/definitions.js';
import { operationsOf } from '../../contract/draft/operations.js';
import type { Contract } from '../../contract/types.js';
import { contractFor } from '../../contract/types.js';
import { throwIfInterrupted, UatError } from '../../core/errors.js';
import { readListing, sizeOf } from '../../mcp/listing.js';
import { LISTS } from '../../mcp/requests.js';
import type { ToolServer } from '../../mcp/types.js';
import { checkPlan, planOrThrow } from '../../plan/check.js';
import { includesMode } from '../../plan/select.js';
import type { Phase, Plan } from '../../plan/types.js';
import { testsIn } from '../../plan/wiring.js';
import { clientProblems, clientWarnings } from '../../results/clients.js';
import type { LeftBehind } from '../../results/types.js';
import { handovers } from '../../run/guard/handover.js';
import { withContract } from '../../run/guard/permissions.js';
import type { Adviser } from './advice/adviser.js';
import { findArguments } from './advice/arguments.js';
import { writeScenarios } from './advice/scenarios.js';
import { Compiler } from './compile.js';
import { assume } from './confirm/assume.js';
import { confirm } from './confirm/confirm.js';
import { Study } from './confirm/study.js';
import { planDocument } from './document.js';
import { applyValues, checkToolNames } from './given.js';
import { giveUpWriting, guardPlanning, harmSections, leftByPlanner, planGuard, stamped } from './guarding.js';
import { inventoryOf, unreadResources, untestedTools } from './inventory.js';
import { LAWS } from './laws/laws.js';
import { listedBudget, listedNames, listedParameters, listedSections } from './listed/sections.js';
import { Survey } from './listed/survey.js';
import { Model } from './model.js';
import type { PlanOptions } from './options.js';
import { phasesOf } from './phases.js';
import { Prober } from './prober.js';
import { addClaims } from './promises.js';
import { protocol, protocolSection } from './protocol.js';
import { Secrecy } from './secrecy.js';
import { checkConfirmed, checkForbidden, checkSpelling, staleNames } from './spelling.js';
import { contractOf, overlay, statedIn } from './stated.js';
import { withTerms } from './terms.js';
import { withUndeclaredParameters } from './undeclared.js';
import { Revision } from './update.js';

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
  const stated = contractFor(options.contract, server.info.name);
  const revision = old && new Revision(old, tools, stated);
  const permissions = withContract(options, stated);
  checkForbidden([...tools.map(({ name }) => name), ...listedNames(listed.listing)], stated);
  const warnings = checkToolNames(tools, permissions, listedNames(listed.listing));
  if (stated !== options.contract)
    warnings.push({
      code: 'stale_contract',
      message: `The contract is that of ${options.contract?.server}, so only the tools that it forbids count. Change its "server" if this is the same one.`,
    });
  const maxCalls = options.maxCalls ?? 500 + 300 * tools.length + listedBudget(listed.listing);
  let calls = 0;
  let left: LeftBehind[] = [];
  let drafted: Contract | undefined;
  const tell = (news: PlannerNews) => announce({ ...news, run_id: guard.marker, at: new Date().toISOString() });
  const { guard, state } = await guardPlanning(server, {
    ...{ permissions, redactor, timeoutMs, variables, directory: options.directory, secrets: secrecy.names },
    onCall: (tool) => tell({ type: 'plan:call', tool, calls: ++calls }),
  });
  handovers.set(server, { ledger: guard.ledger, disposable: permissions.disposable, reset: stated?.reset?.tool });
  tell({ type: 'plan:start', server_name: server.info.name, tool_count: tools.length });
  const stopIfInterrupted = () =>
    throwIfInterrupted(
      signal,
      'Planning',
      leftByPlanner(left).map(({ message }) => message),
    );
  const hasNews = revision?.hasNews ?? true;

  return {
    secrecy,
    hasNews,

    /** Reads the tool list for guesses. */
    async draft(): Promise<Study> {
      const understood =
        options.explore === false ? tools : await withUndeclaredParameters(tools, guard, { timeoutMs, signal });
      const operations = operationsOf(understood);
      applyValues(operations, values, listedParameters(listed.listing));
      warnings.unshift(
        ...definitionWarnings(tools, operations),
        ...clientWarnings(clientProblems(server.info.defined_in?.server ?? server.info.name, tools)),
      );
      const model = new Model(operations, permissions);
      checkSpelling(model, stated);
      const prober =
        options.explore === false
          ? undefined
          : new Prober(guard, state, model, { maxCalls, calls: () => calls, timeoutMs, signal });
      return new Study(model, prober, seed, statedIn(stated));
    },

    /** Tries the guesses on the server, and removes what that made. */
    async confirm(study: Study, adviser: Adviser | undefined): Promise<void> {
      const { prober, model } = study;
      if (!hasNews && !adviser) return;
      if (!prober) return assume(study);
      const cleanUp = async () => {
        left = (await prober.cleanUp()).map((thing) => ({ ...thing, handle: redactor.data(thing.handle) }));
      };
      await confirm(study)
        .then(() => adviser && findArguments(adviser, study))
        .finally(cleanUp)
        .finally(stopIfInterrupted);
      const { halt, harm } = guard.writes;
      if (halt) giveUpWriting(model);
      handovers.set(server, { ...handovers.get(server), harm, lookout: guard.lookout });
      if (halt) warnings.push({ code: 'foreign_change', message: `While planning, ${halt}.`, tool: harm?.tool });
      if (prober.exhausted)
        warnings.push({
          code: 'budget_spent',
          message: `Confirming used all its ${maxCalls} calls, so some tests are weaker. Raise --max-calls.`,
        });
    },

    /** Adds what descriptions and the user promise. The contract is then whole. */
    promise(study: Study): void {
      const { model } = study;
      checkConfirmed(study, stated);
      addClaims(model);
      overlay(model, stated);
      warnings.push(...staleNames(model, stated), ...unreadResources(model), ...leftByPlanner(left));
      drafted = secrecy.inContract(contractOf(model, server.info.name, stated));
      if (hasNews) tell({ type: 'plan:contract', contract: drafted });
    },

    /** Has each law write its tests, and adds those of Claude, of the resources and of the prompts. */
    async compile(study: Study, adviser: Adviser | undefined): Promise<Phase[]> {
      const { model, prober } = study;
      model.finish();
      const compiler = new Compiler(model, executionMode, seed, revision?.edition).compile(ALL_LAWS);
      const scenarios = adviser ? [await writeScenarios(adviser, study, compiler, executionMode)] : [];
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
      const sections = compiler.sections([...scenarios, ...extra, ...harmSections(guard.writes.harm)], (all) =>
        revision?.keepNews(all),
      );
      // These come last, since a server that breaks one may lose what it holds.
      const last = protocolSection(server);
      revision?.keepNews([last]);
      return stamped(secrecy.inPhases(phasesOf(model, [...sections, last], opening)));
    },

    document(study: Study, phases: Phase[]): Plan {
      const { model } = study;
      const named = new Set(testsIn({ phases }).map(({ law }) => law));
      const wordings = ALL_LAWS.flatMap((law) => Object.entries(law.wordings)).filter(([name]) => named.has(name));
      const parts = {
        ...{
          phases,
          warnings,
          guard: planGuard(model, phases),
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
