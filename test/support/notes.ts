import { Executor } from 'mcp-uat';
import { bundled } from './cli.js';
import { digestOf, open } from './faulty.js';
import { call, planOf } from './plans.js';

export const BUGGY_NOTES = bundled('test/support/servers/notes.js');

/** Runs a plan against an empty `servers/notes.js` that has these bugs. */
export async function runOnNotes(plan, bugs: string[], options = {}) {
  const server = await open({ command: process.execPath, args: [BUGGY_NOTES, ...bugs] });
  const run = digestOf(await new Executor(options).run(plan, server, options));
  const actions = run.results.issues_filed.map(({ action, issue }) => `${action} ${issue.id}`);
  return { ...run, actions, findings: run.results.findings };
}

export function notesPlan(...phases) {
  const plan = planOf(...phases);
  return { ...plan, metadata: { ...plan.metadata, server_name: 'notes' } };
}

export const id = '${NOTE}';
export const create = call('create_note', { title: '${RUN_ID} old', body: 'Old text' }, 'Call succeeds', {
  store: { NOTE: 'response.id' },
});
export const cleanup = { name: 'Cleanup', tests: [call('delete_note', { id })] };

/** A person's plan that each bug of the server fails. */
export const STORY = notesPlan(
  [
    create,
    call('get_note', { id }, 'response.title equals "${RUN_ID} old"', { name: 'Reads a new note' }),
    call('update_note', { id, title: '${RUN_ID} new' }),
    call('get_note', { id }, 'response.title equals "${RUN_ID} new"', { name: 'Reads the new title' }),
    call('list_notes', {}, 'Output contains "${RUN_ID} new"', { name: 'Lists the new title' }),
    call('update_note', { id, body: 'New text' }),
    call('get_note', { id }, 'response.body equals "New text"', { name: 'Reads the new body' }),
  ],
  [
    { ...create, parameters: { title: '${RUN_ID} doomed' }, store: { DOOMED: 'response.id' } },
    call('delete_note', { id: '${DOOMED}' }),
    call('get_note', { id: '${DOOMED}' }, 'Returns error response', {
      name: 'A deleted note is gone',
      mode: 'negative',
    }),
  ],
  [call('count_words', { text: '' }, 'Call succeeds', { name: 'Counts no words' })],
  {
    name: 'Cleanup',
    tests: [call('delete_note', { id }), call('delete_note', { id: '${DOOMED}' }, 'Call succeeds or returns an error')],
  },
);

/** The same ground as a planner of laws covers it. No test has a name that an earlier planner or another seed gave. */
export function lawfulPlan(seed: string, execution_mode = 'full', deep = false) {
  const of = (law, checks, more = {}) => ({
    law,
    checks,
    needs: [checks],
    name: `${law} ${more.subject} ${seed}`,
    ...more,
  });
  const update = (phase, subject) => [
    create,
    call('update_note', { id, [subject]: `\${RUN_ID} ${seed}` }),
    call(
      'get_note',
      { id },
      `response.${subject} equals "\${RUN_ID} ${seed}"`,
      of('kept', `${phase}-002`, { subject, execution_mode: deep ? execution_mode : 'quick' }),
    ),
  ];
  const plan = notesPlan(update('P01', 'title'), update('P02', 'body'), [
    create,
    call('delete_note', { id }),
    call('get_note', { id }, 'Returns error response', of('gone', 'P03-002', { mode: 'negative' })),
    call('list_notes', {}, 'Output does not contain "${NOTE}"', of('gone', 'P03-002')),
  ]);
  const laws = {
    kept: { because: 'what is written reads back', fault: '{tool} loses the new {subject}' },
    gone: { because: 'what is deleted is gone', fault: '{tool} deletes nothing' },
  };
  return { ...plan, laws, metadata: { ...plan.metadata, execution_mode } };
}
