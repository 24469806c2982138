// An issue tracker with labels and comments: Markdown with tables, returned keys such as BUG-12, full annotations.
// Legitimate: list_issues shows open issues unless told otherwise; closed issues take comments; table cells escape | and line breaks.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'shared-default-labels':
    'create_issue: issues created without labels share one list, so labelling one labels them all',
  'severity-unchecked': 'update_issue: a severity outside the enum is stored',
  'label-substring': 'list_issues: the label filter matches parts of labels, so "ui" finds "build"',
  'reopen-keeps-resolution': 'reopen_issue: the reopened issue keeps its resolution',
  'comment-count-stale': 'delete_comment: the comment count of the issue does not go down',
  'comment-any-issue': 'delete_comment: a comment is deleted even when it belongs to another issue than the one named',
  'unassign-crash': 'assign_issue: a null assignee, which should unassign, crashes the server',
  'body-truncated': 'add_comment: the body is silently cut to 255 characters',
});

/** @typedef {{ title: string, description: string, severity: string }} Fields */
/** @typedef {{ key: string, status: string, resolution: string | null, assignee: string | null, labels: string[], comments: number } & Fields} Issue */
/** @typedef {{ id: number, issue: string, body: string }} Comment */

/** @type {{ issues: Issue[], comments: Comment[] }} */
const state = {
  issues: [
    {
      key: 'BUG-7',
      title: 'Export hangs on large files',
      description: 'Seen above 2 GB.',
      severity: 'major',
      status: 'open',
      resolution: null,
      assignee: 'priya',
      labels: ['export'],
      comments: 1,
    },
    {
      key: 'BUG-8',
      title: 'Typo on the sign-in page',
      description: '',
      severity: 'minor',
      status: 'closed',
      resolution: 'fixed',
      assignee: null,
      labels: [],
      comments: 0,
    },
  ],
  comments: [{ id: 300, issue: 'BUG-7', body: 'Reproduced on staging.' }],
};
let lastIssue = 8;
let lastComment = 300;
/** @type {string[]} */
const NO_LABELS = [];

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false };
const SET = { ...WRITE, idempotentHint: true };
const key = { type: 'string', pattern: '^BUG-\\d+$', description: 'Issue key' };
const label = { type: 'string', minLength: 1, maxLength: 30 };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 200 },
  description: { type: 'string', maxLength: 5000 },
  severity: { type: 'string', enum: ['minor', 'major', 'critical'] },
};

/** @param {string} k */
const load = (k) => state.issues.find((i) => i.key === k) ?? refuse(`Issue ${k} not found`);
/** @param {unknown[]} cells */
const row = (cells) =>
  `| ${cells
    .map((c) =>
      String(c)
        .replaceAll('|', '\\|')
        .replace(/\r\n|[\r\n]/g, '<br>'),
    )
    .join(' | ')} |`;
/** @param {string[]} head @param {unknown[][]} rows */
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map(row).join('\n');
/** @param {Issue} i */
function page(i) {
  const facts = [
    ['Status', i.status],
    ['Resolution', i.resolution ?? '-'],
    ['Severity', i.severity],
    ['Assignee', i.assignee ?? '-'],
    ['Labels', i.labels.join(', ') || '-'],
    ['Comments', i.comments],
  ];
  const comments = state.comments.filter((c) => c.issue === i.key).map((c) => `### Comment ${c.id}\n${c.body}`);
  return [`## ${i.key}: ${i.title}`, table(['Field', 'Value'], facts), i.description, ...comments]
    .filter(Boolean)
    .join('\n\n');
}

