import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { lintPlan, loadPlan, savePlan, UatError } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fileWith, planText } from '../support/plan-text.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const testIn = async (text, name?) => (await loadPlan(fileWith(text, name))).phases[0].tests[0];
const withParameters = (yaml) => planText(`pass_criteria: [Call succeeds]\nparameters: ${yaml}`);
const asJson = (parameters) => JSON.stringify(planOf([call('echo', 'HERE')]), null, 2).replace('"HERE"', parameters);

describe('saving and loading', () => {
  const pieces = [
    ...[
      '${X}',
      '$${',
      '${',
      'a[0]',
      ': ',
      ' #x',
      '#',
      '"',
      "'",
      '`',
      '\\',
      '- ',
      '? ',
      '*a',
      '&a',
      '!a',
      '%',
      '//',
      '/*',
    ],
    ...[
      '\n',
      '\r',
      '\t',
      ' ',
      '\0',
      '\u0085',
      '\u00a0',
      '\u2028',
      '\ufeff',
      '\uf8fd',
      '\ud800',
      'é',
      '😀',
      '---',
      '...',
    ],
    ...['<<', '=', '~', 'null', 'no', 'true', '007', '1.0', '1e3', '0x1F', '1:30', '2026-03-01', '.inf', '__proto__'],
    ...['\nphases:', '\n  - id: P01', 'a line that is long enough for a writer to fold it '],
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(''));
  const big = fc.bigInt({ min: 2n ** 53n, max: 10n ** 30n }).chain((n) => fc.constantFrom(`${n}`, `-${n}`));
  const number = fc.oneof(fc.maxSafeInteger(), fc.constantFrom(0.1, -1.5e-9, 1e21, 1.7e308));
  const { object } = fc.letrec((tie) => ({
    leaf: fc.oneof(text, number, fc.boolean(), fc.constant(null), fc.record({ $bigint: big })),
    value: fc.oneof({ maxDepth: 2 }, tie('leaf'), fc.array(tie('value'), { maxLength: 3 }), tie('object')),
    object: fc.dictionary(text, tie('value'), { maxKeys: 4 }),
  }));

  it.each(['yaml', 'json'])('gives back the same plan from %s, whatever its values', async (ending) => {
    const file = join(tempFolder(), 'made', `plan.${ending}`);
    const sameAgain = fc.asyncProperty(object, text, text, async (parameters, name, criterion) => {
      const plan = planOf({ name, tests: [call('echo', parameters, criterion, { name })] });
      await savePlan(plan, file);
      expect(JSON.stringify((await loadPlan(file)).phases)).toBe(JSON.stringify(plan.phases));
    });
    await fc.assert(sameAgain);
  });

  it('writes fresh counts, its format version and plain big integers', async () => {
    const plan = planOf([call('echo', { id: 9007199254740993n })]);
    const file = fileWith('');
    await savePlan({ ...plan, metadata: { ...plan.metadata, test_count: 40 } }, file);
    const saved = readFileSync(file, 'utf8');
    expect(parse(saved)).toMatchObject({ version: '1.0', format_version: 2, metadata: { test_count: 1 } });
    expect(saved).toContain('id: 9007199254740993\n');
  });

  it('quotes text that a YAML 1.1 reader would take for something else', async () => {
    const parameters = { answer: 'no', day: '2026-03-01', time: '1:30' };
    const file = fileWith('');
    await savePlan(planOf([call('echo', parameters)]), file);
    expect(parse(readFileSync(file, 'utf8'), { version: '1.1' }).phases[0].tests[0].parameters).toEqual(parameters);
  });

  it.each([
    ['a broken plan', planOf([call('')])],
    ['a plan with no tests', planOf()],
  ])('leaves the old file alone when given %s', async (_, plan) => {
    const file = fileWith('old');
    await expect(savePlan(plan, file)).rejects.toMatchObject({ code: 'INVALID_PLAN' });
    expect(readFileSync(file, 'utf8')).toBe('old');
  });
});

