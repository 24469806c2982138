import { compact, field } from '../core/json.js';
import { readReply } from '../mcp/reply.js';
import type { TestResult } from '../results/types.js';
import type { Guard } from './guard/guard.js';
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

/** The result of a UI test as a statement about the app: only its faults fail, and each failure has a screenshot. */
export async function asUiResult(result: TestResult, guard: Guard): Promise<TestResult> {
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
  const tool = guard.supervisor.known('ui_screenshot');
  const sent =
    tool && (await guard.send([{ tool, parameters: {} }], { by: result.id, timeoutMs: 15_000, written: [] }));
  const outcome = Array.isArray(sent) ? sent[0]?.outcome : undefined;
  const images = outcome?.kind === 'result' ? imagesIn(readReply(outcome)) : [];
  return compact({
    ...result,
    error_details: code && result.failure_kind === 'unexpected_error' ? message : result.error_details,
    attachments:
      images.length > 0
        ? images.map((image) => ({ ...image, name: 'The page after the failure' }))
        : result.attachments,
  });
}
