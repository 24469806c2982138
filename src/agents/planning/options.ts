import type { Model } from '../../claude/model.js';
import type { Contract } from '../../contract/types.js';
import { UatError } from '../../core/errors.js';
import type { Json } from '../../core/json.js';
import { checkChoice, checkWholeNumber, invalidOption } from '../../core/options.js';
import { firstToAsk } from '../../plan/given.js';
import { checkPlan, planOrThrow } from '../../plan/lint/check.js';
import type { ExecutionMode, Plan } from '../../plan/types.js';
import { EXECUTION_MODES } from '../../plan/types.js';
import type { RunFolder } from '../../run/folder/folder.js';
import type { Scenario } from './guest/scenario.js';

/** What to plan, and what the planner may do to find out. */
export interface PlanOptions {
  /** How much to test. The default is `standard`. */
  executionMode?: ExecutionMode;
  /** Also create records, and change and delete those. Without it, only tools that are declared to read are called. */
  allowWrites?: boolean;
  /** The server's data may be lost, so any tool may be called. It holds for the runs on this connection too. */
  disposable?: boolean;
  /** How the server is called and what it promises, as `loadContract` gives it. What it leaves out is drafted. */
  contract?: Contract;
  /** Tools to call and resources to read although they look unsafe, by their whole names. */
  include?: string[];
  /** Tools, resources and prompts to leave alone. `*` is a wildcard. */
  exclude?: string[];
  /** Arguments that cannot be guessed, by `parameter` or `tool.parameter`. They may hold `${NAME}`. */
  values?: Record<string, Json>;
  /** What `${NAME}` in `values` stands for while exploring. The plan keeps the reference. */
  variables?: Record<string, Json>;
  /** Variables whose values appear in no output. */
  secrets?: Record<string, string>;
  /** The same seed gives the same tests for the same server. */
  seed?: number;
  /** With `false`, no tool is called and the plan comes from the tool list alone. */
  explore?: boolean;
  /** The most calls to make while exploring, cleanup aside. The guard's reads count. The default is 500 and 500 more for each tool, plus what resources and prompts need. */
  maxCalls?: number;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** The text of a README, stories or acceptance criteria, to write scenarios from. It needs a model. */
  requirements?: string | string[];
  /** What Claude is to explore, such as "refunds of part-paid orders". By default: the requirements, or else each resource. */
  charters?: string[];
  /** @internal Bindings and promises that a guest may have written, in place of those of `contract`. They permit nothing. */
  guestContract?: Contract;
  /** @internal Scenarios that a guest has saved. Their calls pass the guard. */
  guestScenarios?: Scenario[];
  /** Your own tests, as `loadPlan` gives them. They run first, in the same plan as the generated ones. */
  tests?: Plan;
  /** An earlier plan. Its generated tests of changed tools are replaced, and a person's own stay. */
  update?: Plan;
  /** A folder for the journal of what exploring writes, so that `cleanUp` can follow a crash. */
  directory?: string;
  /** @internal That folder, when the caller has already claimed it and will release it. */
  folder?: RunFolder;
  /** Ends planning. What exploring has made is still deleted. */
  signal?: AbortSignal;
}

export function checkPlanOptions({
  executionMode,
  seed,
  maxCalls,
  timeoutMs,
  include,
  exclude,
  charters,
}: PlanOptions): void {
  checkChoice('executionMode', executionMode, EXECUTION_MODES);
  checkWholeNumber('seed', seed, 0);
  checkWholeNumber('maxCalls', maxCalls, 0);
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  for (const [option, names = []] of Object.entries({ include, exclude, charters })) {
    if (!Array.isArray(names) || names.some((name) => typeof name !== 'string'))
      throw invalidOption(option, names, `Pass a list of ${option === 'charters' ? 'texts' : 'tool names'}.`);
  }
}

export function requirementsOf({ requirements = [] }: PlanOptions, model: Model | undefined): string[] {
  const texts = [requirements].flat();
  if (texts.some((text) => typeof text !== 'string'))
    throw invalidOption('requirements', requirements, 'Pass a text, or a list of texts.');
  if (texts.length === 0 || model) return texts;
  throw new UatError('INVALID_OPTION', 'Only a model can read requirements, and this planner has none.', {
    suggestion: 'Use new Planner({ model: claude() }).',
  });
}

/** A person's plan, checked. Making the records that it asks for takes the permission to write. */
export function ownTests(plan: Plan, { allowWrites, disposable }: PlanOptions): Plan {
  const own = planOrThrow(checkPlan(plan));
  const asking = firstToAsk(own);
  if (!asking || allowWrites || disposable) return own;
  throw new UatError('INVALID_OPTION', `${asking.id} is given ${asking.given?.[0]}, which has to be made first.`, {
    suggestion: 'Add --allow-writes, or pass allowWrites: true.',
  });
}
