import { objectsAt, textAt } from '../../core/fields.js';
import { field, type Json, type JsonObject } from '../../core/json.js';
import { type ForeignRun, type ForeignTest, trialsOf } from './foreign.js';

/** The output of Playwright's `json` reporter. It is `undefined` for other JSON. */
export function fromPlaywright(document: Json): ForeignRun | undefined {
  if (!Array.isArray(field(document, 'suites'))) return undefined;
  const stats = field(document, 'stats');
  const named = objectsAt(field(document, 'config'), 'projects').length > 1;
  return {
    format: 'Playwright JSON',
    tests: objectsAt(document, 'suites').flatMap((file) => testsIn(file, textAt(file, 'title'), [], named)),
    started_at: textAt(stats, 'startTime'),
    duration_ms: Number(field(stats, 'duration')) || undefined,
    error:
      objectsAt(document, 'errors')
        .map((error) => textAt(error, 'message'))
        .join('\n') || undefined,
  };
}

/** With several projects, each runs the same spec, so its name is part of the test's. */
function testsIn(suite: JsonObject, file: string, titles: string[], named: boolean): ForeignTest[] {
  const own = objectsAt(suite, 'specs').flatMap((spec) =>
    objectsAt(spec, 'tests').map((test) => {
      const project = named || objectsAt(spec, 'tests').length > 1 ? ` [${textAt(test, 'projectName')}]` : '';
      return {
        suite: file,
        tool: textAt(spec, 'file') || file,
        name: [...titles, textAt(spec, 'title')].join(' › ') + project,
        ...outcomeOf(test),
      };
    }),
  );
  return [
    ...own,
    ...objectsAt(suite, 'suites').flatMap((inner) => testsIn(inner, file, [...titles, textAt(inner, 'title')], named)),
  ];
}

/** A test that is meant to fail has passed when it does. One that passed on a retry has passed, and is flaky. */
function outcomeOf(test: JsonObject): Omit<ForeignTest, 'suite' | 'tool' | 'name'> {
  const tries = objectsAt(test, 'results');
  const expected = textAt(test, 'expectedStatus') || 'passed';
  const wrong = tries.filter(({ status }) => status !== expected && status !== 'skipped' && status !== 'interrupted');
  const last = tries.at(-1);
  const ranToEnd = last !== undefined && last.status !== 'skipped' && last.status !== 'interrupted';
  const status = !ranToEnd && wrong.length === 0 ? 'skip' : last?.status === expected ? 'pass' : 'fail';
  const shown = wrong.at(-1);
  const errors = objectsAt(shown, 'errors')
    .map((error) => textAt(error, 'message'))
    .join('\n\n');
  const said = (stream: string) =>
    objectsAt(shown, stream)
      .map((chunk) => textAt(chunk, 'text'))
      .join('');
  const attachments = objectsAt(shown, 'attachments').flatMap((each) => {
    const [mime_type, base64] = [textAt(each, 'contentType'), textAt(each, 'body')];
    const content = base64 ? { base64 } : { path: textAt(each, 'path') };
    return /^(image|video)\//.test(mime_type) ? { name: textAt(each, 'name'), mime_type, ...content } : [];
  });
  const why = objectsAt(test, 'annotations')
    .map((note) => textAt(note, 'description'))
    .find(Boolean);
  return {
    status,
    duration_ms: Number(last?.duration) >= 0 ? Number(last?.duration) : undefined,
    error_details:
      shown &&
      (errors ||
        textAt(shown.error, 'stack') ||
        textAt(shown.error, 'message') ||
        `It ${textAt(shown, 'status')}, and was expected to have ${expected}.`),
    skip_reason:
      status === 'skip'
        ? (why ?? (expected === 'skipped' ? 'It is marked as skipped.' : 'It did not run.'))
        : undefined,
    output: said('stdout'),
    stderr: said('stderr'),
    trials: trialsOf(tries.length, status === 'pass' ? tries.length - wrong.length : 0),
    attachments: attachments.length > 0 ? attachments : undefined,
  };
}
