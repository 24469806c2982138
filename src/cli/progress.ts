import type { PlannerEvent } from '../agents/planner.js';
import { stringifyJson } from '../core/json-text.js';
import { count, oneLine } from '../core/text.js';
import { painter, testLine } from '../report/table.js';
import { spending } from '../report/wording.js';
import type { RunEvent } from '../results/events.js';
import { type Io, screenOf } from './io.js';

const BATCH_MS = 50;

/** Progress on stderr. A terminal gets one line that updates, plus what did not pass; a log gets a line a test. */
export class Progress {
  readonly #stream: Io['stderr'];
  readonly #screen: ReturnType<typeof screenOf>;
  readonly #waiting: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #statusShown = false;
  #done = 0;
  #total = 0;
  #dryRun = false;

  constructor({ stderr, env }: Io) {
    this.#stream = stderr;
    this.#screen = screenOf(stderr, env);
  }

  readonly onPlannerEvent = (event: PlannerEvent): void => {
    if (event.type === 'plan:start')
      this.line(`Planning ${oneLine(event.server_name, 60)}: ${count(event.tool_count, 'tool')}`);
    else if (event.type === 'plan:call') this.#status(`exploring, call ${event.calls}: ${event.tool}`);
    else if (event.type === 'plan:usage') this.line(`Planning with Claude: ${spending(event.usage)}`);
    else if (event.type === 'plan:end')
      this.line(`Planned ${count(event.test_count, 'test')}, after ${count(event.calls, 'exploring call')}`);
  };

  /** What `onRunEvent` needs to hear. Each event that is heard costs a copy. */
  get runEvents(): RunEvent['type'][] {
    const always = [
      'run:start',
      'run:resume',
      'phase:start',
      'test:end',
      'server:restart',
      'warning',
      'run:end',
    ] as const;
    return [...always, ...(this.#screen.live ? ['test:start' as const] : [])];
  }

  readonly onRunEvent = (event: RunEvent): void => {
    const { live, color } = this.#screen;
    switch (event.type) {
      case 'run:start':
        this.#total = event.total_tests;
        this.#dryRun = event.metadata.dry_run ?? false;
        this.line(`Running ${count(event.total_tests, 'test')} against ${oneLine(event.metadata.server_name, 60)}`);
        break;
      case 'run:resume':
        this.#total = event.total_tests;
        this.#done = event.finished_tests;
        this.line(
          `Resuming after ${this.#done} of ${count(this.#total, 'test')} against ${oneLine(event.server_name, 60)}`,
        );
        break;
      case 'phase:start':
        if (!live || this.#dryRun)
          this.line(painter(color)('bold', `${event.phase.id} ${oneLine(event.phase.name, 80)}`));
        break;
      case 'test:start':
        this.#status(`[${++this.#done}/${this.#total}] ${event.test.id}  ${event.test.name}`);
        break;
      case 'test:end': {
        const { id, tool, parameters, status } = event.result;
        if (this.#dryRun) this.line(`  ${id}  ${oneLine(`${tool} ${stringifyJson(parameters ?? {})}`, 400)}`);
        else if (!live || status === 'fail' || status === 'error') this.#soon(testLine(event.result, this.#screen));
        break;
      }
      case 'server:restart':
        this.line(`Restarted the server. ${oneLine(event.restart.reason)}`);
        break;
      case 'warning':
        // The report has every warning. These cannot wait: the user may want to stop and mend the token.
        if (event.warning.code.startsWith('tracker_')) this.line(oneLine(event.warning.message, 2000));
        break;
      case 'run:end':
        this.line('');
        break;
    }
  };

  line(text: string): void {
    this.clear();
    this.#stream.write(`${text}\n`);
  }

  /** Writes what is waiting, and removes the status. */
  clear(): void {
    const waiting = this.#waiting.splice(0).join('');
    clearTimeout(this.#timer);
    if (this.#statusShown) this.#stream.write('\r\u001b[K');
    this.#statusShown = false;
    if (waiting) this.#stream.write(waiting);
  }

  /** A write for each of thousands of tests would take longer than the tests. */
  #soon(text: string): void {
    if (this.#waiting.push(`${text}\n`) === 1) this.#timer = setTimeout(() => this.clear(), BATCH_MS);
  }

  #status(text: string): void {
    const { live, color, width = 80 } = this.#screen;
    if (!live) return;
    this.#stream.write(`\r\u001b[K${painter(color)('dim', oneLine(text, Math.max(10, width - 8)))}`);
    this.#statusShown = true;
  }
}
