import type { OwnSchema } from '../core/checkers.js';
import type { FormatSchema } from '../core/documents/conform.js';
import { flag, list, map, record, text, whole } from '../core/documents/schemas.js';
import { limits } from '../core/limits.js';
import { PURPOSES } from './bindings.js';
import { EXECUTION_MODES, PLAN_MODES, SEVERITIES, TEST_MODES, type TestCase } from './types.js';

const delay = (description: string): FormatSchema => ({ ...whole(description), minimum: 1, maximum: limits.timeoutMs });
const choice = (values: readonly string[], description: string): FormatSchema => ({
  type: 'string',
  enum: values,
  description: `${description} One of: ${values.join(', ')}.`,
});

const parameters: FormatSchema = { type: 'object', description: "The tool's arguments; {} for none." };
const tool: FormatSchema = {
  ...text('The name of the tool to call, or a request such as resources/read or prompts/get.'),
  minLength: 1,
};

const testFields: Record<keyof TestCase, FormatSchema> = {
  id: { ...text('An id is the phase, a dash and three digits, such as P01-001.'), pattern: '^P\\d{2}-\\d{3}$' },
  name: text('What the test shows, in a few words.'),
  tool,
  mode: choice(TEST_MODES, 'The kind of test.'),
  isolation: flag('The test is a single call in a turn of its own.'),
  parameters,
  pass_criteria: list(text('A sentence, such as: Call succeeds'), 'A list of sentences, such as: Call succeeds'),
  warn_criteria: list(text(), 'Sentences that give a warning, not a failure, when they are unmet.'),
  store: map(text('A path such as response.id, or a /pattern/ with one group.'), 'Variables, such as ID: response.id'),
  notes: text(),
  requirement: text('The words of the requirements that the test is evidence of.'),
  covers: list(text(), 'The requirements that the test covers, such as REQ-12.'),
  given: list(text(), 'Records to make for the test from the contract, such as: an invoice in state sent'),
  goal: { ...text('What Claude is to get done, such as: Rename the newest note to X'), minLength: 1 },
  tools: list(tool, 'The tools that Claude may use for the goal.'),
  max_turns: { ...whole('How many calls Claude may make for the goal; 10 by default.'), minimum: 1, maximum: 100 },
  repeat: { ...whole('How many times to try the goal.'), minimum: 1, maximum: 100 },
  min_pass_rate: { ...whole('The percentage of tries that must pass; 100 by default.'), minimum: 1, maximum: 100 },
  execution_mode: choice(EXECUTION_MODES, 'The lowest mode that includes the test.'),
  critical: flag('If the test does not pass, its phase fails critically.'),
  severity: choice(SEVERITIES, 'How bad its failure is.'),
  timeout_ms: { ...whole('How long to wait for the reply, in milliseconds.'), minimum: 1, maximum: limits.timeoutMs },
  needs: list(text(), 'The ids of earlier tests that this one builds on.'),
  concern: text('What the test is evidence of. Failures with the same concern share an issue.'),
  scenario: text('Tests that follow each other with the same scenario work on the same records.'),
  set_up: flag('The test only prepares others. If the server declines it, the rest of its scenario does not apply.'),
  if_accepted: text('The test applies only if the call of this earlier test was accepted.'),
  if_refused: text('The test applies only if the call of this earlier test was refused.'),
  law: text("The entry of the plan's laws that the criteria stand for."),
  subject: text('The field or parameter that the law is checked for.'),
  checks: text('The id of the earlier test whose effect this one looks at.'),
  question: text('What to ask when the warn_criteria, which are a guess, are unmet.'),
  because: text('Why the server owes this. A finding shows it.'),
  together: list(record(['parameters'], { tool, parameters }), 'More calls to send at the same moment.'),
  for_each: text('A list variable. The call is made for each ${ITEM}.'),
  poll: record(
    [],
    {
      timeout_ms: delay('How long to keep trying; 30000 by default.'),
      interval_ms: delay('The pause between calls; 500 by default.'),
    },
    'Repeat the call until the criteria hold, such as {timeout_ms: 10000}.',
  ),
  answers: record(
    [],
    {
      sampling: text("The model's text."),
      elicitation: { description: 'The fields of an accepted form, or decline or cancel.' },
      roots: list(text(), 'Folders, as paths or file: URLs.'),
    },
    'What to answer if the server asks during the call.',
  ),
  creates: map(map(text()), 'What the call makes, such as NOTES: {id: response.id}'),
  deletes: map(map(text()), 'What the call removes, such as NOTES: {id: parameters.id}'),
  body_is_data: flag('A body that looks like an error is what the tool is meant to return.'),
  omit_arguments: flag('Send the request with no "arguments" key.'),
  guessed: flag('The call has never been seen to work, so a refusal is an error and not a failure.'),
  unlisted_tool: flag('Call the tool although the server does not list it.'),
  if_listed: flag('A refused read is an error and not a failure if the resource is no longer listed.'),
  generated: text("The planner's stamp. Remove it, or edit the call, and the test runs as you wrote it."),
};

const phase = record(['id', 'name', 'purpose', 'tests'], {
  id: { ...text('A phase id is P and two digits, such as P01.'), pattern: '^P\\d{2}$' },
  name: text('A short title, such as Notes.'),
  purpose: text('One sentence on what the phase shows.'),
  kind: choice(['cleanup'], 'A cleanup phase always runs.'),
  prerequisites: list(text(), 'The ids of earlier phases that must not have failed critically.'),
  tools_tested: list(text()),
  tests: list(
    record(['id', 'name', 'tool', 'parameters', 'pass_criteria'], testFields),
    "The phase's tests, in order.",
  ),
});

