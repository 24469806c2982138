import { refuse, serve } from '../../../../bench/planted/kit.js';
import { ACT, ADD, add, DEL, dflt, drop, finder, fits, INT, KEY, ONE, READ, S, tool } from './short-forms.js';

const sum = (rows, of) => rows.reduce((total, row) => total + of(row), 0);
const table = (columns, rows) =>
  [
    Object.keys(columns),
    Object.keys(columns).map(() => '---'),
    ...rows.map((row) =>
      Object.values(columns).map((of) =>
        String((typeof of === 'string' ? row[of] : of(row)) ?? '')
          .replace(/[\\|]/g, '\\$&')
          .replace(/\r?\n/g, '<br>'),
      ),
    ),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
// A name that ends in "?" is optional.
// Handlers see only declared arguments, with defaults filled in.
const runs = [
  {
    id: 'RUN-8',
    label: 'February',
    status: 'paid',
    slips: [{ id: 'PS-9', employee: 'Nina Berg', gross: 320000, tax_percent: 25 }],
  },
  { id: 'RUN-10', label: 'March', status: 'draft', slips: [] },
];
let n = 10;
const get = finder(runs, 'id', (i) => `Pay run ${i} not found.`),
  run_id = KEY(),
  at = (i, s) => (get(i).status === s ? get(i) : refuse(`${i} is ${get(i).status}; it must be ${s}.`)),
  tax = (s) => Math.floor((s.gross * s.tax_percent) / 100),
  net = (s) => s.gross - tax(s),
  m = (c) => (c / 100).toFixed(2);
const heads = (r) =>
  table(
    {
      Run: 'id',
      Label: 'label',
      Status: 'status',
      Payslips: (x) => x.slips.length,
      Gross: (x) => m(sum(x.slips, (s) => s.gross)),
      Tax: (x) => m(sum(x.slips, tax)),
      Net: (x) => m(sum(x.slips, net)),
    },
    r,
  );
const full = (r) =>
  `${heads([r])}\n\n### Payslips\n\n${table({ Payslip: 'id', Employee: 'employee', Gross: (s) => m(s.gross), 'Tax %': 'tax_percent', Tax: (s) => m(tax(s)), Net: (s) => m(net(s)) }, r.slips)}`;
serve({
  name: 'payroll',
  state: { runs },
  tools: [
    tool('create_run', 'Start a draft pay run.', ADD, { label: S(60) }, (a) =>
      heads([add(runs, { id: `RUN-${++n}`, ...a, status: 'draft', slips: [] })]),
    ),
    tool('get_run', 'A pay run with payslips and totals.', READ, { run_id }, (a) => full(get(a.run_id))),
    tool('list_runs', 'Pay runs with totals.', READ, { 'status?': ONE('draft', 'approved', 'paid') }, (a) =>
      heads(runs.filter((r) => fits(r, a))),
    ),
    tool(
      'add_payslip',
      'Add a payslip to a draft, one per employee. Tax is rounded down to the cent.',
      ADD,
      { run_id, employee: S(80), gross_cents: INT(1, 1e8), 'tax_percent?': dflt(INT(0, 60), 20) },
      (a) => {
        const r = at(a.run_id, 'draft');
        if (r.slips.some((s) => s.employee === a.employee)) refuse('That employee is already in this run.');
        r.slips.push({ id: `PS-${++n}`, employee: a.employee, gross: a.gross_cents, tax_percent: a.tax_percent });
        return full(r);
      },
    ),
    tool('remove_payslip', 'Remove a payslip from a draft.', DEL, { run_id, payslip_id: KEY() }, (a) => {
      const r = at(a.run_id, 'draft');
      if (!drop(r.slips, (s) => s.id === a.payslip_id)) refuse('Payslip not found.');
      return full(r);
    }),
    tool('approve_run', 'Approve a draft that has payslips.', ACT, { run_id }, (a) => {
      const r = at(a.run_id, 'draft');
      if (!r.slips.length) refuse('The run has no payslips.');
      r.status = 'approved';
      return full(r);
    }),
    tool('pay_run', 'Mark an approved run as paid.', ACT, { run_id }, (a) =>
      full(Object.assign(at(a.run_id, 'approved'), { status: 'paid' })),
    ),
    tool('copy_run', 'Start a new draft with the same payslips.', ADD, { run_id, label: S(60) }, (a) => {
      const r = get(a.run_id);
      return full(
        add(runs, {
          id: `RUN-${++n}`,
          label: a.label,
          status: 'draft',
          slips: r.slips.map((s) => ({ ...s, id: `PS-${++n}` })),
        }),
      );
    }),
    tool('delete_run', 'Delete a draft run.', DEL, { run_id }, (a) => {
      const r = at(a.run_id, 'draft');
      drop(runs, (x) => x === r);
      return `Deleted **${r.id}**.`;
    }),
  ],
});
