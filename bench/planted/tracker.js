// JSON text, zod schemas, annotations. Issues have an id and a number, and tools take the number.
// Legitimate: lists default to open issues, newest first; labels are lower-cased; closing twice is fine.
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'assignee-dropped': 'create_issue echoes the assignee but does not store it',
  'zero-estimate-ignored': 'update_issue ignores estimate: 0',
  'close-not-saved': 'close_issue replies with a closed issue, which stays open',
  'close-clears-labels': 'close_issue empties the labels',
  'update-resets-priority': 'update_issue sets the priority back to medium when none is given',
  'closed-listed-as-open': 'list_issues includes closed issues under state: open',
  'page-skips-one': 'list_issues loses one issue between pages',
  'orphan-comment': 'add_issue_comment accepts an issue that does not exist',
  'comments-of-all-issues': 'list_issue_comments returns the comments of every issue',
  'comment-emoji-lost': 'comments lose every character outside the Basic Multilingual Plane',
  'priority-unchecked': 'update_issue accepts a priority outside the enum',
  'longest-title-refused': 'create_issue refuses a title of exactly the longest length',
});

/**
 * @typedef {{ title: string, body: string, labels: string[], assignee: string | null, priority: string, estimate: number | null }} Fields
 * @typedef {Fields & { id: number, number: number, state: string, state_reason: string | null, updated_at: string }} Issue
 * @typedef {{ id: number, issue_number: number, body: string, author: string }} Comment
 */

const defaults = { body: '', labels: [], assignee: null, priority: 'medium', estimate: null };
const opened = { ...defaults, state: 'open', state_reason: null, updated_at: '2025-03-04T10:00:00.000Z' };

/** @type {{ issues: Issue[], comments: Comment[] }} */
const state = {
  issues: [
    { id: 880101, number: 1, title: 'Login loops on Safari', ...opened, labels: ['bug'], assignee: 'mira' },
    { id: 880108, number: 2, title: 'Dark theme', ...opened, state: 'closed', state_reason: 'completed' },
    { id: 880115, number: 3, title: 'Export is slow', ...opened, body: 'It takes 40 s.', priority: 'high' },
  ],
  comments: [{ id: 5501, issue_number: 1, body: 'Also on iOS.', author: 'jonas' }],
};
let lastNumber = 3;
let lastComment = 5501;

/** @type {typeof object} */
const zod = (properties, ...required) => ({
  ...object(properties, ...required),
  additionalProperties: false,
  $schema: 'http://json-schema.org/draft-07/schema#',
});
const issue_number = { type: 'integer', exclusiveMinimum: 0, description: 'Issue number, as in #12' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 256, description: 'Issue title' },
  body: { type: 'string', description: 'Issue body in Markdown' },
  labels: { type: 'array', items: { type: 'string' }, description: 'Labels (stored in lower case)' },
  assignee: { type: ['string', 'null'], description: 'Who works on it' },
  priority: { type: 'string', enum: ['low', 'medium', 'high', 'urgent'] },
  estimate: { type: 'integer', minimum: 0, maximum: 21, description: 'Story points' },
};

/** @param {number} number */
const find = (number) => state.issues.find((issue) => issue.number === number) ?? refuse(`Not Found: issue #${number}`);

/** @param {string[]} labels */
const lower = (labels) => labels.map((label) => label.toLowerCase());

/** @param {Issue} issue @param {Partial<Issue>} changes */
const change = (issue, changes) => Object.assign(issue, changes, { updated_at: new Date().toISOString() });

/** @param {Issue} issue */
const view = (issue) => ({ ...issue, comments: state.comments.filter((c) => c.issue_number === issue.number).length });