// The counts are derived, so a plan may leave them out.
const metadata = record(
  ['server_name', 'mode', 'generated_at', 'execution_mode'],
  {
    server_name: text('The name of the server under test.'),
    mode: choice(PLAN_MODES, 'What the plan drives.'),
    generated_at: {
      ...text('A date and time, such as 2026-03-01T09:30:00Z.'),
      pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$',
    },
    generated_by: text(),
    tool_count: whole(),
    phase_count: whole(),
    test_count: whole(),
    execution_mode: choice(EXECUTION_MODES, 'How much the plan covers.'),
    estimated_duration: text(),
    seed: whole('The seed that the planner used.'),
  },
  'It holds server_name, mode, generated_at and execution_mode.',
);

const inventoryEntry = record(['name', 'category'], {
  name: text("The tool's name."),
  category: text('The group that it belongs to, such as Notes.'),
  description: text(),
  parameters: record([], { required: list(text()), optional: list(text()) }),
  digest: text(),
  contract: text(),
});

const template = record(['tool', 'parameters'], { tool, parameters });

const guard = record(
  [],
  {
    allow_writes: flag('The generated tests may create records, and change and delete those.'),
    include: list(text()),
    reads: list(text()),
    switches: list(text()),
    calls: list(
      record(['tool', 'does'], {
        tool,
        when: parameters,
        does: choice(PURPOSES, 'What its calls are for.'),
        resource: text(),
        key: text(),
        refers: map(text()),
        chooses: text(),
        foreign: list(text()),
        context: map(text()),
        fixed: parameters,
      }),
    ),
    resources: map(
      record([], {
        key: text(),
        read: template,
        list: template,
        search: template,
        remove: list(template),
        fields: list(text()),
      }),
    ),
  },
  'What the generated tests may do, and how the guard reads their records back.',
);

/** The JSON Schema of a plan. */
export const planSchema = record(['version', 'metadata', 'tool_inventory', 'phases'], {
  version: choice(['1.0'], "The format's version."),
  format_version: { ...whole("The version of mcp-uat's additions to the format."), minimum: 1 },
  metadata,
  tool_inventory: list(inventoryEntry, "The server's tools, each with a name and a category."),
  guard,
  laws: map(
    record(['because', 'fault'], {
      because: text('Why a server owes it.'),
      fault: text('The title of a finding, with {tool} and {subject}.'),
      stale: text('The title when one reader disagrees with another.'),
      rank: choice(['basic', 'broad'], 'Whether its findings explain others, or are explained by them.'),
      shared: flag('When three tools break it, that is one fault.'),
      wholesale: flag('When a tool breaks it for most subjects, that is one fault.'),
    }),
    'How findings speak of the laws that tests name.',
  ),
  phases: list(phase, 'The phases, in order.'),
  coverage_matrix: map(record([], { phase: text(), happy_path: flag(), edge_case: flag(), negative: flag() })),
  variables: map(record([], { stored_by: text(), used_by: list(text()), source: text() })),
  untested: list(record(['tool', 'reason'], { tool: text(), reason: text(), fix: text(), blocked: flag() })),
  warnings: list(
    record(['code', 'message'], {
      code: text(),
      message: text(),
      tool: text(),
      tools: list(text()),
      test_id: text(),
      left_behind: list(record(['list', 'handle'], { list: text(), handle: { type: 'object' } })),
    }),
  ),
});

const shortTests = (description: string) =>
  list(
    record([], {
      ...testFields,
      id: text('A name by which later tests may need this one.'),
      examples: { description: 'Rows of values for ${NAME}. The test is repeated for each.' },
    }),
    description,
  );

/** A plan with only tests. It is checked as the whole plan that it stands for. */
export const shortPlanSchema = record(['tests'], {
  name: text("What the tests are about; by default, the file's name."),
  format_version: planSchema.properties?.format_version ?? {},
  guard: planSchema.properties?.guard ?? {},
  tests: shortTests('The tests, in order.'),
  cleanup: shortTests('Tests that run last, whatever has happened.'),
});

export const PLAN_CHECK: OwnSchema = { name: 'plan', schema: planSchema, options: { allErrors: true } };

/** The schema of a plan as people write it, with the short forms that loading expands before it checks. */
export function planSchemaForEditors(): object {
  const poll = {
    description: testFields.poll.description,
    anyOf: [testFields.poll, { type: ['boolean', 'integer', 'string'] }],
  };
  const test = {
    ...record(['id', 'name', 'pass_criteria'], { ...testFields, poll: poll as FormatSchema }),
    anyOf: [{ required: ['tool', 'parameters'] }, { required: ['goal'] }],
  };
  const phases = list({
    ...phase,
    properties: { ...phase.properties, tests: list(test, "The phase's tests, in order.") },
  });
  const whole = { ...planSchema, properties: { ...planSchema.properties, version: { enum: ['1.0', 1] }, phases } };
  // One sentence may stand for a list of them.
  const lenient = (key: string, node: FormatSchema) =>
    key === 'poll' ? poll : node?.items?.type === 'string' ? { ...node, type: ['array', 'string', 'number'] } : node;
  const short: unknown = JSON.parse(JSON.stringify(shortPlanSchema, lenient));
  return { anyOf: [whole, short] };
}
