import { sizeOf } from '../../core/json.js';
import { substitute } from '../../core/template.js';
import { parseCriterion } from '../../criteria/parse.js';
import type { TestCase } from '../../plan/types.js';
import { validate } from '../../schema/validate.js';
import type { PlannedCall } from '../driver.js';
import type { Errand, Withheld } from '../guard/errand.js';
import type { Guard } from '../guard/guard.js';
import type { RunState } from '../state.js';
import type { Exchange, Supervisor } from '../supervisor.js';
import { errandOf } from './errand.js';

/** The fields of a test that is one call and its criteria. Any other may tie it to its neighbour, or make more calls. */
const PLAIN: ReadonlySet<string> = new Set<keyof TestCase>([
  'id',
  'name',
  'tool',
  'parameters',
  'pass_criteria',
  'warn_criteria',
  'mode',
  'isolation',
  'critical',
  'severity',
  'execution_mode',
  'notes',
  'because',
  'covers',
  'requirement',
]);
/** The time that judging takes counts towards the next call, so it must be too short to matter. */
const LARGEST_REPLY = 250_000;
const SHORTEST_TIMEOUT_MS = 5000;

/** What sending a call needs of a test's context. */
interface Sender {
  supervisor: Supervisor;
  guard: Guard;
  state: RunState;
  timeoutMs?: number;
  signal?: AbortSignal;
}

interface Ready {
  test: TestCase;
  call: PlannedCall;
  errand: Errand;
}

interface Sent extends Ready {
  answer: Promise<Exchange[] | Withheld>;
}

/**
 * Sends a test's call as soon as the test before it is answered, so that the server works while that answer is judged
 * and recorded. Both tests only read, and no verdict could change the call: the server sees what it would have seen.
 */
export class Ahead {
  /** The test after the one that is running, if it is due to run. */
  next: TestCase | undefined;
  #sent: Sent | undefined;
  #ready: Ready | undefined;

  /** The call of this test, if it is on its way. The next is made ready while the server works. */
  take(test: TestCase, context: Sender): Sent | undefined {
    if (this.#sent?.test !== test) return undefined;
    this.#ready = readied(this.next, context);
    return this.#sent;
  }

  /** Is told of a test's answer, before anything is made of it. */
  follow(test: TestCase, [exchange]: Exchange[], context: Sender): void {
    const { supervisor, guard, signal } = context;
    if (signal?.aborted || !supervisor.server.alive || supervisor.server.toolsChanged) return;
    const ready = this.#sent?.test === test ? this.#ready : isPlainRead(test, context) && readied(this.next, context);
    if (!ready || !exchange || !endsItsTest(exchange)) return;
    const { call, errand } = ready;
    // A spread here makes a long run measurably slower.
    this.#sent = { test: ready.test, call, errand, answer: guard.send([call], errand) };
  }
}

/** The call of a test, if it may be sent early. */
function readied(test: TestCase | undefined, context: Sender): Ready | undefined {
  const { supervisor, state, timeoutMs = SHORTEST_TIMEOUT_MS } = context;
  if (!test || timeoutMs < SHORTEST_TIMEOUT_MS || !isPlainRead(test, context)) return undefined;
  const { parameters, pass_criteria, warn_criteria = [] } = test;
  const tool = supervisor.known(test.tool);
  if (!tool || pass_criteria.length === 0 || pass_criteria.some(isTimed) || warn_criteria.some(isTimed))
    return undefined;
  if (state.whyMissing([parameters, pass_criteria, warn_criteria], state.variables, false)) return undefined;
  const call = { tool, parameters: substitute(parameters, state.variables) };
  return { test, call, errand: errandOf(test, state.variables, context) };
}

const isTimed = (sentence: string) => parseCriterion(sentence)?.isTimed;

function isPlainRead(test: TestCase, { supervisor, guard }: Sender): boolean {
  for (const key in test) if (!PLAIN.has(key)) return false;
  return !supervisor.isRequest(test.tool) && guard.onlyReads(test.tool);
}

/** A fault leads to a ping or a restart, a breach of a schema to a new list of tools, and an error to a look at stderr. */
function endsItsTest({ call: { tool }, outcome }: Exchange): boolean {
  if (outcome.kind !== 'result' || outcome.result.isError || sizeOf(outcome.result) > LARGEST_REPLY) return false;
  if (tool.outputSchema === undefined) return true;
  const { structuredContent } = outcome.result;
  return structuredContent !== undefined && validate(tool.outputSchema, structuredContent).kind !== 'invalid';
}
