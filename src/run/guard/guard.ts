import type { Json, JsonObject } from '../../core/json.js';
import { deepEqual, field, leavesOf } from '../../core/json.js';
import { asText, preview } from '../../core/json-text.js';
import { groupBy } from '../../core/lists.js';
import type { Variables } from '../../core/template.js';
import { referencesIn, variableName } from '../../core/template.js';
import { withDeadline } from '../../core/time.js';
import type { Tool } from '../../mcp/types.js';
import type { Bindings, CallBinding } from '../../plan/bindings.js';
import { isWrite } from '../../plan/bindings.js';
import { isGenerated } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import { ITEM, RUN_ID } from '../../plan/wiring.js';
import type { Ledger } from '../../results/files/ledger.js';
import type { TestResult } from '../../results/types.js';
import type { PlannedCall } from '../driver.js';
import type { Exchange, Supervisor } from '../supervisor.js';
import type { Errand, Post, Withheld } from './errand.js';
import { hasMarker, Lookout } from './lookout.js';
import { Ownership } from './ownership.js';
import type { Permissions } from './permissions.js';
import { isExcluded } from './permissions.js';
import type { Circumstances } from './rules.js';
import { namingsIn, objectionTo, surelyReads } from './rules.js';
import { Watch } from './watch.js';
import { contextOf } from './write.js';
import { WRITE_GRACE_MS, Writes, withheld } from './writes.js';
import { Written } from './written.js';

export interface GuardOptions {
  permissions: Permissions;
  /** What this run puts into the texts that it writes. */
  marker: string;
  ledger: Ledger;
  variables(): Variables;
  /** The names of the variables that are secret. */
  secrets: readonly string[];
  timeoutMs?: number;
  /** How many records of one kind may be there once deleting them has failed. The default is five. */
  mostStuck?: number;
  /** Guesses at the bindings of tools that the plan has none for. */
  draft?(tools: Tool[]): Promise<Bindings>;
}

/** The shortest marker that nobody else's text holds by chance. */
const SHORTEST_MARKER = 6;

/** The one way to the server's tools. It decides whether a call that we chose may be sent, and keeps track of what it does. */
export class Guard {
  readonly supervisor: Supervisor;
  readonly permissions: Permissions;
  readonly marker: string;
  readonly timeoutMs: number | undefined;
  readonly ledger: Ledger;
  readonly lookout: Lookout;
  readonly watch: Watch;
  readonly ownership: Ownership;
  readonly written: Written;
  readonly writes: Writes;
  readonly #options: GuardOptions;
  readonly #calls = new Map<string, CallBinding[]>();
  #drafted: Promise<void> | undefined;
  /** Ends the guard's own reads. */
  #signal: AbortSignal | undefined;
  #by = '';

