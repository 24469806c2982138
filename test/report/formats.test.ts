import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Reporter } from '../../src/agents/reporter.js';
import { code, fenced, inline } from '../../src/core/markdown/write.js';
import { REPORT_FORMATS } from '../../src/report/renderers.js';
import { eventfulRun, listed, resultsOf } from '../support/results.js';

const render = async (results, format, options?, baseline?) =>
  (await new Reporter().report(results, { baseline })).render(format, options);

/** A run with `text` wherever a server or a plan can put text. */
function runSaying(text) {
  const test = { id: text, name: text, tool: text, error_details: `${text}\n${text}`, skip_reason: text };
  const evidence = { parameters: { [text]: text }, response: text, stderr: text, after: [text] };
  const criteria_results = [{ criterion: text, met: false, actual: text }];
  const failed = { ...test, ...evidence, criteria_results, status: 'fail', issue: { provider: text, id: text } };
  return resultsOf(
    { [text]: [failed, failed, { ...test, status: 'error' }, { ...test, status: 'skip' }] },
    {
      metadata: { server_name: text, plan_file: text, started_at: text, run_id: text, error: text, model: text },
      tools: listed(text, text, `${text}2`),
      untested: [{ tool: `${text}2`, reason: text, fix: text }],
      warnings: [{ code: text, message: text }],
      restarts: [{ at: text, after_test: text, reason: text }],
      left_behind: [{ list: text, handle: { text }, created_by: text }],
    },
  );
}

const pieces = [
  '<script>',
  '</pre>',
  ']]>',
  '"',
  "'",
  '&',
  '|',
  '`',
  '```',
  '\\',
  '\n',
  '\n# ',
  '\0',
  '\x1b[2J',
  '\x9b',
  '\u202e',
  '\ud800',
  '\uffff',
  '![a](b)',
  ' ',
];
/** The HTML report's own style and script. */
const withoutFixedParts = (text) => text.replace(/<(style|script)>.*?<\/\1>/gs, '');
const awkwardText = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => `a${parts.join('')}z`);
const forAwkwardText = (format, check) =>
  fc.assert(
    fc.asyncProperty(awkwardText, async (text) => {
      // As a tool's name, the plain text is over the same limits of clients.
      const [output, plain] = await Promise.all(
        [text, text.replace(/\W/g, '.')].map((said) =>
          render(runSaying(said), format, {}, resultsOf([{ id: said, name: said }])),
        ),
      );
      check(output, plain);
    }),
    { numRuns: 30 },
  );

