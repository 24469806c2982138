import { describe, expect, it } from 'vitest';
import { findingsOf } from '../../../src/findings/findings.js';
import { resultsOf } from '../../support/results.js';

const failed = (failure_kind, more = {}) => ({ status: 'fail', failure_kind, ...more });
const meets = (criterion) => ({ criteria_results: [{ criterion, met: true }] });
const misses = (criterion) => failed('criteria', { criteria_results: [{ criterion, met: false }] });
const after = (...places: number[]) => ({ after: places.map((place) => `P01-00${place}`) });
const gist = (tests) =>
  findingsOf(resultsOf(tests)).map(({ tool, subject = '', tests }) => `${tool} ${subject} (${tests.length})`);

describe('what people have stored of a finding stays the same', () => {
  it.each([
    ['a criterion', misses('response.title equals "a"'), undefined, '68844731 eac6c2856f065047'],
    ['a criterion in a scope', misses('response.title equals "a"'), 'linux', '68844731 fb97f261782c1588'],
    ['a habit', failed('unflagged_error'), undefined, '61e45251 91d152cc64b87960'],
    ['a message', failed('internal_error', { error_details: 'No row 7' }), undefined, '4c27dde9-a7ba a6d7d0157c7ce94e'],
    [
      'a throw for a refusal',
      failed('internal_error', { error_details: 'No row 7', mode: 'negative' }),
      undefined,
      '4c27dde9 1e94d9a9c20b524f',
    ],
  ])('for %s', (_, test, scope, names) => {
    const [{ id, fingerprint }] = findingsOf(resultsOf([test], { metadata: { scope } }));
    expect(`${id} ${fingerprint}`).toBe(names);
  });
});

describe('a wrong answer', () => {
  const id = 'n1';
  const create = { tool: 'create_note', parameters: { title: 'Old' }, variables_stored: { ID: id } };
  const update = (fields) => ({ tool: 'update_note', parameters: { id, ...fields }, ...after(1) });
  const isNew = 'response.title equals "New"';

  it("is the reader's fault if another reader has the value", () => {
    const read = (...places) => ({ parameters: { id }, ...misses(isNew), ...after(...places) });
    const witness = { tool: 'preview_note', parameters: { id }, ...meets(isNew) };
    expect(gist([create, update({ title: 'New' }), read(1, 2)])).toEqual(['update_note title (1)']);
    expect(gist([create, update({ title: 'New' }), witness, read(1, 2, 3)])).toEqual([`get_note ${isNew} (1)`]);
  });

  it('is not explained by a failure from before its value was written', () => {
    const body = { parameters: { id }, law: 'kept', checks: 'P01-001', ...misses('response.body equals "x"') };
    const title = { parameters: { id }, law: 'kept', checks: 'P01-003', ...misses(isNew) };
    const tests = [
      create,
      { ...body, ...after(1) },
      update({ title: 'New' }),
      { ...title, ...after(1, 3), context: ['P01-002'] },
    ];
    expect(gist(tests)).toEqual(['create_note body (1)', 'update_note title (1)']);
  });

  it('that shows a record is the fault of the write that only named it', () => {
    const list = { tool: 'list_notes', ...misses('Output does not contain "n1"'), ...after(1, 2) };
    expect(gist([create, { ...update({}), tool: 'archive_note' }, list])).toEqual(['archive_note  (1)']);
  });

  it.each([
    [['title', 'body'], ['update_note  (2)']],
    [
      ['title', 'body', 'tag', 'owner'],
      ['update_note title (1)', 'update_note body (1)'],
    ],
  ])('in two of the fields %s is one fault only if that is most of them', (fields, expected) => {
    const law = { law: 'saved', checks: 'P01-001', wording: { wholesale: true }, ...after(1) };
    const reads = fields.map((subject, i) => ({
      ...law,
      subject,
      ...(i < 2 ? misses : meets)(`response.${subject} exists`),
    }));
    expect(gist([{ tool: 'update_note' }, ...reads])).toEqual(expected);
  });
});
