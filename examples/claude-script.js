// What the stand-in for Claude says in claude.js, turn by turn. It makes the planned calls without being told.
import { callsTool, givesVerdicts, says } from 'mcp-uat/testing';

/** @type {import('mcp-uat').JsonObject} */
const rename = {
  name: 'Rename',
  promise: 'A note can be renamed, and shows its new title from then on.',
  steps: [
    { tool: 'create_note', parameters: { title: 'Draft ${RUN_ID}' }, store: { NOTE: 'response.id' } },
    { tool: 'update_note', parameters: { id: '${NOTE}', title: 'Final ${RUN_ID}' } },
    { tool: 'get_note', parameters: { id: '${NOTE}' }, pass_criteria: ['response.title equals "Final ${RUN_ID}"'] },
  ],
};

/** @type {import('mcp-uat/testing').ScriptedTurn[]} */
export const script = [
  // The planner has nothing to add to the contract. It explores, and reports what it suspects.
  callsTool('propose_contract'),
  callsTool('create_note', { title: 'Draft ${RUN_ID}' }),
  callsTool('uat_store', { name: 'NOTE', from: 'response.id' }),
  callsTool('update_note', { id: '${NOTE}', title: 'Final ${RUN_ID}' }),
  callsTool('get_note', { id: '${NOTE}' }),
  callsTool('uat_report', rename),
  says('Renaming does not last.'),

  // The judge looks before it answers.
  callsTool('list_notes'),
  givesVerdicts({ verdict: 'met', reason: 'The list holds only the shopping list.', quote: '"body":"milk"}]' }),

  // The goal
  callsTool('list_notes'),
  ({ messages }) => {
    const [id = ''] = /note-\d+/.exec(JSON.stringify(messages.at(-1))) ?? [];
    return callsTool('update_note', { id, body: 'oat milk' });
  },
  says('The shopping list now says oat milk.'),

  // The reporter
  ({ messages }) => {
    /** @type {{ failures: { test_id: string }[] }} */
    const { failures } = JSON.parse(String(messages[0]?.content[0]?.text));
    return callsTool('submit_commentary', {
      summary: 'Notes can be made, read and deleted. Renaming seems to work, but the new title is lost.',
      diagnoses: failures.map(({ test_id }) => ({
        test_id,
        likely_cause: 'update_note replies with the new title, but keeps the old title in the store.',
        suggested_fix: 'Save the same note that the reply is built from.',
      })),
    });
  },
];