describe('every format', () => {
  test.each(['table', 'markdown', 'html'])('%s tells everything that happened', async (format) => {
    const output = await render(eventfulRun(), format, {}, resultsOf([{ name: 'update_note keeps the new title' }]));
    const told = [
      '5 of 8 tools tested',
      'whose verdict was PASS',
      'nothing could decide',
      'failed critically',
      'P01-006',
      '--include TOOL',
      'not JSON-RPC',
      'exited with code 1',
      'NOTES',
    ];
    for (const text of told) expect(output).toContain(text);
  });

  test.each(REPORT_FORMATS)('%s lets no control character through', (format) =>
    forAwkwardText(format, (output) => expect(output).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u)),
  );

  test.each(['html', 'junit'])('%s has the same elements whatever a server says', (format) =>
    forAwkwardText(format, (...pages) => {
      const [output, plain] = pages.map(withoutFixedParts);
      const tags = (text) => text.match(/<[^<>]*>/g).map((tag) => tag.replace(/"[^"]*"/g, ''));
      expect(tags(output)).toEqual(tags(plain));
      expect(output).not.toMatch(/\]\]>|[\p{Cs}\uffff]|&(?!amp;|lt;|gt;|quot;|#39;)/u);
    }),
  );

  test.each(['table', 'markdown', 'junit', 'sarif', 'html'])('%s cuts a long reply', async (format) => {
    const long = 'x'.repeat(1_000_000);
    const results = resultsOf([
      { status: 'fail', response: { long }, output: long, error_details: long, stderr: long },
    ]);
    expect(withoutFixedParts(await render(results, format)).length).toBeLessThan(25_000);
  });

  test('a misspelt format gets a suggestion', async () => {
    const error = { code: 'INVALID_OPTION', suggestion: expect.stringContaining('Did you mean "markdown"?') };
    await expect(render(eventfulRun(), 'markdwon')).rejects.toMatchObject(error);
    await expect(render(eventfulRun(), 'constructor')).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  test('a renderer of your own gets the data that the JSON format holds', async () => {
    const json = JSON.parse(await render(eventfulRun(), 'json'));
    expect(await render(eventfulRun(), (data, { width }) => ({ data, width }), { width: 7 })).toStrictEqual({
      data: json,
      width: 7,
    });
  });
});

describe('the terminal', () => {
  test('leads with the verdict and the findings, and ends with the verdict', async () => {
    const output = await render(eventfulRun(), 'table');
    expect(output).toMatch(/^(FAIL {2}5 of 8 tools tested; 2 findings; 3 tests failed; .*\n)\nFindings\n[\s\S]*\n\1$/);
    expect(output.split('\n').slice(3, 13).join('\n')).toMatchInlineSnapshot(`
      "✗ search_notes kills the server                                critical · 1 test
          1  search_notes {query: ""}  → The server exited with code 1.
          expected  an answer, or an error result
          actual    The server exited with code 1.
          stderr    TypeError: terms[0] is undefined
          why       one call must not end the server for all its clients
          advice    Catch the exception in the handler, and return a result with isError.
          tests     P02-001
          issue     https://github.example/acme/notes/issues/41
          again     mcp-uat run plan.yaml --only 4c5c1e3c-ab7b -- node server.js"
    `);
  });

  test('has the phases and the coverage matrix only in detail', async () => {
    expect(await render(eventfulRun(), 'table')).not.toMatch(/^(Phases|Coverage)$/m);
    expect(await render(eventfulRun(), 'table', { template: 'detailed' })).toMatch(/^Coverage$.*^Phases$/ms);
  });

  test('has colour only when asked, and the same layout with it', async () => {
    const [plain, coloured] = await Promise.all(
      [{}, { color: true }].map((options) => render(eventfulRun(), 'table', options)),
    );
    expect(coloured).not.toBe(plain);
    expect(coloured.replaceAll('\x1b', '~').replace(/~\[\d+m/g, '')).toBe(plain);
  });

  test('folds long text at its width', async () => {
    const output = await render(resultsOf([{ status: 'fail', error_details: 'word '.repeat(12) }]), 'table', {
      width: 50,
    });
    expect(output).toContain(`    actual   ${' word'.repeat(7)}\n             ${' word'.repeat(5)}\n`);
  });

  test('stays short for 10,000 tests', async () => {
    const statuses = ['pass', 'fail', 'error', 'skip'];
    const tests = Array.from({ length: 10_000 }, (_, i) => ({
      tool: `t${i}`,
      status: statuses[i % 4],
      error_details: `e${i}`,
    }));
    expect((await render(resultsOf(tests), 'table')).split('\n').length).toBeLessThan(250);
  });
});

describe('JUnit', () => {
  test('has an element for each test that did not pass, and totals that agree', async () => {
    const xml = await render(eventfulRun(), 'junit');
    expect(xml).toContain('<testsuites name="notes" tests="13" failures="3" errors="1" skipped="5"');
    expect(['testcase', 'failure', 'error', 'skipped'].map((name) => xml.split(`<${name} `).length - 1)).toEqual([
      13, 3, 1, 5,
    ]);
  });

  test.each([
    ['skipped tests', resultsOf([{}, { status: 'skip' }])],
    ['no tests', resultsOf([])],
    ['an interruption', resultsOf([{}], { metadata: { interrupted: true } })],
    [
      'a blocked tool',
      resultsOf([{}], { tools: listed('a', 'get_note', 'b'), untested: [{ tool: 'b', reason: '401', blocked: true }] }),
    ],
  ])('is not green after %s', async (_, results) => {
    expect(await render(results, 'junit')).toMatch(/<testsuites [^>]*errors="1".*<error message="PARTIAL: /s);
  });

  test('is green after a pass', async () => {
    expect(await render(resultsOf([{}]), 'junit')).toContain('tests="1" failures="0" errors="0"');
  });
});

describe('links to issues', () => {
  const linked = (url, format, options?) =>
    render(resultsOf([{ status: 'fail', issue: { provider: 'p', id: '1', url } }]), format, options);

  test.each([
    'javascript:alert(1)',
    ' java\tscript:alert(1)',
    'data:text/html,x',
    '//host.example/x',
    '\\\\host.example\\x',
  ])('%j stays text', async (url) => {
    expect(await linked(url, 'html')).not.toMatch(/href="[^#]/);
    expect(await linked(url, 'markdown')).not.toContain('](');
  });

  test('web addresses and paths are links, encoded for their format', async () => {
    expect(await linked('https://host.example/a(1)', 'markdown')).toContain('](https://host.example/a%281%29)');
    expect(await linked('my issues/#1.md', 'html')).toContain('href="my%20issues/%231.md"');
  });

  test('a path is relative to the folder that the report is saved in', async () => {
    expect(await linked('.uat/issues/1.md', 'html', { directory: '.uat/run-1' })).toContain('href="../issues/1.md"');
  });
});

describe('Markdown', () => {
  test('has the same headings, rows and cells whatever a server says', () =>
    forAwkwardText('markdown', (output, plain) => {
      const shape = (text) =>
        text
          .replace(/^(`{3,})\w+\n.*?\n\1$/gms, '')
          .replace(/\\./g, '')
          .match(/^#+|^-|\|/gm);
      expect(shape(output)).toEqual(shape(plain));
    }));

  test.each([
    ['create_note keeps a & b (really)', 'create_note keeps a & b (really)'],
    ['_a_ *b* ~c~ `d`', '\\_a\\_ \\*b\\* \\~c\\~ \\`d\\`'],
    ['<b> [a](b) &amp; a|b', '\\<b> \\[a\\](b) \\&amp; a\\|b'],
    ['ask @octocat about #12, GH-3', 'ask `@octocat` about `#12,` `GH-3`'],
    ['see https://host.example or www.host.example', 'see `https://host.example` or `www.host.example`'],
    ['# one\ntwo #', '\\# one two \\#'],
    ['1. costs $1', '1\\. costs $1'],
    ['- $a$', '\\- \\$a\\$'],
  ])('inline(%j) is %j', (text, expected) => {
    expect(inline(text)).toBe(expected);
  });

  test('code cannot be closed from inside, and holds no bar', () => {
    expect([code('`a``'), code('a|b\nc'), code('')]).toEqual(['``` `a`` ```', '`a`\\|`b c`', '']);
    expect(fenced('a\n````\n', 'text')).toBe('`````text\na\n````\n`````');
  });
});
