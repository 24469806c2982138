import { join } from 'node:path';
import { Reporter } from 'mcp-uat';
import { expect, it } from 'vitest';
import { workspace } from '../support/cli.js';
import { eventfulRun, resultsOf } from '../support/results.js';

const sarifOf = async (results, options?) =>
  JSON.parse(await (await new Reporter().report(results, options)).render('sarif')).runs[0];

it('has a rule for each law, and a result for each finding, placed in the plan', async () => {
  const results = eventfulRun();
  results.metadata.plan_file = join(process.cwd(), 'uat', 'my plan.yaml');
  const { findings } = await new Reporter().report(results);
  const run = await sarifOf(results);
  expect(run.tool.driver.rules.map(({ id }) => id)).toEqual(['crash', 'criteria']);
  expect(run.results).toMatchObject(
    findings.map(({ law, title, fingerprint }) => ({
      ruleId: law,
      level: 'error',
      message: { text: expect.stringContaining(title) },
      locations: [{ physicalLocation: { artifactLocation: { uri: 'uat/my%20plan.yaml' }, region: { startLine: 1 } } }],
      partialFingerprints: { primaryLocationLineHash: fingerprint },
      suppressions: [],
    })),
  );
});

it('suppresses a known failure, and says when the run could not tell', async () => {
  const knownFailures = [{ test: 'P01-001', reason: 'Due in May' }];
  expect(await sarifOf(resultsOf([{ status: 'fail' }, { status: 'error' }]), { knownFailures })).toMatchObject({
    invocations: [{ executionSuccessful: false }],
    results: [{ level: 'note', suppressions: [{ kind: 'external', justification: 'Due in May' }] }],
  });
});

it("makes no link or placeholder of a server's words", async () => {
  const { results } = await sarifOf(resultsOf([{ status: 'fail', error_details: '[here](1) {0}' }]));
  expect(results[0].message.text).toContain(String.raw`actual: \[here\](1) {{0}}`);
});

it('is chosen by the ending, sealed where its schema allows, and replaced the next time', async () => {
  const { uat, write, read } = workspace();
  write('results.json', eventfulRun());
  for (const _ of ['first', 'second']) expect((await uat(['report', 'results.json', '-o', 'x.sarif'])).code).toBe(1);
  expect(Object.keys(JSON.parse(read('x.sarif')))).toEqual(['$schema', 'version', 'runs', 'properties']);
});
