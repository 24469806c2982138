import { objectsIn } from '../../core/fields.js';
import { isBigInteger, isObject, type Json, type JsonObject } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { GET_PROMPT, LISTS, READ_RESOURCE } from '../../mcp/requests.js';
import type { RequestOptions, ToolServer } from '../../mcp/types.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import { undecided } from './doubts.js';

/** A prompt takes only text, so `id: 7` or a stored number is sent as text. A negative test is sent as written. */
export function requestParameters(test: TestCase, method: string, parameters: JsonObject): JsonObject {
  if (method !== GET_PROMPT || test.mode === 'negative' || !isObject(parameters.arguments)) return parameters;
  const text = (value: Json) => (isBigInteger(value) ? value.$bigint : asText(value));
  const entries = Object.entries(parameters.arguments).map(([name, value]) => [name, text(value)]);
  return { ...parameters, arguments: Object.fromEntries(entries) };
}

/** A server need not serve a resource that it has stopped listing, so that is no failure of an `if_listed` test. */
export async function excuseUnlisted(
  result: TestResult,
  server: ToolServer,
  options: RequestOptions,
): Promise<TestResult> {
  const refused = result.failure_kind === 'unexpected_error' || result.failure_kind === 'internal_error';
  if (!refused || result.tool !== READ_RESOURCE) return result;
  const list = await server.request(LISTS.resources.method, undefined, options);
  if (list.kind !== 'result' || objectsIn(list.result.resources).some(({ uri }) => uri === result.parameters?.uri))
    return result;
  return undecided(result, 'The server no longer lists this resource. If that is intended, remove the test.');
}
