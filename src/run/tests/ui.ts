import { compact, field, type JsonObject } from '../../core/json.js';
import { readReply } from '../../mcp/reply.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import type { Guard } from '../guard/guard.js';
import { imagesIn } from './tally.js';

/** The toolkit's errors that are about the page. Any other is about the plan, the browser or the network. */
const ABOUT_THE_APP = ['ELEMENT_NOT_FOUND', 'ELEMENT_AMBIGUOUS', 'ACTION_FAILED'];
/** In a UI plan the server is our own toolkit, so these say nothing about the app. */
const ABOUT_THE_SERVER: TestResult['failure_kind'][] = [
  'crash',
  'timeout',
  'malformed',
  'missing_tool',
  'output_schema',
  'internal_error',
];

/** A flow stops at its first broken step, since the page is not as the later ones expect it. */
export class Flow {
  /** For each test that did not pass, the one at which its flow stopped. */
  readonly #stops = new Map<string, string>();

  note(test: TestCase, { status }: TestResult): void {
    if (status !== 'pass') this.#stops.set(test.id, this.#stopOf(test) ?? test.id);
  }

  whySkipped(test: TestCase): string | undefined {
    const stop = this.#stopOf(test);
    return stop && `The flow stopped at ${stop}.`;
  }

  #stopOf({ needs = [] }: TestCase): string | undefined {
    return needs.map((id) => this.#stops.get(id)).find(Boolean);
  }
}

/**
 * The result of a UI test as a statement about the app: only its faults fail, and each failure has a screenshot and a
 * trace, which is cleaned of `secrets`.
 */
export async function asUiResult(result: TestResult, guard: Guard, secrets: string[]): Promise<TestResult> {
  const error = field(result.response, 'success') === false ? field(result.response, 'error') : undefined;
  const [code, message, suggestion] = ['code', 'message', 'suggestion'].map((name) => String(field(error, name) ?? ''));
  if (ABOUT_THE_SERVER.includes(result.failure_kind) || (code && !ABOUT_THE_APP.includes(code))) {
    const error_details = code ? `${message} ${suggestion}` : result.error_details;
    return compact({
      ...result,
      status: 'error',
      error_details,
      failure_kind: undefined,
      severity: undefined,
      criteria_results: undefined,
    });
  }
  if (result.status !== 'fail') return result;
  const ask = async (name: string, parameters: JsonObject) => {
    const tool = guard.supervisor.known(name);
    const sent = tool && (await guard.send([{ tool, parameters }], { by: result.id, timeoutMs: 30_000, written: [] }));
    const outcome = Array.isArray(sent) ? sent[0]?.outcome : undefined;
    return outcome?.kind === 'result' ? readReply(outcome) : undefined;
  };
  const shot = await ask('ui_screenshot', {});
  const path = field((await ask('ui_trace', { hide: secrets }))?.response, 'trace');
  const attachments = [
    ...(shot ? imagesIn(shot) : []).map((image) => ({ ...image, name: 'The page after the failure' })),
    ...(typeof path === 'string' ? [{ name: 'Playwright trace', mime_type: 'application/zip', path }] : []),
  ];
  return compact({
    ...result,
    error_details: code && result.failure_kind === 'unexpected_error' ? message : result.error_details,
    attachments: attachments.length > 0 ? attachments : result.attachments,
  });
}
