import type { Operation } from '../../../contract/operations.js';
import { type Call, operationOf } from '../../../contract/types.js';
import { compact, deepEqual, field, type Json, type JsonObject, mapStrings } from '../../../core/json.js';
import { didYouMean } from '../../../core/suggest.js';
import { referencesIn, VARIABLE_NAME, variableName } from '../../../core/template.js';
import { parseCriterion } from '../../../criteria/parse.js';
import type { Tool } from '../../../mcp/types.js';
import type { Bindings } from '../../../plan/bindings.js';
import type { TestCase } from '../../../plan/types.js';
import { ITEM, RUN_ID } from '../../../plan/wiring.js';
import { BY_PLANNING, type TestResult } from '../../../results/types.js';
import { directDriver } from '../../../run/driver.js';
import { valuesAt } from '../../../run/guard/arguments.js';
import { tidy } from '../../../run/guard/sweep.js';
import { runTest } from '../../../run/tests/runner.js';
import { contextOf } from '../bindings.js';
import type { AnyStudy } from '../confirm/study.js';
import type { Guarded } from '../guarding.js';
import { listOf, parameterSource } from '../model.js';
import { whyNever } from '../permissions.js';
import { asTest } from '../prober.js';
import { setAt } from '../scripts/compose.js';
import { EITHER, type Sketch, SUCCEEDS } from '../scripts/sketch.js';
import { guestBindings, isRemote } from './reach.js';
import { Objection, type Scenario, type ScenarioStep } from './scenario.js';

/** Makes the calls that somebody chooses who is neither the user nor a law: Claude, or a coding agent. All pass the guard. */
export class Guest {
  readonly bindings: Required<Bindings>;
  readonly #study: AnyStudy;
  readonly #host: Guarded;
  readonly #timeoutMs: number | undefined;
  /** Where the single calls are made, which build on each other. */
  #visit: Guarded | undefined;

  constructor(study: AnyStudy, host: Guarded, timeoutMs?: number) {
    this.#study = study;
    this.#host = host;
    this.#timeoutMs = timeoutMs;
    this.bindings = guestBindings(study);
  }

