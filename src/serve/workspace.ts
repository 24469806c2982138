import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { PlanOptions } from '../agents/planner.js';
import type { Scenario } from '../agents/planning/guest/scenario.js';
import { loadContract } from '../contract/file.js';
import { CONTRACT_FILE, toolsThat } from '../contract/types.js';
import { UatError } from '../core/errors.js';
import { OWN_FOLDER } from '../core/files.js';
import { compact, deepEqual, type Json, pick } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { writeSealed } from '../core/seal.js';
import { words } from '../core/text.js';
import type { ToolServer } from '../mcp/types.js';
import { loadPlan } from '../plan/load.js';
import { testsIn } from '../plan/wiring.js';
import { claimFolder, newFolderName } from '../run/folder/folder.js';
import type { Root } from '../toolkit/root.js';

const SCENARIO_FOLDER = 'uat-scenarios';
const OF_A_STEP = ['tool', 'parameters', 'pass_criteria', 'store', 'requirement', 'because', 'covers'] as const;
/** What these ask for, a guest's scenario cannot do. */
const OF_A_PERSON = ['goal', 'together', 'for_each', 'answers', 'given', 'poll'] as const;

/** The files under the root. The client may have written any of them, so none permits anything. */
export class Workspace {
  readonly root: Root;
  readonly #options: PlanOptions;
  readonly #named: string | undefined;

  /** `options` has the contract of the file that the command line `named`, as it was at the start. */
  constructor(root: Root, options: PlanOptions, named?: string) {
    this.root = root;
    this.#options = options;
    this.#named = named;
  }

  /** The options of the command line, with what the contract says now. */
  async planOptions(): Promise<PlanOptions> {
    const file = this.#named ?? (await this.root.resolve(CONTRACT_FILE));
    const now = existsSync(file) ? await loadContract(file) : undefined;
    const { contract, exclude = [] } = this.#options;
    if (!now || deepEqual(compact(now) as Json, compact(contract ?? {}) as Json)) return this.#options;
    return { ...this.#options, guestContract: now, exclude: [...exclude, ...toolsThat('never', now)] };
  }

  async scenarios(): Promise<Scenario[]> {
    const folder = await this.root.resolve(SCENARIO_FOLDER);
    const names = existsSync(folder) ? (await readdir(folder)).filter((name) => /\.(ya?ml|json)$/.test(name)) : [];
    const all: Scenario[] = [];
    for (const name of names.sort()) {
      const tests = testsIn(await loadPlan(await this.root.existing(join(SCENARIO_FOLDER, name), 'scenario')));
      const odd = OF_A_PERSON.find((key) => tests.some((test) => test[key]));
      if (odd) {
        throw new UatError('INVALID_PLAN', `${SCENARIO_FOLDER}/${name} has "${odd}", which a scenario cannot have.`, {
          suggestion: 'Take it out, or move the file and run it with "mcp-uat test FILE".',
        });
      }
      for (const [scenario, own] of groupBy(tests, ({ scenario = name }) => scenario))
        all.push({ name: scenario, steps: own.map((test) => compact(pick(test, OF_A_STEP))) });
    }
    return all;
  }

  /** It replaces only a scenario of that name that nobody has edited. */
  async saveScenario(name: string, text: string): Promise<string> {
    const stem = words(name).join('-').toLowerCase().slice(0, 60) || 'scenario';
    const file = await this.root.resolve(join(SCENARIO_FOLDER, `${stem}.yaml`));
    await writeSealed(file, text, { name: 'scenarios', syntax: 'yaml' });
    return this.root.relative(file);
  }

  /** Starts the server, with a new folder for what is done on it. */
  async open(start: () => Promise<ToolServer>) {
    const server = await start();
    try {
      const folder = await claimFolder(await this.root.resolve(join(OWN_FOLDER, newFolderName())));
      return { server, folder, close: () => server.close().then(() => folder.release()) };
    } catch (thrown) {
      await server.close();
      throw thrown;
    }
  }
}
