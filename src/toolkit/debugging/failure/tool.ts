import * as z from 'zod';
import { field, type Json } from '../../../core/json.js';
import { tryParseJson } from '../../../core/json-text.js';
import { count, oneLine, printable } from '../../../core/text.js';
import { ToolError } from '../../errors.js';
import { markupOf, SUPPLIED_PAGE } from '../../locators/supplied-page.js';
import { defineTool, EFFECTS } from '../../tool.js';
import { readable } from '../dialect.js';
import { masked } from '../masking.js';
import { confidenceOf, diagnose } from './diagnosis.js';
import { readMessage } from './message.js';
import { lineOf, readNetwork, troubleIn } from './network.js';
import { lookUp, readMarkup } from './page.js';
import { readScreenshots, remarksOn } from './screenshots.js';
import { secondOpinion, showable } from './second-opinion.js';
import { dialectOf, testFrameIn } from './trace.js';

const MOST_TRACE = 100_000;
const OBJECT = z.record(z.string(), z.unknown());

export const analyzeFailure = defineTool({
  name: 'analyze_failure',
  title: 'Analyze a failure',
  description:
    'Finds the root cause of one failed browser test from its message, trace, DOM, screenshots and network log. It quotes its evidence, and suggests a fix. The more sources, the surer it is.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    test_name: z.string().default('').describe('The name of the test.'),
    error_message: z
      .string()
      .min(1)
      .describe("The whole message, with Playwright's call log.")
      .meta({
        examples: [
          'Locator.click: Timeout 5000ms exceeded.\nCall log:\n  - waiting for locator("#save")\n  - <div class="modal"></div> intercepts pointer events',
        ],
      }),
    stack_trace: z.string().default('').describe('A JavaScript or Python trace. It sets the language of code_fix.'),
    screenshots: z.array(z.string()).max(20).default([]).describe('Paths of images under the root, oldest first.'),
    page_state: z
      .union([z.string(), OBJECT])
      .optional()
      .describe(`The page at the failure. ${SUPPLIED_PAGE.description}`),
    network_logs: z
      .union([z.string(), z.array(z.union([z.string(), OBJECT])), OBJECT])
      .optional()
      .describe('Lines such as "GET /api/orders 401", a JSON list, a HAR, or the network list of capture_page_state.'),
  }),
  output: z.object({
    root_cause: z.string(),
    category: z.string().describe('The kind of cause, such as covered, authentication or unknown.'),
    confidence: z.number().min(0).max(1).describe('It grows with the independent sources that agree.'),
    evidence: z.array(z.string()).describe('Each starts with the input that it comes from.'),
    location: z.string().optional().describe('The line of the test, as file:line.'),
    suggested_fix: z.string(),
    code_fix: z.string(),
    language: z.enum(['javascript', 'python']),
    healed_locator: z.string().optional().describe('What seems to be the element that was not found.'),
    notes: z.array(z.string()).describe('What could not be worked out, and what was set aside.'),
    analyzed_by: z.enum(['rules', 'claude']),
  }),
  async run(input, context) {
    const { root, model } = context;
    const trace = masked(printable(input.stack_trace.slice(0, MOST_TRACE)));
    // Some runners keep the call log in the trace only.
    const logInTrace = input.error_message.includes('Call log:') ? '' : (/Call log:[\s\S]*/.exec(trace)?.[0] ?? '');
    const message = readMessage(`${input.error_message}\n${logInTrace}`, trace);
    const frame = testFrameIn(`${trace}\n${message.text}`);
    const dialect = dialectOf(trace, message.text);
    const { shots, notes } = await readScreenshots(input.screenshots, root);

    const state = (
      typeof input.page_state === 'string' ? (tryParseJson(input.page_state) ?? input.page_state) : input.page_state
    ) as Json | undefined;
    const html = htmlIn(state);
    const markup = html === undefined ? undefined : readMarkup(html);
    const { locator } = message;
    const lookup = html && locator && readable(locator) ? await lookUp(html, locator, context) : undefined;
    if (!html)
      notes.push(
        state
          ? 'page_state holds no HTML, so it was not used.'
          : 'No page_state was given, so the page was not checked.',
      );
    else if (locator && !lookup)
      notes.push('The locator was not tried on page_state: that takes a browser, and a locator that can be read.');

    const log = (input.network_logs as Json | undefined) || field(state, 'network');
    const exchanges = readNetwork(log ?? []);
    const { telling, idle } = troubleIn(exchanges);
    if (exchanges.length === 0)
      notes.push(
        `${log ? 'No request could be read from network_logs' : 'No network_logs were given'}, so a failed request cannot be ruled out.`,
      );
    if (idle.length > 0)
      notes.push(
        `Set aside ${count(idle.length, 'failed request')} that the page does not need, or that later worked: ${idle.slice(0, 3).map(lineOf).join('; ')}.`,
      );

    const testName = masked(oneLine(input.test_name));
    const ruled = diagnose({
      testName,
      message,
      dialect,
      markup,
      lookup,
      requests: telling,
      remarks: remarksOn(shots),
    });
    const network = [...telling.slice(-50), ...exchanges.slice(-100)];
    const texts = {
      error_message: message.text,
      stack_trace: trace,
      page_state: markup?.html,
      network_logs: [...new Set(network)].map(lineOf).join('\n'),
    };
    const dossier = { test_name: testName, language: dialect.language, texts, shots: showable(shots) };
    const opinion = model && (await secondOpinion(ruled, dossier, context));
    if (model && !opinion) notes.push('Claude gave no answer that the input bears out, so this one comes from rules.');
    const unseen = shots.length - (opinion ? dossier.shots.length : 0);
    if (unseen > 0)
      notes.push(
        `The content of ${count(unseen, 'screenshot')} was not understood: without Claude, only blank and identical ones are noticed.`,
      );
    if (!frame) notes.push('No trace names a line of the test.');

    const diagnosis = opinion ?? ruled;
    const { root_cause, category, suggested_fix, code_fix, clues, doubts } = diagnosis;
    const evidence = clues.map(({ source, text }) => `${source}: ${text}`);
    if (frame)
      evidence.push(`${trace.includes(frame.text) ? 'stack_trace' : 'error_message'}: "${oneLine(frame.text, 300)}"`);
    return {
      root_cause,
      category,
      confidence: confidenceOf(diagnosis),
      evidence: [...new Set(evidence)],
      location: frame && `${frame.file}:${frame.line}`,
      suggested_fix,
      code_fix,
      language: dialect.language,
      healed_locator: category === 'not_found' ? lookup?.healed : undefined,
      notes: [...doubts, ...notes],
      analyzed_by: opinion ? ('claude' as const) : ('rules' as const),
    };
  },
});

/** The other sources are still worth reading when this one holds no HTML. */
function htmlIn(state: Json | undefined): string | undefined {
  const page = SUPPLIED_PAGE.safeParse(state).data;
  try {
    return page && markupOf(page, 'page_state');
  } catch (thrown) {
    if (thrown instanceof ToolError && thrown.code === 'INVALID_INPUT') return undefined;
    throw thrown;
  }
}
