// Issues and replies are numbered apart, and a new reply is announced with its issue's number alone.
import { plant, serve } from '../../../../bench/planted/kit.js';
import { ADD, add, BOOL, DEL, dflt, drop, finder, INT, READ, S, tool } from './short-forms.js';

const bug = plant({
  'wrong-default': 'create_issue: the priority is 1 when none is given',
  'dry-run-deletes': 'delete_issue: a dry run deletes the issue',
});
const state = {
  issues: [{ id: 1, title: 'Login fails', priority: 2 }],
  replies: Array.from({ length: 40 }, (_, i) => ({ id: i + 1, issue: 1, text: 'Me too' })),
};
const counts = { issues: 1, replies: 40 };
const issue = finder(state.issues, 'id', (id) => `Issue ${id} not found.`);
const reply = finder(state.replies, 'id', (id) => `Reply ${id} not found.`);
const ID = INT(1);
const show = ({ id, title, priority }) => `Issue #${id}: ${title}\nPriority: ${priority}`;
const create = tool('create_issue', 'Opens an issue.', ADD, { title: S(), 'priority?': dflt(INT(1, 9), 5) }, (given) =>
  show(add(state.issues, { id: ++counts.issues, ...given })),
);

serve({
  name: 'threads',
  state,
  tools: [
    { ...create, run: (given) => create.run(bug('wrong-default') ? { priority: 1, ...given } : given) },
    tool('get_issue', 'Shows an issue.', READ, { issue_id: ID }, ({ issue_id }) => show(issue(issue_id))),
    tool(
      'delete_issue',
      'Deletes an issue with its replies.',
      DEL,
      { issue_id: ID, 'dry_run?': BOOL },
      ({ issue_id, dry_run }) => {
        const { id } = issue(issue_id);
        if (dry_run && !bug('dry-run-deletes')) return `It would delete #${id}.`;
        drop(state.issues, (each) => each.id === id);
        drop(state.replies, (each) => each.issue === id);
        return 'Deleted.';
      },
    ),
    tool('add_reply', 'Replies to an issue.', ADD, { issue_id: ID, text: S() }, ({ issue_id, text }) => {
      add(state.replies, { issue: issue(issue_id).id, id: ++counts.replies, text });
      return `Replied to #${issue_id}.`;
    }),
    tool('list_replies', 'Lists the replies to an issue.', READ, { issue_id: ID }, ({ issue_id }) =>
      state.replies
        .filter((each) => each.issue === issue(issue_id).id)
        .map((each) => `- on #${each.issue}, reply ${each.id}: ${each.text}`)
        .join('\n'),
    ),
    tool('delete_reply', 'Deletes a reply.', DEL, { reply_id: ID }, ({ reply_id }) => {
      const gone = reply(reply_id);
      drop(state.replies, (each) => each === gone);
      return 'Deleted.';
    }),
  ],
});
