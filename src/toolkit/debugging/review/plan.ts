import { readDocument } from '../../../core/documents/document.js';
import type { Location } from '../../../core/documents/problems.js';
import { oneLine, words } from '../../../core/text.js';
import { asksOnlySuccess } from '../../../criteria/meaning.js';
import { bareToolName } from '../../../mcp/tools.js';
import { planOrThrow } from '../../../plan/lint/check.js';
import { checkText, isMarkdown } from '../../../plan/load.js';
import { readMarkdown } from '../../../plan/markdown/read.js';
import type { TestCase } from '../../../plan/types.js';
import { isCleanup } from '../../../plan/wiring.js';
import { brittle, CREATES, REMOVES, type Review, SLEEP_REASON, type Suggestion } from './suggestion.js';

/** A test, and the line of any of its parts. */
interface Placed {
  test: TestCase;
  tool: string;
  inCleanup: boolean;
  lineOf(...path: Location): number;
}

const NO_PROBLEM = { severity: 'warning', code: '', message: '', suggestion: '' } as const;
const POLL = 'poll: { timeout_ms: 10000 }';
const UI_ACTION = /^ui_(click|fill|select|press)$/;

/** Reviews one of our plans. A plan with errors is refused with them, as everywhere else. */
export async function reviewPlan(text: string, file: string): Promise<Review> {
  const plan = planOrThrow(await checkText(text, file));
  const { place } = isMarkdown(file)
    ? readMarkdown(text, file)
    : readDocument(text, file, ['pass_criteria', 'warn_criteria']);
  const all = plan.phases.flatMap((phase, p) =>
    phase.tests.map(
      (test, t): Placed => ({
        test,
        tool: bareToolName(test.tool),
        inCleanup: isCleanup(phase),
        lineOf: (...path) => place({ ...NO_PROBLEM, path: ['phases', p, 'tests', t, ...path] }).line ?? 1,
      }),
    ),
  );
  const isUi = plan.metadata.mode === 'ui';
  const steps = all.filter(({ inCleanup }) => !inCleanup);
  return {
    tests: all.map(({ test, lineOf }) => ({ name: test.name, line: lineOf(), end: lineOf() })),
    suggestions: [
      ...all.flatMap(sleeps),
      ...all.flatMap(locators),
      ...(isUi ? unreadPage(steps) : unreadReplies(steps)),
      ...leaks(all),
    ],
    waitCode: () =>
      isUi
        ? 'timeout_ms: 15000 # in parameters, after a ui_read with wait_for_text'
        : `${POLL} # if the tool only reads; else raise timeout_ms`,
  };
}

function sleeps({ tool, lineOf }: Placed): Suggestion[] {
  const isSleep = /^(\w+ )?(sleep|delay|wait|wait for timeout)$/.test(words(tool).join(' '));
  const code = `${POLL} # on the test that reads the result`;
  return isSleep ? [{ type: 'replace_sleep', line: lineOf('tool'), reason: SLEEP_REASON, code }] : [];
}

function locators({ test, tool, lineOf }: Placed): Suggestion[] {
  const { locator } = test.parameters;
  if (!tool.startsWith('ui_') || typeof locator !== 'string') return [];
  return brittle(
    locator.replace(/\$\{[^}]*\}/g, 'x'),
    lineOf('parameters', 'locator'),
    `locator: 'role=button[name="…"]'`,
  );
}

const checksNothing = ({ test }: Placed) => test.pass_criteria.every(asksOnlySuccess);

/** In a UI plan, actions need no criteria of their own, as long as the page is read afterwards. */
function unreadPage(steps: Placed[]): Suggestion[] {
  const at = steps.findLastIndex(({ tool }) => UI_ACTION.test(tool));
  const waits = ({ test }: Placed) => Object.keys(test.parameters).some((name) => name.startsWith('wait_for'));
  const last = steps[at];
  if (!last || steps.slice(at).some((step) => !checksNothing(step) || waits(step))) return [];
  const reason = `Nothing checks the page after ${last.test.id}, so the plan passes whatever that action leads to.`;
  const code = 'tool: ui_read\nparameters: { wait_for_text: "…" }\npass_criteria:\n  - Output contains "…"';
  return [{ type: 'add_assertion', line: last.lineOf(), reason, code }];
}

function unreadReplies(steps: Placed[]): Suggestion[] {
  const needed = new Set(steps.flatMap(({ test }) => test.needs ?? []));
  return steps
    .filter(
      (step) =>
        checksNothing(step) &&
        !step.test.store &&
        !needed.has(step.test.id) &&
        step.test.mode !== 'edge_case' &&
        sleeps(step).length === 0,
    )
    .map(({ test, lineOf }) => ({
      type: 'add_assertion',
      line: lineOf('pass_criteria', 0),
      reason: `${test.id} checks only that the call succeeds, so a wrong answer passes.`,
      code: '- response.… equals "…"',
    }));
}

function leaks(all: Placed[]): Suggestion[] {
  const nameOf = ({ tool, test }: Placed) =>
    words(tool === 'ui_click' ? String(test.parameters.locator) : tool).join(' ');
  if (all.some((step) => step.inCleanup || step.test.deletes || REMOVES.test(nameOf(step)))) return [];
  const made = all.find(
    (step) =>
      step.test.mode !== 'negative' &&
      (step.test.creates || CREATES.test(nameOf(step)) || /^(add|insert) /.test(nameOf(step))),
  );
  if (!made) return [];
  const reason = `${made.test.id} ("${oneLine(made.test.name, 100)}") seems to create data, and the plan has no cleanup. The next run may meet it.`;
  const code = '- id: P99\n  name: Cleanup\n  purpose: Remove what the run created\n  tests: […]';
  return [{ type: 'add_cleanup', line: made.lineOf(), reason, code }];
}