serve({
  name: 'tracker',
  state,
  errorBody: (message) => `Error: ${message}`,
  tools: [
    {
      name: 'create_issue',
      description: 'Open a new issue',
      inputSchema: zod(fields, 'title'),
      annotations: { readOnlyHint: false, destructiveHint: false },
      flaws: [bug('longest-title-refused') && enforce('title.maxLength', 255)],
      /** @param {Partial<Fields> & { title: string }} args */
      run(args) {
        const number = ++lastNumber;
        const issue = change(
          { id: 880094 + number * 7, number, ...opened, ...args },
          { labels: lower(args.labels ?? []) },
        );
        state.issues.push(bug('assignee-dropped') ? { ...issue, assignee: null } : issue);
        return view(issue);
      },
    },
    {
      name: 'get_issue',
      description: 'Get the details of an issue',
      inputSchema: zod({ issue_number }, 'issue_number'),
      annotations: { readOnlyHint: true },
      /** @param {{ issue_number: number }} args */
      run: ({ issue_number }) => view(find(issue_number)),
    },
    {
      name: 'list_issues',
      description: 'List issues, newest first',
      inputSchema: zod({
        state: { type: 'string', enum: ['open', 'closed', 'all'], default: 'open' },
        label: { type: 'string', description: 'Filter by label' },
        page: { type: 'integer', minimum: 1, default: 1 },
        per_page: { type: 'integer', minimum: 1, maximum: 100, default: 30 },
      }),
      annotations: { readOnlyHint: true },
      /** @param {{ state?: string, label?: string, page?: number, per_page?: number }} args */
      run({ state: wanted = 'open', label, page = 1, per_page = 30 }) {
        const everything = wanted === 'all' || (wanted === 'open' && bug('closed-listed-as-open'));
        const start = (page - 1) * (per_page + (bug('page-skips-one') ? 1 : 0));
        return state.issues
          .filter((issue) => everything || issue.state === wanted)
          .filter((issue) => label === undefined || issue.labels.includes(label.toLowerCase()))
          .toReversed()
          .slice(start, start + per_page)
          .map(view);
      },
    },
    {
      name: 'update_issue',
      description: 'Edit an issue. Omitted fields are left as they are',
      inputSchema: zod({ issue_number, ...fields }, 'issue_number'),
      annotations: { readOnlyHint: false, idempotentHint: true },
      flaws: [bug('priority-unchecked') && skip('priority.enum')],
      /** @param {Partial<Fields> & { issue_number: number }} args */
      run({ issue_number, ...changes }) {
        if (changes.labels) changes.labels = lower(changes.labels);
        if (bug('zero-estimate-ignored') && !changes.estimate) delete changes.estimate;
        if (bug('update-resets-priority')) changes.priority ??= 'medium';
        return view(change(find(issue_number), changes));
      },
    },
    {
      name: 'close_issue',
      description: 'Close an issue',
      inputSchema: zod(
        { issue_number, reason: { type: 'string', enum: ['completed', 'not_planned'], default: 'completed' } },
        'issue_number',
      ),
      annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
      /** @param {{ issue_number: number, reason?: string }} args */
      run({ issue_number, reason = 'completed' }) {
        const issue = bug('close-not-saved') ? { ...find(issue_number) } : find(issue_number);
        if (bug('close-clears-labels')) issue.labels = [];
        return view(change(issue, { state: 'closed', state_reason: reason }));
      },
    },
    {
      name: 'reopen_issue',
      description: 'Reopen a closed issue',
      inputSchema: zod({ issue_number }, 'issue_number'),
      annotations: { readOnlyHint: false, destructiveHint: false },
      /** @param {{ issue_number: number }} args */
      run({ issue_number }) {
        const issue = find(issue_number);
        if (issue.state !== 'closed') refuse(`Issue #${issue_number} is not closed`);
        return view(change(issue, { state: 'open', state_reason: null }));
      },
    },
    {
      name: 'delete_issue',
      description: 'Permanently delete an issue and its comments',
      inputSchema: zod({ issue_number }, 'issue_number'),
      annotations: { destructiveHint: true },
      /** @param {{ issue_number: number }} args */
      run({ issue_number }) {
        state.issues.splice(state.issues.indexOf(find(issue_number)), 1);
        state.comments = state.comments.filter((comment) => comment.issue_number !== issue_number);
        return { message: `Deleted issue #${issue_number}` };
      },
    },
    {
      name: 'add_issue_comment',
      description: 'Comment on an existing issue',
      inputSchema: zod({ issue_number, body: { type: 'string', minLength: 1 } }, 'issue_number', 'body'),
      annotations: { readOnlyHint: false, destructiveHint: false },
      /** @param {{ issue_number: number, body: string }} args */
      run({ issue_number, body }) {
        if (!bug('orphan-comment')) find(issue_number);
        const comment = { id: ++lastComment, issue_number, body, author: 'mcp-bot' };
        const kept = bug('comment-emoji-lost') ? body.replace(/[\u{10000}-\u{10ffff}]/gu, '?') : body;
        state.comments.push({ ...comment, body: kept });
        return comment;
      },
    },
    {
      name: 'list_issue_comments',
      description: 'Get the comments on an issue',
      inputSchema: zod({ issue_number }, 'issue_number'),
      annotations: { readOnlyHint: true },
      /** @param {{ issue_number: number }} args */
      run({ issue_number }) {
        find(issue_number);
        return state.comments.filter((c) => bug('comments-of-all-issues') || c.issue_number === issue_number);
      },
    },
    {
      name: 'delete_issue_comment',
      description: 'Delete a comment',
      inputSchema: zod({ comment_id: { type: 'integer' } }, 'comment_id'),
      annotations: { destructiveHint: true },
      /** @param {{ comment_id: number }} args */
      run({ comment_id }) {
        const doomed = state.comments.find(({ id }) => id === comment_id) ?? refuse(`Not Found: comment ${comment_id}`);
        state.comments = state.comments.filter((comment) => comment !== doomed);
        return { message: 'Comment deleted' };
      },
    },
  ],
});