describe('a plan as people type it', () => {
  const clean = withParameters('{city: Zürich}');

  it.each([
    ['a byte-order mark', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['an unquoted version', clean.replace('"1.0"', '1.0')],
    ['an unquoted time with no zone', clean.replace('"2026-03-01T09:30:00Z"', '2026-03-01 09:30')],
    ['choices in another case', clean.replace('mcp', 'MCP').replace('standard', 'Standard')],
    ['one criterion for a list', clean.replace('[Call succeeds]', 'Call succeeds')],
    ['an optional key left empty', `${clean}        store:\n`],
  ])('reads the same with %s', async (_, content) => {
    expect(await loadPlan(fileWith(content))).toEqual(await loadPlan(fileWith(clean)));
  });

  it.each([
    ['{id: ${ID}, tags: [${ITEM.tags[0]}]}', { id: '${ID}', tags: ['${ITEM.tags[0]}'] }],
    ['{day: 2026-03-01, answer: no, time: 1:30}', { day: '2026-03-01', answer: 'no', time: '1:30' }],
    ['{id: 9007199254740993}', { id: { $bigint: '9007199254740993' } }],
    ['{a: &a {x: 1, y: 1}, b: {y: 2, <<: [*a, {x: 3}]}}', { a: { x: 1, y: 1 }, b: { x: 1, y: 2 } }],
    ['', {}],
  ])('reads parameters: %s', async (yaml, parameters) => {
    expect((await testIn(withParameters(yaml))).parameters).toEqual(parameters);
  });

  it.each([
    ['true', {}],
    ['Yes', {}],
    ['false', undefined],
    ['5000', { timeout_ms: 5000 }],
    ['1.5s', { timeout_ms: 1500 }],
    ['{interval_ms: 50}', { interval_ms: 50 }],
  ])('reads poll: %s', async (yaml, poll) => {
    expect((await testIn(`${planText()}        poll: ${yaml}`)).poll).toEqual(poll);
  });

  it.each([
    ['Decline', 'decline'],
    ['cancel', 'cancel'],
    ['{name: Ada}', { name: 'Ada' }],
  ])('reads the elicitation answer %s', async (yaml, elicitation) => {
    expect((await testIn(`${planText()}        answers: {elicitation: ${yaml}}`)).answers).toEqual({ elicitation });
  });

  it('finds no fault with curly quotes in a criterion', async () => {
    expect(await lintPlan(fileWith(planText('parameters: {}\npass_criteria: Output contains “a note”')))).toEqual([]);
  });

  it('reads a path with brackets in flow style', async () => {
    const test = await testIn(`${planText()}        store: {ID: response.items[0].id, N: response.notes[id=\${ID}]}`);
    expect(test.store).toEqual({ ID: 'response.items[0].id', N: 'response.notes[id=${ID}]' });
  });

  it.each([
    'Output contains "Error: no such note"',
    'Output contains "issue #12"',
    "Output contains 'issue #12'",
    'Output contains `a: b`',
  ])('keeps the unquoted criterion %s whole', async (sentence) => {
    const test = await testIn(planText(`parameters: {}\npass_criteria:\n  - ${sentence}\n  - ${sentence} # it's "so"`));
    expect(test.pass_criteria).toEqual([sentence, sentence]);
  });

  it('reads JSON with comments and a trailing comma', async () => {
    const test = await testIn(`// Notes\n${asJson('{"url": "http://a/*b*/", /* why */ "id": ${ID},}')}`, 'plan.json');
    expect(test.parameters).toEqual({ url: 'http://a/*b*/', id: '${ID}' });
  });

  it('warns when a # cuts a value short', async () => {
    const problems = await lintPlan(fileWith(withParameters('\n  title: Fix #12\n  colour: #fff\n  n: 1 # fine')));
    expect(problems.map(({ severity, line, message }) => [severity, line, message.split(' ')[0]])).toEqual([
      ['warning', 19, '"#12"'],
      ['warning', 20, '"#fff"'],
    ]);
  });

  const bomb = Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`).join('\n');

  it.each([
    ['a leading zero', withParameters('{zip: 01234}'), /:18:\d+ {2}01234 would be read as the number 1234/],
    ['infinity', withParameters('{n: .inf}'), /not a JSON number/],
    ['no space after a colon', withParameters('{id:5}'), /"id:5" is read as a key with no value/],
    ['a comma in flow text', withParameters('{title: Hello, world}'), /"world" is read as a key with no value/],
    ['text that looks like a tag', withParameters('\n  title: !important'), /:19:.*!important/],
    ['a merge of text', withParameters('{<<: defaults}'), /Only mappings can be merged/],
    ['a key given twice', withParameters('{a: 1, a: 2}'), /Remove one of the two/],
    ['tabs', clean.replace('  mode', '\tmode'), /:4:1 .*Indent with spaces/s],
    ['a code fence', `\`\`\`yaml\n${clean}\`\`\`\n`, /:1:1 {2}This is a Markdown code fence/],
    ['a no-break space', clean.replace('mode: ', 'mode:\u00a0'), /:4:8 {2}This is a no-break space/],
    ['Latin-1', Buffer.from(clean, 'latin1'), /:18 {2}The plan is not valid UTF-8/],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le'), /:1 {2}The plan is not valid UTF-8/],
    ['UTF-16 with no mark', Buffer.from('tests: []', 'utf16le'), /:1 {2}The plan is not valid UTF-8/],
    ['a day that never was', clean.replace('03-01', '02-30'), /no such time/],
    ['aliases that expand without end', `a0: &a0 [x]\n${bomb}`, /expands to more than 5,000,000 values/],
    ['an alias inside its own anchor', 'a: &a [*a]', /No anchor &a ends before/],
    ['deep nesting', '['.repeat(5000) + ']'.repeat(5000), /nests|stack/],
    ['a second document', `${clean}---\n${clean}`, /:19:1 .*Keep one document/s],
    ['polling in isolation', `${clean}        poll: true\n        isolation: true`, /:19:.*"poll", but an isolated/],
    [
      'polling together',
      `${clean}        poll: 50\n        together: [{parameters: {}}]`,
      /"poll", but also "together"/,
    ],
    ['polling that creates', `${clean}        poll: {}\n        creates: {A: {id: id}}`, /"poll", but also "creates"/],
    ['polling for no time', `${clean}        poll: 0`, /:19:.*must be >= 1/],
    ['an answer that is no form', `${clean}        answers: {elicitation: accept}`, /:19:.*cannot be "accept"/],
    ['nothing', '# to do\n', /The plan is empty/],
    ['results', 'summary: {total_tests: 1}', /results of a run, not a plan/],
    ['a newer format', `format_version: 3\n${clean}`, /format_version 3.*Upgrade/s],
  ])('refuses %s, and says why', async (_, content, message) => {
    await expect(loadPlan(fileWith(content))).rejects.toThrow(message);
  });

  it.each([
    ['{"n": NaN}', /NaN is not a JSON value/],
    ['{“n”: 1}', /“n” is in curly quotes/],
    ['{"n": "a\n  b"}', /not a JSON string/],
    ['{"n": None}', /None is not a JSON value/],
    ['{"n": [1 2]}', /1 2 is not a JSON value/],
    ['{"a": "x" "b": 2}', /Not valid JSON.*Check the commas/s],
  ])('refuses %s in a JSON plan', async (parameters, message) => {
    await expect(loadPlan(fileWith(asJson(parameters), 'plan.json'))).rejects.toThrow(message);
  });
});

