import { isObject, type Json } from '../core/json.js';
import type { Redactor } from '../core/redaction.js';
import type { Warning } from '../plan/types.js';
import type { RunEvent, RunEventBody } from '../results/events.js';
import { ResultsFold } from '../results/fold.js';
import type { RunResults } from '../results/types.js';
import type { Bodies } from './bodies.js';

/** Fields that hold outside data, where a secret may be anywhere. */
const DATA = new Set([
  'parameters',
  'response',
  'variables_stored',
  'created',
  'deleted',
  'handle',
  'inputSchema',
  'outputSchema',
  'annotations',
  'execution',
]);
/** Fields that only we write. A secret that happens to be `pass` must not turn a status into `[redacted]`. */
const OURS =
  /^(type|status|mode|execution_mode|severity|kind|code|failure_kind|decided_by|driver|transport|role|base64|mime_type|provider|action|fingerprint|plan_digest|run_id|at|\w+_at|after|after_test|caused_by|phase_id|test_ids?|id)$/;

/** The one way out of a run: every event is stamped, cleared of secrets, folded into the results and passed on. */
export class Recorder {
  readonly #runId: string;
  readonly #redactor: Redactor;
  readonly #listener: (event: RunEvent) => void;
  readonly #bodies: Bodies | undefined;
  readonly #warned = new Set<string>();
  #fold: ResultsFold | undefined;
  #ended = false;

  constructor(runId: string, redactor: Redactor, listener: (event: RunEvent) => void, bodies?: Bodies) {
    this.#bodies = bodies;
    this.#runId = runId;
    this.#redactor = redactor;
    this.#listener = listener;
  }

  readonly emit = (body: RunEventBody): void => {
    // A listener may reject long after the run, and the results that were returned cannot say so.
    if (this.#ended) return;
    this.#ended = body.type === 'run:end';
    const clean = this.#redactor.active ? (this.#redact(body as unknown as Json) as unknown as RunEventBody) : body;
    const event = Object.assign({}, clean, { run_id: this.#runId, at: new Date().toISOString() }) as RunEvent;
    if (event.type === 'test:end' && this.#bodies) event.result = this.#bodies.lighten(event.result);
    this.#apply(event);
    this.#listener(event);
  };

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

  #redact(value: Json): Json {
    if (typeof value === 'string') return this.#redactor.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#redact(item));
    if (!isObject(value)) return value;
    const clean = (key: string, item: Json) => {
      if (DATA.has(key)) return this.#redactor.data(item);
      return OURS.test(key) ? item : this.#redact(item);
    };
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clean(key, item)]));
  }
}

function keyOf({ code, tool, message }: Warning): string {
  return [code, tool, code === 'unflagged_error' ? '' : message].join('\n');
}
