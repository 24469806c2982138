import type { PlannerEvent } from '../../agents/planner.js';
import { stringifyJson } from '../../core/json-text.js';
import { count, oneLine } from '../../core/text.js';
import { notesOf } from '../../report/finding-text.js';
import { outcomes, testLine } from '../../report/formats/table.js';
import { painter, type Screen, spread } from '../../report/formats/terminal.js';
import { MARKS, spending } from '../../report/wording.js';
import { countStatuses } from '../../results/analysis/coverage.js';
import type { RunEvent } from '../../results/events.js';
import type { Finding } from '../../results/finding.js';
import type { TestResult } from '../../results/types.js';
import { worstStatus } from '../../results/verdict.js';
import { type Io, screenOf } from '../io.js';

const BATCH_MS = 50;
/** How often a log hears of long work that has no lines of its own. */
const HEARTBEAT_MS = 5000;

/** `✗ update_note loses the new title      high · 4 tests`. */
export function findingLine(finding: Finding, screen: Screen): string {
  const { paint } = screen;
  return spread(
    `${paint('fail', MARKS.fail)} ${oneLine(finding.title)}`,
    paint('dim', notesOf(finding).join(' · ')),
    screen,
  );
}

/**
 * Progress on stderr. A terminal gets one line that updates, plus the phases that did not pass. A log gets a line for
 * each phase and each finding. `verbose` adds one for each test.
 */
export class Progress {
  readonly #stream: Io['stderr'];
  readonly #screen: Screen;
  readonly #live: boolean;
  readonly #verbose: boolean;
  readonly #waiting: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #statusShown = false;
  #phase = { name: '', tests: [] as Pick<TestResult, 'status'>[] };
  #counts = { done: 0, total: 0, failed: 0, findings: 0, filed: 0 };
  #heartbeat = 0;
  #dryRun = false;

  constructor({ stderr, env }: Io, verbose = false) {
    const { color, live, width = 100 } = screenOf(stderr, env);
    this.#stream = stderr;
    this.#screen = { paint: painter(color), width };
    this.#live = live;
    this.#verbose = verbose;
  }

  readonly onPlannerEvent = (event: PlannerEvent): void => {
    if (event.type === 'plan:start')
      this.line(`Planning ${oneLine(event.server_name, 60)}: ${count(event.tool_count, 'tool')}`);
    else if (event.type === 'plan:call') this.#status(`exploring, call ${event.calls}: ${event.tool}`);
    else if (event.type === 'plan:usage') this.line(`Planning with Claude: ${spending(event.usage)}`);
    else if (event.type === 'plan:end' && event.test_count > 0)
      this.line(`Planned ${count(event.test_count, 'test')}, after ${count(event.calls, 'exploring call')}`);
  };

  readonly onRunEvent = (event: RunEvent): void => {
    const counts = this.#counts;
    switch (event.type) {
      case 'run:start':
        counts.total = event.total_tests;
        this.#dryRun = event.metadata.dry_run ?? false;
        this.line(`Running ${count(event.total_tests, 'test')} against ${oneLine(event.metadata.server_name, 60)}`);
        break;
      case 'run:resume':
        counts.total = event.total_tests;
        counts.done = event.finished_tests;
        this.line(
          `Resuming after ${counts.done} of ${count(counts.total, 'test')} against ${oneLine(event.server_name, 60)}`,
        );
        break;
      case 'phase:start':
        this.#phase = { name: oneLine(`${event.phase.id} ${event.phase.name}`, 80), tests: [] };
        if (this.#dryRun) this.line(this.#screen.paint('bold', this.#phase.name));
        break;
      case 'test:start': {
        if (!this.#live) break;
        const failed = counts.failed > 0 ? `, ${counts.failed} failed` : '';
        this.#status(`[${++counts.done}/${counts.total}${failed}] ${event.test.id}  ${event.test.name}`);
        break;
      }
      case 'test:end': {
        const { id, tool, parameters, status } = event.result;
        this.#phase.tests.push({ status });
        if (status === 'fail') counts.failed++;
        if (this.#dryRun) this.line(`  ${id}  ${oneLine(`${tool} ${stringifyJson(parameters ?? {})}`, 400)}`);
        else if (this.#verbose) this.#soon(`  ${testLine(event.result, this.#screen)}`);
        break;
      }
      case 'phase:end':
        if (!this.#dryRun) this.#endPhase();
        break;
      case 'replay:start':
        this.#working(`Replaying failures: ${event.number} of ${event.total}`);
        break;
      case 'finding:made':
        counts.findings++;
        if (!this.#live) this.#soon(findingLine(event.finding, this.#screen));
        break;
      case 'issue:filed':
        if (counts.filed === 0) this.#heartbeat = 0;
        this.#working(`Filing issues: ${++counts.filed} of ${Math.max(counts.filed, counts.findings)}`);
        break;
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

  #endPhase(): void {
    const { paint } = this.#screen;
    const counts = countStatuses(this.#phase.tests);
    const worst = worstStatus(this.#phase.tests);
    if (!worst || (worst === 'pass' && this.#live && !this.#verbose)) return;
    this.#soon(spread(`${paint(worst, MARKS[worst])} ${this.#phase.name}`, outcomes(counts, paint), this.#screen));
  }

  /** A step of work that may have thousands. A log gets the first, and then one now and again. */
  #working(text: string): void {
    this.#status(text);
    if (this.#live || Date.now() < this.#heartbeat) return;
    this.#heartbeat = Date.now() + HEARTBEAT_MS;
    this.line(text);
  }

  /** A write for each of thousands of tests would take longer than the tests. */
  #soon(text: string): void {
    if (this.#waiting.push(`${text}\n`) === 1) this.#timer = setTimeout(() => this.clear(), BATCH_MS);
  }

  #status(text: string): void {
    const { paint, width } = this.#screen;
    if (!this.#live) return;
    this.#stream.write(`\r\u001b[K${paint('dim', oneLine(text, Math.max(10, width - 8)))}`);
    this.#statusShown = true;
  }
}
