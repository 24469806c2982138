import { refuse, serve } from '../../../../bench/planted/kit.js';
import { ADD, add, DEL, dflt, drop, finder, fits, INT, ONE, PUT, READ, S, SET, TXT, tool } from './short-forms.js';

const NUM = (description) => ({ type: 'integer', description });
// A name that ends in "?" is optional.
// Handlers see only declared arguments, with defaults filled in.
const issues = [
    {
      number: 1,
      title: 'Login loops on Safari',
      body: 'Seen since 4.2',
      priority: 'high',
      labels: ['auth'],
      state: 'open',
      blocked_by: [],
    },
    {
      number: 2,
      title: 'Upgrade the mail library',
      body: '',
      priority: 'low',
      labels: [],
      state: 'open',
      blocked_by: [1],
    },
  ],
  comments = [{ id: 71, issue_number: 1, text: 'Reproduced on 17.4' }];
let n = 2,
  c = 71;
const get = finder(issues, 'number', (i) => `Issue #${i} not found`),
  number = NUM('Issue number'),
  P = ONE('low', 'normal', 'high');
const waits = (a, b) => a === b || get(a).blocked_by.some((x) => waits(x, b));
serve({
  name: 'tracker',
  state: { issues, comments },
  tools: [
    tool(
      'create_issue',
      'Open an issue.',
      ADD,
      { title: S(120), 'body?': dflt(TXT(), ''), 'priority?': dflt(P, 'normal'), 'labels?': dflt(SET(S(30), 5), []) },
      (a) => add(issues, { number: ++n, ...a, state: 'open', blocked_by: [] }),
    ),
    tool('get_issue', 'An issue with its comments.', READ, { number }, (a) => ({
      ...get(a.number),
      comments: comments.filter((x) => x.issue_number === a.number),
    })),
    tool(
      'list_issues',
      'List issues, newest first.',
      READ,
      {
        'state?': ONE('open', 'closed'),
        'label?': S(30),
        'page?': dflt(INT(1, 10000), 1),
        'per_page?': dflt(INT(1, 100), 30),
      },
      ({ label, page, per_page, ...f }) => {
        const r = issues.filter((i) => fits(i, f) && (!label || i.labels.includes(label))).reverse();
        return { total_count: r.length, page, items: r.slice((page - 1) * per_page, page * per_page) };
      },
    ),
    tool(
      'update_issue',
      'Edit an issue. labels replaces the whole set. It cannot be closed while an open issue blocks it.',
      PUT,
      {
        number,
        'title?': S(120),
        'body?': TXT(),
        'priority?': P,
        'labels?': SET(S(30), 5),
        'state?': ONE('open', 'closed'),
      },
      (a) => {
        const i = get(a.number);
        if (a.state === 'closed' && i.state === 'open' && i.blocked_by.some((b) => get(b).state === 'open'))
          refuse('Blocked by an open issue');
        return Object.assign(i, a);
      },
    ),
    tool('add_comment', 'Comment on an open issue.', ADD, { number, text: S(1000) }, (a) => {
      if (get(a.number).state !== 'open') refuse('Issue is closed');
      return add(comments, { id: ++c, issue_number: a.number, text: a.text });
    }),
    tool(
      'add_blocker',
      'Mark an issue as blocked by another. No cycles.',
      ADD,
      { number, blocker_number: number },
      (a) => {
        const i = get(a.number);
        get(a.blocker_number);
        if (waits(a.blocker_number, i.number)) refuse('That would make a cycle');
        if (i.blocked_by.includes(a.blocker_number)) refuse('Already linked');
        i.blocked_by.push(a.blocker_number);
        return i;
      },
    ),
    tool('remove_blocker', 'Remove a blocking link.', DEL, { number, blocker_number: number }, (a) => {
      const i = get(a.number);
      if (!drop(i.blocked_by, (b) => b === a.blocker_number)) refuse('No such link');
      return i;
    }),
    tool('delete_issue', 'Delete an issue, its comments and its links.', DEL, { number }, (a) => {
      const i = get(a.number);
      drop(issues, (x) => x === i);
      drop(comments, (x) => x.issue_number === i.number);
      for (const o of issues) drop(o.blocked_by, (b) => b === i.number);
      return { deleted: true, number: i.number };
    }),
  ],
});