serve({
  name: 'bugtracker',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'create_issue',
      description: 'File an issue. Severity defaults to minor.',
      inputSchema: object({ ...fields, labels: { type: 'array', items: label, uniqueItems: true } }, 'title'),
      annotations: WRITE,
      /** @param {{ title: string, labels?: string[] } & Partial<Fields>} args */
      run({ title, description = '', severity = 'minor', labels = bug('shared-default-labels') ? NO_LABELS : [] }) {
        const issue = {
          key: `BUG-${++lastIssue}`,
          title,
          description,
          severity,
          status: 'open',
          resolution: null,
          assignee: null,
          labels,
          comments: 0,
        };
        state.issues.push(issue);
        return `Created **${issue.key}**: ${title}`;
      },
    },
    {
      name: 'get_issue',
      description: 'Show an issue and its comments.',
      inputSchema: object({ key }, 'key'),
      annotations: READ,
      /** @param {{ key: string }} args */
      run: ({ key }) => page(load(key)),
    },
    {
      name: 'list_issues',
      description: 'Table of issues; open ones by default.',
      inputSchema: object({
        status: { type: 'string', enum: ['open', 'closed', 'all'], default: 'open' },
        label: { ...label, description: 'Only issues with exactly this label' },
        severity: fields.severity,
      }),
      annotations: READ,
      /** @param {{ status?: string, label?: string, severity?: string }} args */
      run({ status = 'open', label, severity }) {
        const found = state.issues
          .filter((i) => (status === 'all' || i.status === status) && (!severity || i.severity === severity))
          .filter((i) => !label || (bug('label-substring') ? i.labels.join(',') : i.labels).includes(label));
        const rows = found.map((i) => [i.key, i.title, i.status, i.severity, i.assignee ?? '-', i.comments]);
        return `${found.length} issue(s)\n\n${table(['Key', 'Title', 'Status', 'Severity', 'Assignee', 'Comments'], rows)}`;
      },
    },
    {
      name: 'update_issue',
      description: 'Edit title, description or severity.',
      inputSchema: object({ key, ...fields }, 'key'),
      annotations: SET,
      flaws: [bug('severity-unchecked') && skip('severity.enum')],
      /** @param {{ key: string } & Partial<Fields>} args */
      run(args) {
        const i = load(args.key);
        const { title = i.title, description = i.description, severity = i.severity } = args;
        return page(Object.assign(i, { title, description, severity }));
      },
    },
    {
      name: 'assign_issue',
      description: 'Assign to a user name (stored in lower case), or pass null to unassign.',
      inputSchema: object(
        { key, assignee: { type: ['string', 'null'], minLength: 1, maxLength: 40 } },
        'key',
        'assignee',
      ),
      annotations: SET,
      /** @param {{ key: string, assignee: string }} args */
      run({ key, assignee }) {
        const i = load(key);
        i.assignee = assignee === null && !bug('unassign-crash') ? null : assignee.toLowerCase();
        return i.assignee ? `**${key}** is assigned to ${i.assignee}.` : `**${key}** is unassigned.`;
      },
    },
    {
      name: 'add_label',
      description: 'Put a label on an issue.',
      inputSchema: object({ key, label }, 'key', 'label'),
      annotations: SET,
      /** @param {{ key: string, label: string }} args */
      run({ key, label }) {
        const { labels } = load(key);
        if (!labels.includes(label)) labels.push(label);
        return `Labels of **${key}**: ${labels.join(', ')}`;
      },
    },
    {
      name: 'remove_label',
      description: 'Take a label off an issue.',
      inputSchema: object({ key, label }, 'key', 'label'),
      annotations: { ...SET, destructiveHint: true },
      /** @param {{ key: string, label: string }} args */
      run({ key, label }) {
        const i = load(key);
        if (!i.labels.includes(label)) refuse(`${key} has no such label`);
        i.labels = i.labels.filter((l) => l !== label);
        return `Labels of **${key}**: ${i.labels.join(', ') || '-'}`;
      },
    },
    {
      name: 'close_issue',
      description: 'Close an open issue with a resolution.',
      inputSchema: object(
        { key, resolution: { type: 'string', enum: ['fixed', 'wontfix', 'duplicate'], default: 'fixed' } },
        'key',
      ),
      annotations: WRITE,
      /** @param {{ key: string, resolution?: string }} args */
      run({ key, resolution = 'fixed' }) {
        const i = load(key);
        if (i.status === 'closed') refuse(`${key} is already closed`);
        Object.assign(i, { status: 'closed', resolution });
        return `Closed **${key}** as ${resolution}.`;
      },
    },
    {
      name: 'reopen_issue',
      description: 'Reopen a closed issue and clear its resolution.',
      inputSchema: object({ key }, 'key'),
      annotations: WRITE,
      /** @param {{ key: string }} args */
      run({ key }) {
        const i = load(key);
        if (i.status === 'open') refuse(`${key} is already open`);
        i.status = 'open';
        if (!bug('reopen-keeps-resolution')) i.resolution = null;
        return `Reopened **${key}**.`;
      },
    },
    {
      name: 'add_comment',
      description: 'Comment on an issue.',
      inputSchema: object({ key, body: { type: 'string', minLength: 1, maxLength: 2000 } }, 'key', 'body'),
      annotations: WRITE,
      /** @param {{ key: string, body: string }} args */
      run({ key, body }) {
        load(key).comments++;
        state.comments.push({ id: ++lastComment, issue: key, body: bug('body-truncated') ? body.slice(0, 255) : body });
        return `Added comment ${lastComment} to **${key}**.`;
      },
    },
    {
      name: 'delete_comment',
      description: "Delete one of an issue's comments.",
      inputSchema: object({ key, comment_id: { type: 'integer' } }, 'key', 'comment_id'),
      annotations: { ...SET, destructiveHint: true },
      /** @param {{ key: string, comment_id: number }} args */
      run({ key, comment_id }) {
        load(key);
        const comment =
          state.comments.find((c) => c.id === comment_id && (c.issue === key || bug('comment-any-issue'))) ??
          refuse(`Comment ${comment_id} not found on ${key}`);
        state.comments = state.comments.filter((c) => c !== comment);
        if (!bug('comment-count-stale')) load(comment.issue).comments--;
        return `Deleted comment ${comment_id}.`;
      },
    },
  ],
});
