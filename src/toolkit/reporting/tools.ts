import { dirname, join, parse } from 'node:path';
import * as z from 'zod';
import { Reporter } from '../../agents/reporter.js';
import { REPORT_TEMPLATES } from '../../report/rendering.js';
import type { RunResults } from '../../results/types.js';
import { defineTool, EFFECTS, type ToolContext } from '../tool.js';
import { embedAttachments } from './attachments.js';
import { briefingOf } from './briefing.js';
import { explain } from './causes.js';
import { flakyTests } from './flaky.js';
import { folderOfRuns, readRuns, runFiles } from './runs.js';

const TEST_RESULTS = z
  .string()
  .min(1)
  .describe(
    "The path of mcp-uat's results, JUnit XML, Playwright JSON or Cucumber JSON. Of a folder of runs, the newest is reported and the rest are its history.",
  );
const TITLE = z.string().min(1).optional().describe('What was tested, for the heading.');
const VERDICT = z.enum(['PASS', 'FAIL', 'PARTIAL']);
const NOTES = z.array(z.string()).describe('What could not be worked out.');

async function load(source: string, { root }: ToolContext) {
  const notes: string[] = [];
  const runs = await readRuns(source, root, (message) => notes.push(message));
  return { runs, last: runs.at(-1) as RunResults, history: runs.length > 1 ? runs : undefined, notes };
}

const generateHtmlReport = defineTool({
  name: 'generate_html_report',
  title: 'Write an HTML report',
  description:
    'Writes a self-contained HTML report of test results, with findings, search and trends, and returns its path.',
  effects: EFFECTS.writes,
  input: z.strictObject({
    test_results: TEST_RESULTS,
    template: z.enum(REPORT_TEMPLATES).default('default'),
    include_screenshots: z.boolean().default(true),
    include_videos: z.boolean().default(false),
    title: TITLE,
    output_path: z.string().optional().describe('The default is beside the results, ending in .report.html.'),
  }),
  output: z.object({ path: z.string(), verdict: VERDICT, notes: NOTES }),
  async run(
    { test_results, template, include_screenshots: image, include_videos: video, title, output_path },
    context,
  ) {
    const { root, signal } = context;
    const { last, history, notes } = await load(test_results, context);
    const { dir, name } = parse(runFiles.get(last) ?? '');
    const path = await root.resolve(output_path ?? join(dir, `${name}.report.html`));
    await root.checkReplaceable(path, 'a report', 'output_path', (text) =>
      /<title>(PASS|FAIL|PARTIAL)\b/.test(text.slice(0, 2000)),
    );
    if (template !== 'minimal') notes.push(...(await embedAttachments(last, root, { image, video })));
    const report = await new Reporter({ title }).report(last, { history, signal });
    await root.write(
      path,
      await report.render('html', { template, images: image, videos: video, directory: dirname(path) }),
    );
    return { path, verdict: report.verdict, notes };
  },
});

const analyzeFailures = defineTool({
  name: 'analyze_failures',
  title: 'Cluster failures',
  description: 'Groups the failures in test results by likely cause, each with what to try, and finds flaky tests.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    test_results: TEST_RESULTS,
    include_ai_insights: z.boolean().default(true).describe("Add Claude's opinion, when the toolkit has a model."),
  }),
  output: z.object({
    total_failures: z.int(),
    clusters: z.array(
      z.object({
        name: z.string(),
        count: z.int(),
        root_cause: z.string().describe('The likely cause, by rule.'),
        affected_tests: z.array(z.string()).describe('Their names.'),
        test_ids: z.array(z.string()),
        suggested_fix: z.string(),
        ai_insight: z.string().optional().describe('Written by a model, which can be wrong.'),
      }),
    ),
    flaky_tests: z.array(
      z.object({ test: z.string(), failure_rate: z.number(), runs: z.int(), suggested_action: z.string() }),
    ),
    notes: NOTES,
  }),
  async run({ test_results, include_ai_insights }, context) {
    const { runs, last, notes } = await load(test_results, context);
    const model = include_ai_insights && last.summary.fail > 0 ? context.model : undefined;
    const { causes, summary, commentary, reasons } = await new Reporter({ model }).report(last, {
      signal: context.signal,
    });
    const clusters = causes.map(({ name, count, likely_cause, what_to_try, tests, failures }) => {
      const opinion = commentary?.diagnoses.find(({ test_id }) => failures.includes(test_id));
      const ai_insight = opinion && `${opinion.likely_cause} ${opinion.suggested_fix}`;
      return {
        name,
        count,
        root_cause: likely_cause,
        affected_tests: tests.map((test) => test.name),
        test_ids: tests.map(({ id }) => id),
        suggested_fix: what_to_try,
        ai_insight,
      };
    });
    const flaky_tests = flakyTests(runs).map(({ name, failure_rate, runs: amount, messages: [error_details] }) => {
      const why = explain(error_details ?? '', name);
      const suggested_action = error_details
        ? `${why.name.replace(/\.$/, '')}. ${why.what_to_try}`
        : 'Run it many times, and compare a failure with a pass.';
      return { test: name, failure_rate, runs: amount, suggested_action };
    });
    notes.push(
      ...reasons.filter((reason) => !/^[\d,]+ tests? failed$/.test(reason)).map((reason) => `Also: ${reason}.`),
    );
    if (commentary?.note) notes.push(commentary.note);
    if (include_ai_insights && !context.model)
      notes.push('The toolkit has no model, so these causes come from rules alone.');
    if (runs.length < 3)
      notes.push('Only retries can show a flaky test here. A folder of three or more runs shows more.');
    return { total_failures: summary.fail, clusters: clusters.sort((a, b) => b.count - a.count), flaky_tests, notes };
  },
});

const generateExecutiveSummary = defineTool({
  name: 'generate_executive_summary',
  title: 'Summarise results',
  description:
    'Summarises test results in Markdown for people who are not engineers: whether to ship, the main problems, and what has changed.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    test_results: TEST_RESULTS,
    include_trends: z.boolean().default(true).describe('Show the earlier runs in the folder, and the baseline.'),
    comparison_baseline: z.string().optional().describe('The path of earlier results, or "previous run".'),
    title: TITLE,
  }),
  output: z.object({ summary: z.string().describe('Markdown.'), verdict: VERDICT, notes: NOTES }),
  async run({ test_results, include_trends, comparison_baseline: wanted, title }, context) {
    const { root, model, signal } = context;
    const { runs, last, notes } = await load(test_results, context);
    const isPrevious = /^\s*(the )?(previous|last)([ _-]run)?\s*$/i.test(wanted ?? '');
    const around =
      isPrevious && runs.length === 1
        ? await readRuns(folderOfRuns(runFiles.get(last) ?? '/'), root).catch(() => [])
        : runs;
    const isEarlier = ({ metadata }: RunResults) =>
      metadata.server_name === last.metadata.server_name &&
      Date.parse(metadata.started_at) < Date.parse(last.metadata.started_at);
    const named = wanted && !isPrevious ? await readRuns(wanted, root) : [];
    const baseline = isPrevious ? around.findLast(isEarlier) : named.at(-1);
    if (isPrevious && !baseline) notes.push('No earlier run was found to compare with.');
    const history = include_trends ? [...around, ...(baseline ? [baseline] : [])] : undefined;
    const report = await new Reporter({ title, model }).report(last, { baseline, history, signal });
    if (report.history?.runs.length === 1) notes.push('There is only one run, so there are no trends.');
    return { summary: briefingOf(report), verdict: report.verdict, notes };
  },
});

export const REPORTING_TOOLS = [generateHtmlReport, analyzeFailures, generateExecutiveSummary];