describe('any input', () => {
  const planOrUatError = (file) =>
    loadPlan(file, { variables: [] }).catch((thrown) => expect(thrown, thrown.stack).toBeInstanceOf(UatError));
  const sample = readFileSync(new URL('../../examples/notes-plan.yaml', import.meta.url), 'utf8');

  it('gives a plan or a UatError for any text', async () => {
    const file = fileWith('');
    const noise = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...'{}[]:,&*!#|>-"\'\n $') }),
    );
    const damaged = fc
      .tuple(fc.nat(sample.length), fc.nat(60), noise)
      .map(([at, cut, added]) => sample.slice(0, at) + added + sample.slice(at + cut));
    const survives = fc.asyncProperty(fc.oneof(noise, damaged), async (text) => {
      writeFileSync(file, text);
      await planOrUatError(file);
    });
    await fc.assert(survives);
  });

  it('gives problems, and never throws, for any value in any field', async () => {
    const extras = { needs: ['P01-001'], together: [{ parameters: {} }], for_each: 'A', creates: { A: { id: 'id' } } };
    const base = { format_version: 1, ...parse(sample) };
    base.metadata.test_count = 6;
    Object.assign(base.phases[1].tests[1], extras);
    const places = (value, path = []) =>
      typeof value === 'object'
        ? [path, ...Object.keys(value).flatMap((key) => places(value[key], [...path, key]))]
        : [path];
    for (const path of places(base).slice(1)) {
      for (const odd of [null, 1.5, '', [[]], [null], { toString: 1 }, [{ toString: 1 }]]) {
        const plan = structuredClone(base);
        path.slice(0, -1).reduce((inside, key) => inside[key], plan)[path.at(-1)] = odd;
        await lintPlan(plan);
      }
    }
  });
});
