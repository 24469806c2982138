import { lintPlan, loadPlan } from 'mcp-uat';
import { expect, it } from 'vitest';
import { formatProblem } from '../../src/core/documents/problems.js';
import { fileWith, planText } from '../support/plan-text.js';
import { call, planOf } from '../support/plans.js';

async function lint(text) {
  const problems = await lintPlan(fileWith(text));
  return problems.map((problem) => formatProblem({ ...problem, file: 'plan.yaml' })).join('\n\n');
}

it('reports every problem at once, each with its line and its fix', async () => {
  const text = `${planText('parameters: {}\npass_criteria: Call succeeds\nstore: {NOTE_IDS: response.id}')}\
      - id: P01-001
        name: Get it again
        tool: get_nte
        mode: negatve
        paramters:
          id: \${NOTE_ID}
        pass_criteria:
          - The note reads well
  - id: P02
    name: More
    prerequisites: [P03, P09]
    tests:
      - id: 7
        name: Look
        tool: get_note
        parameters: [a]
        pass_criteria: []
        owner: me
        x-ticket: 12
  - {id: P03, name: Last, purpose: Ends., tests: []}
`;
  expect(await lint(text.replace('  mode: mcp', '  mode: mcp\n  test_count: 9'))).toMatchSnapshot();
});

it('finds nothing wrong with a sound plan', async () => {
  expect(await lint(planText())).toBe('');
});

it('takes a stale count as a warning, and loads the true one', async () => {
  const warnings = [];
  const file = fileWith(planText().replace('  mode:', '  test_count: 9\n  mode:'));
  const plan = await loadPlan(file, { onWarning: (warning) => warnings.push(warning) });
  expect(plan.metadata).toMatchObject({ tool_count: 1, phase_count: 1, test_count: 1 });
  expect(warnings).toMatchObject([{ code: 'stale_count', line: 4 }]);
});

it('reads mode: api', async () => {
  const plan = await loadPlan(fileWith(planText().replace('mode: mcp', 'mode: api')));
  expect(plan.metadata.mode).toBe('api');
});

it('checks variables on loading only when told which ones the run gets', async () => {
  const file = fileWith(
    planText('parameters: {id: ${ID}, run: ${RUN_ID}, text: "$${HOME}"}\npass_criteria: Call succeeds'),
  );
  await loadPlan(file);
  await loadPlan(file, { variables: ['ID'] });
  await expect(loadPlan(file, { variables: [] })).rejects.toThrow(/has 1 error.*--var ID=/s);
});

const uses = (reference, more = {}) => call('echo', { id: `\${${reference}}` }, 'Call succeeds', more);
const having = (more) => call('echo', {}, 'Call succeeds', more);

it.each([
  ['a variable stored too late', [uses('A'), having({ store: { A: 'id' } })], /P01-002 stores it, too late/],
  ['a variable that the test itself stores', [uses('A', { store: { A: 'id' } })], /cannot use what it stores/],
  ['ITEM outside a loop', [uses('ITEM.id')], /only in a test with "for_each"/],
  ['a loop over nothing', [uses('ITEM', { for_each: 'ALL' })], /uses \$\{ALL\}/],
  ['a variable in a criterion', [call('echo', {}, 'response.id equals ${A}')], /uses \$\{A\}/],
  ['a variable in a handle', [having({ creates: { L: { id: '/${A} (.)/' } } })], /uses \$\{A\}/],
  ["another language's template", [uses('a + b')], /Write \$\$\{ for a literal/],
  ['storing RUN_ID', [having({ store: { RUN_ID: 'id' } })], /cannot store a variable named "RUN_ID"/],
  ['a pattern with no group', [having({ store: { A: '/x/' } })], /exactly one \(group\)/],
  ['a broken pattern', [having({ store: { A: '/(x/' } })], /not a valid regular expression/],
  ['prose for a path', [having({ store: { A: 'the new id' } })], /neither a path nor/],
  ['needing a later test', [having({ needs: ['P01-002'] }), having({})], /not an earlier test/],
  ['checking a later test', [having({ checks: 'P01-002' }), having({})], /"checks: P01-002", which is not an earlier/],
  ['a condition on itself', [having({ if_accepted: 'P01-001' })], /"if_accepted: P01-001", which is not an earlier/],
  ['a condition on no test', [having({ if_refused: 'P09-009' })], /"if_refused: P09-009", which is not an earlier/],
  ['several calls in isolation', [having({ isolation: true, together: [{ parameters: {} }] })], /single call/],
  ['parameters that would not be sent', [uses('RUN_ID', { omit_arguments: true })], /also parameters/],
  ['a synonym for a key', [having({ timeout: 5 })], /Did you mean "timeout_ms"/],
])('gives one error for %s', async (_, tests, expected) => {
  const problems = await lintPlan(planOf(tests));
  expect(problems).toMatchObject([{ severity: 'error' }]);
  expect(formatProblem(problems[0])).toMatch(expected);
});

it('warns of prose among warn_criteria too', async () => {
  expect(await lintPlan(planOf([having({ warn_criteria: ['It reads well'] })]))).toMatchObject([
    { severity: 'warning', code: 'needs_claude' },
  ]);
});
