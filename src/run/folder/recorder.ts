import { isObject, type Json, type JsonObject, setField } from '../../core/json.js';
import type { Redactor } from '../../core/secrets/redaction.js';
import { timestamp } from '../../core/time.js';
import type { Warning } from '../../plan/types.js';
import type { RunEvent, RunEventBody } from '../../results/events.js';
import { ResultsFold } from '../../results/fold.js';
import type { RunResults } from '../../results/types.js';
import type { Bodies } from './bodies.js';

/** Fields that hold outside data, where a secret may be anywhere. */
const DATA = new Set([
  'parameters',
  'response',
  'variables_stored',
  'created',
  'deleted',
  'handle',
  'gives',
  'inputSchema',
  'outputSchema',
  'annotations',
  'execution',
  'listing',
]);
/** Fields that only we write. A secret that happens to be `pass` must not turn a status into `[redacted]`. */
const OURS =
  /^(type|status|mode|execution_mode|severity|kind|code|failure_kind|decided_by|written_by|driver|transport|revision|role|base64|mime_type|provider|action|fingerprint|plan_digest|run_id|at|\w+_at|after|context|checks|law|tests|after_test|caused_by|phase_id|test_ids?|id)$/;
/** Fields that name things, or repeat the plan or what is already clean. Issues and known failures go by these. */
const LABELS =
  /^(name|tool|subject|again|wording|category|server_name|address|defined_in|env|headers|plan_file|scope|criterion|goal|fix|draft|issue|list)$/;

const kinds = new Map<string, 'data' | 'ours' | 'label' | 'text'>();

function kindOf(key: string) {
  const known = kinds.get(key);
  if (known) return known;
  const kind = DATA.has(key) ? 'data' : OURS.test(key) ? 'ours' : LABELS.test(key) ? 'label' : 'text';
  // The keys of a server's own definitions are not remembered without end.
  if (kinds.size < 1000) kinds.set(key, kind);
  return kind;
}

/** The one way out of a run: every event is stamped, cleared of secrets, folded into the results and passed on. */
export class Recorder {
  readonly #runId: string;
  readonly #redactor: Redactor;
  readonly #listener: (event: RunEvent, mayWait: boolean) => void;
  readonly #bodies: Bodies | undefined;
  readonly #warned = new Set<string>();
  #fold: ResultsFold | undefined;
  #ended = false;

  constructor(
    runId: string,
    redactor: Redactor,
    listener: (event: RunEvent, mayWait: boolean) => void,
    bodies?: Bodies,
  ) {
    this.#bodies = bodies;
    this.#runId = runId;
    this.#redactor = redactor;
    this.#listener = listener;
  }

  /** An event that `mayWait` is of a test that only reads. A crash may lose it, since such a test is simply run again. */
  readonly emit = (body: RunEventBody, mayWait = false): void => {
    // A listener may reject long after the run, and the results that were returned cannot say so.
    if (this.#ended) return;
    this.#ended = body.type === 'run:end';
    const event = Object.assign(this.clean(body), { run_id: this.#runId, at: timestamp() }) as RunEvent;
    if (event.type === 'test:end' && this.#bodies) event.result = this.#bodies.lighten(event.result);
    this.#apply(event);
    this.#listener(event, mayWait);
  };

  /** A copy without secrets. What is cut short must be cleaned first, since half a secret is not recognised. */
  clean<T extends object>(value: T): T {
    return this.#redact(value as Json, this.#redactor.text) as T;
  }

  /** Takes in the events of a journal, and passes none on. */
  replay(events: readonly RunEvent[]): void {
    for (const event of events) {
      this.#apply(event);
      if (event.type === 'warning') this.#warned.add(keyOf(event.warning));
    }
  }

  /** Warns once of each thing. A tool that never flags its errors is one thing. */
  readonly warn = (warning: Warning): void => {
    const key = keyOf(warning);
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.emit({ type: 'warning', warning });
  };

  results(): RunResults {
    if (!this.#fold) throw new Error('The run has not started.');
    return this.#fold.results();
  }

  #apply(event: RunEvent): void {
    if (event.type === 'run:start') this.#fold = new ResultsFold(event);
    this.#fold?.apply(event);
  }

  #redact(value: Json, hide: (text: string) => string): Json {
    if (typeof value === 'string') return hide(value);
    if (Array.isArray(value)) return value.map((item) => this.#redact(item, hide));
    if (!isObject(value)) return value;
    const clean: JsonObject = {};
    for (const key in value) {
      const item = value[key] as Json;
      const kind = kindOf(key);
      // A finding lists the names of tools. The server's own list has their descriptions too.
      const isLabel = kind === 'label' || (key === 'tools' && 'fingerprint' in value);
      if (kind === 'data') setField(clean, key, this.#redactor.data(item));
      else setField(clean, key, kind === 'ours' ? item : this.#redact(item, isLabel ? this.#redactor.label : hide));
    }
    return clean;
  }
}

function keyOf({ code, tool, message }: Warning): string {
  return [code, tool, code === 'unflagged_error' ? '' : code === 'question' ? message.split('?')[0] : message].join(
    '\n',
  );
}