  constructor(supervisor: Supervisor, options: GuardOptions) {
    const { permissions, ledger, variables, timeoutMs } = options;
    this.#options = options;
    this.supervisor = supervisor;
    this.permissions = permissions;
    this.timeoutMs = timeoutMs;
    this.ledger = ledger;
    this.marker = options.marker.length < SHORTEST_MARKER ? '' : options.marker;
    this.lookout = new Lookout({
      variables,
      tool: (name) => (isExcluded(name, permissions) ? undefined : supervisor.known(name)),
      ask: async (call) => {
        const signal = this.#signal;
        if (signal?.aborted || (await supervisor.ready(signal))) return undefined;
        return (await supervisor.send([call], this.#by, { timeoutMs, signal }))[0]?.outcome;
      },
    });
    this.watch = new Watch(this.lookout, this.marker);
    this.ownership = new Ownership(ledger, this.lookout, this.watch, () => this.life);
    this.written = new Written(this.marker);
    this.writes = new Writes(this, options.mostStuck);
    for (const bindings of ledger.bindings) this.#remember(bindings);
  }

  /** A guard for a replay, with a marker and variables of its own. It keeps what this one has learnt of the server. */
  fork(marker: string, variables: GuardOptions['variables']): Guard {
    const other = new Guard(this.supervisor, { ...this.#options, marker, variables });
    other.ownership.learnFrom(this.ownership);
    other.lookout.learnFrom(this.lookout);
    other.writes.harm = this.writes.harm;
    return other;
  }

  /** It changes whenever the server is started again. What a journal tells of is from life -1. */
  get life(): number {
    return this.supervisor.restarts.length;
  }

  /** Adds to what is known of the server. The bindings of a tool or resource replace its earlier ones. */
  bind({ calls = [], resources = {} }: Bindings): void {
    const differs = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
    const tools = [...groupBy(calls, ({ tool }) => tool)].filter(([tool, own]) => differs(this.#calls.get(tool), own));
    const kinds = Object.entries(resources).filter(([name, own]) => differs(this.lookout.resources.get(name), own));
    if (tools.length + kinds.length === 0) return;
    const news = { calls: tools.flatMap(([, own]) => own), resources: Object.fromEntries(kinds) };
    this.#remember(news);
    this.ledger.note({ type: 'bound', ...news });
    const { secrets, variables } = this.#options;
    const session = { variables: {}, secrets: [], ...this.ledger.session };
    const used = referencesIn(news.resources as Json)
      .map(variableName)
      .filter((name) => name !== ITEM && name !== RUN_ID);
    const open = used.filter((name) => !secrets.includes(name)).map((name) => [name, variables().get(name) ?? null]);
    const hidden = [...new Set([...session.secrets, ...used.filter((name) => secrets.includes(name))])];
    if (used.length > 0)
      this.ledger.note({
        type: 'session',
        variables: { ...session.variables, ...Object.fromEntries(open) },
        secrets: hidden,
      });
  }

  #remember({ calls = [], resources = {} }: Bindings): void {
    for (const [tool, own] of groupBy(calls, (binding) => binding.tool)) this.#calls.set(tool, own);
    for (const [name, own] of Object.entries(resources)) this.lookout.resources.set(name, own);
  }

  /** Binds the tools that the plan says nothing of, by guessing. */
  draft(): Promise<void> {
    this.#drafted ??= this.#options.draft?.(this.supervisor.tools).then(({ calls = [], resources = {} }) =>
      this.bind({
        calls: calls.filter(({ tool }) => !this.#calls.has(tool)),
        resources: Object.fromEntries(Object.entries(resources).filter(([name]) => !this.lookout.resources.has(name))),
      }),
    );
    return this.#drafted ?? Promise.resolve();
  }

  /** A person's test has said which field of this call's reply is the new record's key. That overrules a guess. */
  async learnKey(call: PlannedCall, key: string): Promise<void> {
    await this.draft();
    const { chooses, resource, ...binding } = this.bindingOf(call) ?? {};
    if (chooses === undefined || resource === undefined) return;
    const resources = { [resource]: { ...this.lookout.resources.get(resource), key } };
    this.bind({ calls: [{ ...binding, resource } as CallBinding], resources });
  }

  /**
   * Takes in a record that no create has made: one whose key has the marker in it, such as a file that a move has
   * renamed, or one that a write to its `parent` has made, if it reads back with the marker.
   */
  async adopt(
    resource: string,
    { id = null, ...context }: JsonObject,
    parent?: { resource: string; id: Json },
  ): Promise<void> {
    if (id === null || (!parent && (!hasMarker(asText(id), this.marker) || this.ownership.find(resource, id)))) return;
    const under = [(parent && this.ownership.find(parent.resource, parent.id))?.number ?? []].flat();
    const creation = { number: this.ledger.nextNumber(), by: this.#by, marker: this.marker, resource };
    await this.ownership.admit({ ...creation, context, under, label: {} }, { id });
  }

  /** Looks at a record after a call that has since turned out to be its delete. */
  async review(resource: string, id: Json): Promise<void> {
    const made = this.ownership.find(resource, id);
    if (made && !this.writes.hasTriedToDelete(made))
      await this.ownership.review(made, { succeeded: true, counts: true });
  }

  bindingOf({ tool, parameters }: PlannedCall): CallBinding | undefined {
    const fits = ({ when = {} }: CallBinding) =>
      Object.entries(when).every(([key, value]) => deepEqual(field(parameters, key), value));
    return this.#calls.get(tool.name)?.find(fits);
  }

  /** Whether a tool is known to change nothing. One that says nothing may write. */
  onlyReads(name: string): boolean {
    if (this.supervisor.isRequest(name)) return true;
    const tool = this.supervisor.known(name);
    return tool !== undefined && surelyReads(tool, this.#calls.get(tool.name)?.find(isWrite), this.permissions);
  }

  /** Sends the calls at the same moment, or none of them. One that may have reached the server is never sent again. */
  async send(calls: PlannedCall[], errand: Errand): Promise<Exchange[] | Withheld> {
    const { by, signal, timeoutMs, answers, omitArguments } = errand;
    const post = (until?: AbortSignal) =>
      this.supervisor.send(calls, by, { timeoutMs, answers, omitArguments, signal: until });
    this.attend(by, signal);
    for (let attempt = 0; ; attempt++) {
      const sent = await this.#dispatch(calls, errand, post);
      // What was proved of a key may not hold after a restart, so the calls are judged again.
      const isUnsent = Array.isArray(sent) && sent.every(({ outcome }) => outcome.kind === 'unsent');
      if (!isUnsent || attempt > 0 || (await this.supervisor.ready(signal))) return sent;
    }
  }

  /** Says on whose behalf, and until when, the guard makes its own reads. */
  attend(by: string, signal: AbortSignal | undefined): void {
    this.#by = by;
    this.#signal = signal;
  }

  /** Takes in a test's result. One from a journal is `past`. */
  absorb(test: TestCase, result: TestResult, { past = false } = {}): void {
    const things = result.deleted ? this.written.removed(result) : [];
    for (const handle of Object.values(isGenerated(test) ? {} : (result.deleted ?? {})).flat())
      this.writes.noteDeletion(Object.values(handle));
    const tool = things.length > 0 ? this.supervisor.known(test.tool) : undefined;
    if (tool && !past && !isGenerated(test))
      for (const { parameters } of result.calls ?? [result])
        this.written.deletions.push({ call: { tool, parameters: parameters ?? {} }, things });
    const mayHaveMade = (result.created || result.variables_stored) && !test.goal && !this.onlyReads(test.tool);
    if ((mayHaveMade || (result.created && !test.goal)) && !isGenerated(test))
      this.written.made(result, past ? -1 : this.life);
  }

  /** What the rules need to know, with the tools of a goal allowed. */
  circumstances(offered?: Errand['offered']): Circumstances {
    const include = [...(this.permissions.include ?? []), ...(offered?.tools ?? [])];
    return {
      permissions: { ...this.permissions, include },
      isMarked: (text) => hasMarker(text, this.marker),
      isOurs: (resource, value) =>
        this.ownership.find(resource, value) !== undefined || this.written.vouchesFor(value, this.life),
      isField: (resource, name) => this.ownership.isField(resource, name),
    };
  }

  #dispatch(calls: PlannedCall[], errand: Errand, post: Post): Promise<Exchange[] | Withheld> {
    if (!errand.written) return this.#sendChosen(calls, errand, post);
    const writers = calls.filter(({ tool }) => !this.onlyReads(tool.name));
    return writers.length === 0 ? post(errand.signal) : this.#sendWritten(writers, errand, post);
  }

  async #sendChosen(calls: PlannedCall[], errand: Errand, post: Post): Promise<Exchange[] | Withheld> {
    if (errand.offered && !errand.cleanup) await this.draft();
    const known = this.circumstances(errand.offered);
    const tools = calls.filter(({ tool }) => !this.supervisor.isRequest(tool.name));
    for (const call of tools) {
      const objection = objectionTo(call, this.bindingOf(call), known);
      if (objection) return withheld(call, objection);
    }
    const isSafe = (call: PlannedCall) => surelyReads(call.tool, this.bindingOf(call), this.permissions);
    return tools.every(isSafe) ? post(errand.signal) : this.writes.send(calls, errand, post);
  }

  /** It goes as written, unless it would write to an id from before a restart that is not known to be ours still. */
  async #sendWritten(writers: PlannedCall[], errand: Errand, post: Post): Promise<Exchange[] | Withheld> {
    const stale = this.permissions.disposable
      ? []
      : this.written.staleAmong(errand.written ?? [], this.life).map(asText);
    if (stale.length > 0) await this.draft();
    for (const call of stale.length > 0 ? writers : []) {
      const binding = this.bindingOf(call);
      const named = (binding ? namingsIn(call.parameters, binding) : []).filter(({ value }) =>
        stale.includes(asText(value)),
      );
      const isLoose =
        named.length === 0 && errand.cleanup && leavesOf(call.parameters).some((leaf) => stale.includes(asText(leaf)));
      if (isLoose) return { ...withheld(call, unprovable(stale[0] ?? '')), moot: false };
      for (const { resource, value } of named) {
        const sight = await this.lookout.look(resource, { id: value, ...contextOf(call, binding) }, this.marker);
        const standing = this.written.learn(value, sight, this.life);
        if (standing === 'unproved') return withheld(call, unprovable(value));
        if (standing === 'theirs')
          return {
            ...withheld(call, `${preview(value)} has been somebody else's record since the server started again`),
            moot: true,
          };
      }
    }
    this.watch.forget();
    return errand.claims ? withDeadline({ signal: errand.signal, graceMs: WRITE_GRACE_MS }, post) : post(errand.signal);
  }
}

const unprovable = (value: Json) =>
  `the server has started again, and nothing shows that ${preview(value)} is still this run's record. Put \${RUN_ID} in a text of it`;
