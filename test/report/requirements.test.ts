import { loadPlan, loadRequirements, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { fileWith } from '../support/plan-text.js';

const listed = async (text: string) =>
  (await loadRequirements(fileWith(text, 'rules.md'))).map(({ id, text }) => `${id} ${text}`);

describe('a file of requirements', () => {
  it.each([
    ['items', '- REQ-1: Tax is due.\n- **REQ-2** Sent is\n  final.\n  - a detail\n\nSee also:\n\n- the wiki'],
    ['headings', '# Rules\n## REQ-1: Tax is due.\n- a detail\n## REQ-2\nSent is final.'],
    ['a table', '| Id | Rule |\n|--|--|\n| REQ-1 | Tax is due. |\n| REQ-2 | Sent is final. |'],
    ['an item with no space', '- REQ-1: Tax is due.\n-REQ-2: Sent is final.'],
    ['lines', 'REQ-1\tTax is due.\r\n[REQ-2] Sent is final.'],
    ['ids at the end', '• Tax is due. (REQ-1)\n• Sent is final. [REQ-2]\n• ~~Old (REQ-3)~~\n```\n- REQ-4: code\n```'],
  ])('gives the same for %s', async (_, text) => {
    expect(await listed(text)).toEqual(['REQ-1 Tax is due.', 'REQ-2 Sent is final.']);
  });

  it('numbers list items that have no ids', async () => {
    expect(await listed('- [ ] UTF-8 text is kept\n- An invoice:\n  - has a number\n  - is final')).toEqual([
      '1 UTF-8 text is kept',
      '2 An invoice: has a number',
      '3 An invoice: is final',
    ]);
    expect(await listed('3. Three\n5. Five')).toEqual(['3 Three', '5 Five']);
  });

  it('refuses two with one id', async () => {
    await expect(listed('- R-1: One\n- R-1: Two')).rejects.toThrow(/rules.md:2 {2}R-1 is also the id of .*rules.md:1/);
  });
});

describe('the report', () => {
  const requirements = ['Echo <b>works</b>', 'Sums add up', 'It reads well', 'Nobody asks'].map((text, i) => ({
    id: `REQ-${i + 1}`,
    text,
  }));
  const run = async (more = '') => {
    const plan = `tests:
- { covers: "REQ-1, REQ-3", tool: echo, pass_criteria: Call succeeds }
- { covers: REQ-21, tool: echo, pass_criteria: Call succeeds }\n${more}`;
    return (await runOnFaulty(await loadPlan(fileWith(plan, 'rules.yaml')))).results;
  };

  it('shows each as passed, failed or untested in every format', async () => {
    const results =
      await run(`- { covers: sums add, tool: echo, parameters: { n: 1 }, pass_criteria: response.n equals 2 }
- { covers: req-3, tool: echo, pass_criteria: It reads well }`);
    const report = await new Reporter().report(results, { requirements });
    expect(report.requirements).toMatchObject([
      { state: 'passed', tests: [{ id: 'P01-001' }] },
      { state: 'failed', findings: [{ id: report.findings[0]?.id }] },
      { state: 'untested', reason: 'P01-004 could not be run or decided' },
      { state: 'untested', reason: 'no test covers it' },
    ]);
    expect(report.warnings).toMatchObject([{ code: 'unknown_requirement', test_id: 'P01-002' }]);
    for (const format of ['table', 'markdown', 'json', 'junit', 'sarif', 'html', 'yaml', 'coverage'] as const) {
      const text = await report.render(format);
      expect(text, format).toMatch(/REQ-4[\s\S]{0,300}no test covers it/);
      if (['markdown', 'junit', 'html'].includes(format)) expect(text, format).not.toMatch(/(?<!\\)<b>works/);
    }
  });

  it('is no PASS under the gate while one is untested', async () => {
    const results = await run();
    const verdicts = [{ requirements }, { requirements, requireCovered: true }, { requireCovered: true }].map(
      async (options) => (await new Reporter().report(results, options)).reasons,
    );
    expect(await Promise.all(verdicts)).toEqual([
      [],
      ['2 requirements are untested: REQ-2, REQ-4'],
      ['no requirements were given to cover'],
    ]);
  });
});