  /** Every tool that the user has allowed, whether or not a call of it has worked. */
  get tools(): Tool[] {
    return [...new Set(this.#study.open.map(({ tool }) => tool))];
  }

  /**
   * Makes one call. What it creates and stores lasts until `leave`.
   *
   * @throws Objection
   */
  async call(step: ScenarioStep, signal?: AbortSignal): Promise<TestResult> {
    this.#visit ??= this.#open();
    const stored = [...this.#visit.state.variables.keys()].filter((name) => !this.#isReserved(name));
    const sketch = this.#sketch({ ...step, pass_criteria: [EITHER] }, new Set(stored));
    return this.#run({ ...sketch, scenario: BY_PLANNING, mode: 'edge_case' }, this.#visit, signal);
  }

  /** Keeps a value for later calls. */
  store(name: string, value: Json): void {
    this.#checkName(name);
    this.#visit?.state.absorb({ store: { [name]: '' } } as TestCase, { variables_stored: { [name]: value } });
  }

  /** Removes what the single calls have made. */
  async leave(): Promise<void> {
    if (this.#visit) await this.#close(this.#visit);
    this.#visit = undefined;
  }

  /**
   * A scenario as tests. `number` tells its texts from those of the others in one run.
   *
   * @throws Objection
   */
  sketchesOf({ name, steps }: Scenario, number = 0): Sketch[] {
    const known = new Set<string>();
    const sketches: Sketch[] = [];
    for (const step of steps) {
      const own = mapStrings(step as Json, (text) => text.replaceAll(`\${${RUN_ID}}`, `$&s${number}x`)) as ScenarioStep;
      const sketch = this.#sketch(own, known);
      const vague = sketch.pass_criteria.find((sentence) => !parseCriterion(sentence));
      if (vague) throw new Objection(`no rule reads the criterion "${vague}". Reword it in one of the listed forms`);
      for (const stored of Object.keys(step.store ?? {})) known.add(stored);
      sketches.push({ ...sketch, name: `${name}: ${step.tool}`, scenario: name, needs: sketches.slice(-1) });
    }
    return sketches;
  }

  /** Runs tests on fresh records, up to the first that does not pass, and removes what they made. */
  async try(sketches: readonly Sketch[], signal?: AbortSignal): Promise<TestResult[]> {
    const own = this.#open();
    const results: TestResult[] = [];
    for (const sketch of sketches)
      if (results.every(({ status }) => status === 'pass')) results.push(await this.#run(sketch, own, signal));
    await this.#close(own);
    return results;
  }

  #open(): Guarded {
    const own = this.#host.fork();
    own.guard.bind(this.bindings);
    own.guard.supervisor.renewAllowance();
    return own;
  }

  async #close({ guard }: Guarded): Promise<void> {
    await tidy(guard, [BY_PLANNING]);
    this.#host.guard.writes.harm ??= guard.writes.harm;
  }

  async #run(sketch: Sketch, { guard, state }: Guarded, signal?: AbortSignal): Promise<TestResult> {
    const { supervisor } = guard;
    guard.writes.harm ??= this.#host.guard.writes.harm ?? this.#visit?.guard.writes.harm;
    const context = { guard, supervisor, state, driver: directDriver, timeoutMs: this.#timeoutMs, signal };
    const result = await runTest(asTest(sketch), context);
    // A plan may leave out a check that cannot be made. A guest has to know.
    const unmade = result.status === 'pass' && result.skip_reason?.replace(/^[^:]*:/, 'The call was not made:');
    return unmade ? { ...result, status: 'error', error_details: unmade } : result;
  }

  #sketch(
    { tool, parameters: given = {}, pass_criteria = [], ...rest }: ScenarioStep,
    known: ReadonlySet<string>,
  ): Sketch {
    const op = this.#operation(tool, given);
    // Any other variable may be one of the user's secrets.
    const used = referencesIn([given, pass_criteria, rest.store ?? {}]).map(variableName);
    const stray = used.find((name) => name !== RUN_ID && name !== 'parameters' && !known.has(name));
    if (stray) throw new Objection(`no earlier step stores \${${stray}}`);
    for (const name of Object.keys(rest.store ?? {})) this.#checkName(name);
    if (isRemote(given))
      throw new Objection(
        'the parameters hold an address that is not loopback, or an e-mail address outside example.com',
      );
    const parameters = structuredClone(given);
    const foreign = this.bindings.calls.flatMap((each) => (each.tool === tool && each.foreign) || []);
    // The user's value may name a record that is not ours. That is no licence for any other.
    for (const { label, path, given: value, required } of op.parameters)
      if (value !== undefined && (valuesAt(given, label).length > 0 ? foreign.includes(label) : required))
        setAt(parameters, path, value);
    const isRefused = pass_criteria.some((sentence) => parseCriterion(sentence)?.outcome === 'error');
    return compact<Sketch>({
      ...rest,
      name: tool,
      tool,
      mode: isRefused ? 'negative' : 'happy_path',
      parameters,
      pass_criteria: pass_criteria.length > 0 ? pass_criteria : [SUCCEEDS],
      creates: this.#creates(op),
      needs: [],
    });
  }

  #operation(tool: string, parameters: JsonObject): Operation {
    const { open, model } = this.#study;
    const all = [...model.operations.values()];
    const own = all.filter((op) => op.tool.name === tool);
    const fits = ({ when }: Operation) =>
      Object.entries(when).every(([key, value]) => deepEqual(field(parameters, key), value));
    const [op] = own.filter(fits).toSorted((a, b) => Object.keys(b.when).length - Object.keys(a.when).length);
    if (op && open.includes(op)) return op;
    if (own.length === 0) {
      const names = all.map(({ tool }) => tool.name);
      throw new Objection(`the server has no tool "${tool}". ${didYouMean(tool, names)}`.trim().replace(/\.$/, ''));
    }
    if (!op) throw new Objection(`the parameters select none of ${own.map(({ name }) => name).join(', ')}`);
    const { reason = 'nothing says that it only reads', fix = '--allow-writes' } =
      whyNever(op, model.permissions) ?? {};
    throw new Objection(`${op.name} may not be called: ${reason}. Only the user can allow it, with: ${fix}`);
  }

  /** Where the guard finds the key of what a call makes. */
  #creates(op: Operation): Sketch['creates'] {
    const { model } = this.#study;
    const isIt = (call: Call) => operationOf(call) === op.name && model.placeOf(call)?.role === 'create';
    const call = model.resourceCalls.find(isIt);
    const resource = call && model.placeOf(call)?.resource;
    if (!resource || !call.id || call.id_from || model.isPiece(resource)) return undefined;
    const marker = `\${${call.id.startsWith('/') ? RUN_ID : parameterSource(call.marker ?? '')}}`;
    return { [listOf(resource)]: { id: call.id.replace('$marker', () => marker), ...contextOf(model, call) } };
  }

  #isReserved(name: string): boolean {
    const lists = [...this.#study.model.resources.values()].map(listOf);
    return name === ITEM || name.startsWith('SEED') || lists.includes(name) || this.#host.state.variables.has(name);
  }

  #checkName(name: string): void {
    if (!VARIABLE_NAME.test(name) || this.#isReserved(name))
      throw new Objection(`no value can be stored as "${name}". Choose another name`);
  }
}
