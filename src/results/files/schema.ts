import type { OwnSchema } from '../../core/checkers.js';
import type { JsonObject } from '../../core/json.js';
import { EXECUTION_MODES, PLAN_MODES, SEVERITIES, TEST_MODES } from '../../plan/types.js';
import { STATUSES } from '../types.js';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const number = { type: 'number' };
const amount = { type: 'integer', minimum: 0 };
const anyObject = { type: 'object' };
const anything = {};
const oneOf = (values: readonly string[]) => ({ enum: [...values] });
const listOf = (items: JsonObject) => ({ type: 'array', items });
const mapOf = (values: JsonObject) => ({ type: 'object', additionalProperties: values });

/** Unknown fields are allowed, so that a release can add one without a new format version. */
const object = (required: JsonObject, optional: JsonObject = {}) => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

/** Text that our types need but other writers may leave out. Loading a file fills it in. */
const textOr = (fallback: string) => ({ type: 'string', default: fallback });

const counts = { pass: amount, fail: amount, skip: amount, error: amount };
const severity = oneOf(SEVERITIES);
const issue = object({ provider: text, id: text }, { url: text });

const metadata = object(
  {
    plan_file: text,
    server_name: text,
    mode: oneOf(PLAN_MODES),
    started_at: text,
    completed_at: text,
    execution_mode: oneOf(EXECUTION_MODES),
  },
  {
    duration_seconds: number,
    executed_by: text,
    resumed_from: text,
    plan_tests: amount,
    resumed_at: text,
    run_id: text,
    scope: text,
    fleet_name: text,
    plan_digest: text,
    server: object(
      { name: text, transport: text },
      { version: text, revision: text, address: text, openapi: text, env: listOf(text), headers: listOf(text) },
    ),
    driver: text,
    model: text,
    dry_run: flag,
    interrupted: flag,
    error: text,
    incomplete: text,
    imported_from: text,
  },
);

const untested = object(
  { tool: textOr('(unnamed)'), reason: textOr('no reason was recorded') },
  { fix: text, blocked: flag },
);

const usage = object(
  { requests: number, input_tokens: number, output_tokens: number },
  { cache_read_tokens: number, cache_write_tokens: number, cost_usd: number },
);

const summary = object(
  {
    total_tests: amount,
    ...counts,
    tool_coverage: object({}, { tested: amount, total: amount, percentage: number, untested: listOf(untested) }),
  },
  { pass_rate: number, usage },
);

const criterion = object(
  { criterion: textOr('(unnamed)') },
  { expected: text, met: flag, actual: text, decided_by: text, quote: text },
);
const call = object({ tool: text, parameters: anyObject, duration_ms: number }, { response: anything, error: text });

const test = object(
  { id: text, name: text, tool: text, status: oneOf(STATUSES) },
  {
    mode: oneOf(TEST_MODES),
    isolation: flag,
    started_at: text,
    duration_ms: number,
    parameters: anyObject,
    response: anything,
    output: text,
    body_file: text,
    criteria_results: listOf(criterion),
    error_details: text,
    skip_reason: text,
    variables_stored: anyObject,
    calls: listOf(call),
    goal: text,
    follow_ups: listOf(call),
    turns: listOf(object({ role: text, text }, { tool: text })),
    attachments: listOf(object({ name: text, mime_type: text }, { base64: text, path: text })),
    trials: object({ total: amount, passed: amount, pass_rate: number }),
    reply_tokens: amount,
    failure_kind: text,
    severity,
    after: listOf(text),
    context: listOf(text),
    covers: listOf(text),
    law: text,
    subject: text,
    checks: text,
    concern: text,
    because: text,
    wording: object({ because: text, fault: text }, { stale: text, rank: text, wholesale: flag, shared: flag }),
    caused_by: text,
    in_flight: flag,
    exit_code: number,
    http_status: number,
    stderr: text,
    created: mapOf(listOf(anyObject)),
    deleted: mapOf(listOf(anyObject)),
    usage,
    fingerprint: text,
    known_failure: text,
    issue_filed: number,
    issue,
    issue_draft: object({ title: text, body: text, labels: listOf(text), severity, fingerprint: text }),
  },
);

const phase = object(
  { id: text, name: text, status: oneOf(STATUSES), tests: listOf(test) },
  {
    kind: text,
    started_at: text,
    completed_at: text,
    duration_seconds: number,
    summary: object({}, { total: amount, ...counts }),
  },
);

const filedIssue = object(
  {},
  { test_id: text, tool: text, severity, issue_number: number, issue_url: text, provider: text, issue, action: text },
);

const finding = object(
  {
    id: text,
    fingerprint: text,
    law: text,
    tool: text,
    title: text,
    severity,
    steps: listOf(object({ tool: text, parameters: anyObject, outcome: text }, { gives: anyObject, curl: text })),
    expected: text,
    actual: text,
    because: text,
    tests: listOf(text),
    again: text,
  },
  { subject: text, tools: listOf(text), advice: text, tries: object({ failed: amount, total: amount }) },
);

const run = { version: { const: '1.0' }, metadata, summary };

const records = {
  format_version: amount,
  gates: object(
    {},
    {
      min_coverage: { ...number, minimum: 0, maximum: 100 },
      clients: listOf(text),
      requirements: listOf(object({ id: text, text }, { file: text, line: amount })),
      require_covered: flag,
      known_failures: listOf(
        object({}, { finding: text, title: text, test: text, tool: text, fingerprint: text, reason: text }),
      ),
    },
  ),
  findings: listOf(finding),
  issues_filed: listOf(filedIssue),
  issues_fixed: listOf(object({ issue, test_ids: listOf(text), closed: flag })),
  guidance: listOf(object({ issue, test_ids: listOf(text), comments: listOf(object({ author: text, body: text })) })),
  variables: mapOf(object({}, { value: anything, stored_by: text, stored_at: text })),
  // The rest of a tool is the server's own claim, kept as evidence however broken it is.
  tools: listOf(object({ name: text, category: text })),
  resources: listOf(object({ uri: text }, { name: text, mime_type: text })),
  resource_templates: listOf(object({ uri_template: text }, { name: text, mime_type: text })),
  prompts: listOf(
    object({ name: text, arguments: listOf(object({ name: text, required: flag }, { description: text })) }),
  ),
  warnings: listOf(
    object(
      { code: text, message: text },
      {
        tool: text,
        tools: listOf(text),
        test_id: text,
        left_behind: listOf(object({ list: text, handle: anyObject })),
      },
    ),
  ),
  restarts: listOf(object({ at: text, reason: text }, { after_test: text })),
  left_behind: listOf(object({ list: text, handle: anyObject, created_by: text })),
};

/** The JSON Schema of `RunResults`. */
export const RESULTS_SCHEMA: JsonObject = object(
  { ...run, phases: listOf(phase) },
  { ...records, runs: listOf(object({ name: text, server: text, ...run }, records)) },
);

/** Loading a file fills in what other writers leave out. Checking a caller's object must not change it. */
export const RESULTS_CHECKS = {
  filling: { name: 'results-filling', schema: RESULTS_SCHEMA, options: { useDefaults: true } },
  plain: { name: 'results', schema: RESULTS_SCHEMA, options: {} },
} satisfies Record<string, OwnSchema>;
