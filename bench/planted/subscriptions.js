// Seat-based software subscriptions, with workflow and totals: bare JSON, dotted names, prefixed ids, cents, full annotations.
// Legitimate: canceled subscriptions stay on file; only active ones are invoiced; an idempotency key returns the first invoice.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'plan-keeps-price': 'subscriptions.update: a change of plan keeps the seat price of the old plan',
  'fractional-seats': 'subscriptions.create: a fractional number of seats is accepted',
  'resume-canceled': 'subscriptions.resume: a canceled subscription becomes active again',
  'pause-drops-discount': 'subscriptions.pause: pausing resets the discount to 0',
  'key-ignored': 'invoices.create: a repeated idempotency key creates a second invoice',
  'invoice-repriced':
    'invoices.list: past invoices show the current amount of the subscription, not the one that was billed',
  'paid-twice': 'invoices.pay: a paid invoice can be paid again, and is counted again in the paid total',
  'mrr-counts-paused': 'reports.mrr: paused subscriptions are counted',
});

/** @typedef {'starter' | 'team' | 'business'} Plan */
/** @typedef {{ plan: Plan, seats: number, percent_off: number }} Terms */
/** @typedef {{ id: string, customer: string, status: string, seat_price: number, total_paid: number } & Terms} Subscription */
/** @typedef {{ id: string, subscription: string, amount: number, status: string, idempotency_key: string | null }} Invoice */

/** @type {{ subscriptions: Subscription[], invoices: Invoice[] }} */
const state = {
  subscriptions: [
    {
      id: 'sub_k2a0',
      customer: 'Northwind Labs',
      plan: 'team',
      seats: 12,
      percent_off: 0,
      status: 'active',
      seat_price: 1900,
      total_paid: 22800,
    },
    {
      id: 'sub_k2a1',
      customer: 'Pico Studio',
      plan: 'starter',
      seats: 2,
      percent_off: 10,
      status: 'canceled',
      seat_price: 900,
      total_paid: 0,
    },
  ],
  invoices: [{ id: 'in_k2a2', subscription: 'sub_k2a0', amount: 22800, status: 'paid', idempotency_key: null }],
};
let serial = parseInt('k2a2', 36);
/** @param {string} prefix */
const newId = (prefix) => `${prefix}_${(++serial).toString(36)}`;

const PRICES = { starter: 900, team: 1900, business: 4900 };
const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const id = { type: 'string', description: 'ID of the subscription.' };
const terms = {
  plan: {
    type: 'string',
    enum: Object.keys(PRICES),
    description: 'Cents per seat and month: starter 900, team 1900, business 4900.',
  },
  seats: { type: 'integer', minimum: 1, maximum: 500 },
  percent_off: { type: 'integer', minimum: 0, maximum: 100 },
};

/** @param {Subscription} s */
const monthly = (s) => Math.round((s.seats * s.seat_price * (100 - s.percent_off)) / 100);
/** @param {Subscription} s */
const invoicesOf = (s) => state.invoices.filter((i) => i.subscription === s.id);
/** @param {Subscription} s */
function view(s) {
  const total_invoiced = invoicesOf(s).reduce((n, i) => n + i.amount, 0);
  return {
    ...s,
    object: 'subscription',
    monthly_amount: monthly(s),
    total_invoiced,
    balance_due: total_invoiced - s.total_paid,
  };
}
/** @param {string} id @param {string[]} allowed */
function load(id, ...allowed) {
  const s = state.subscriptions.find((x) => x.id === id) ?? refuse(`No such subscription: '${id}'`);
  if (allowed.length && !allowed.includes(s.status))
    refuse(`This cannot be done to a subscription that is ${s.status}.`);
  return s;
}

serve({
  name: 'subscriptions',
  state,
  errorBody: (message) => ({ error: { type: 'invalid_request_error', message } }),
  tools: [
    {
      name: 'subscriptions.create',
      description:
        'Creates an active subscription. Its monthly_amount is seats times seat_price, less percent_off, rounded to a cent.',
      inputSchema: object(
        { customer: { type: 'string', minLength: 1, maxLength: 100 }, ...terms },
        'customer',
        'plan',
        'seats',
      ),
      annotations: WRITE,
      flaws: [bug('fractional-seats') && enforce('seats.type', 'number')],
      /** @param {{ customer: string, plan: Plan, seats: number, percent_off?: number }} args */
      run({ customer, plan, seats, percent_off = 0 }) {
        const s = {
          id: newId('sub'),
          customer,
          plan,
          seats,
          percent_off,
          status: 'active',
          seat_price: PRICES[plan],
          total_paid: 0,
        };
        state.subscriptions.push(s);
        return view(s);
      },
    },
    {
      name: 'subscriptions.retrieve',
      description: 'Retrieves a subscription with its totals, in cents.',
      inputSchema: object({ id }, 'id'),
      annotations: READ,
      /** @param {{ id: string }} args */
      run: ({ id }) => view(load(id)),
    },
    {
      name: 'subscriptions.list',
      description: 'Lists subscriptions, newest first. To page, pass the last ID that you got as starting_after.',
      inputSchema: object({
        status: { type: 'string', enum: ['active', 'paused', 'canceled'] },
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 10 },
        starting_after: id,
      }),
      annotations: READ,
      /** @param {{ status?: string, limit?: number, starting_after?: string }} args */
      run({ status, limit = 10, starting_after }) {
        const end = starting_after ? state.subscriptions.indexOf(load(starting_after)) : undefined;
        const rest = state.subscriptions
          .slice(0, end)
          .reverse()
          .filter((s) => !status || s.status === status);
        return { object: 'list', data: rest.slice(0, limit).map(view), has_more: rest.length > limit };
      },
    },
    {
      name: 'subscriptions.update',
      description:
        'Changes the plan, seats or discount of a subscription that is not canceled. Existing invoices are not affected.',
      inputSchema: object({ id, ...terms }, 'id'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ id: string } & Partial<Terms>} args */
      run({ id, plan, seats, percent_off }) {
        const s = load(id, 'active', 'paused');
        Object.assign(s, { plan: plan ?? s.plan, seats: seats ?? s.seats, percent_off: percent_off ?? s.percent_off });
        if (!bug('plan-keeps-price')) s.seat_price = PRICES[s.plan];
        return view(s);
      },
    },
    {
      name: 'subscriptions.pause',
      description: 'Pauses an active subscription. Its terms are kept.',
      inputSchema: object({ id }, 'id'),
      annotations: WRITE,
      /** @param {{ id: string }} args */
      run: ({ id }) =>
        view(
          Object.assign(load(id, 'active'), { status: 'paused' }, bug('pause-drops-discount') && { percent_off: 0 }),
        ),
    },
    {
      name: 'subscriptions.resume',
      description: 'Resumes a paused subscription.',
      inputSchema: object({ id }, 'id'),
      annotations: WRITE,
      /** @param {{ id: string }} args */
      run: ({ id }) =>
        view(Object.assign(load(id, 'paused', ...(bug('resume-canceled') ? ['canceled'] : [])), { status: 'active' })),
    },
    {
      name: 'subscriptions.cancel',
      description:
        'Cancels a subscription permanently. It can still be retrieved, and its open invoices can still be paid.',
      inputSchema: object({ id }, 'id'),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ id: string }} args */
      run: ({ id }) => view(Object.assign(load(id, 'active', 'paused'), { status: 'canceled' })),
    },
    {
      name: 'invoices.create',
      description:
        'Bills an active subscription for one month. Repeating an idempotency_key for the same subscription returns the first invoice instead of a new one.',
      inputSchema: object(
        { subscription: id, idempotency_key: { type: 'string', minLength: 1, maxLength: 64 } },
        'subscription',
      ),
      annotations: WRITE,
      /** @param {{ subscription: string, idempotency_key?: string }} args */
      run({ subscription, idempotency_key }) {
        const first = invoicesOf(load(subscription)).find((i) => i.idempotency_key === idempotency_key);
        if (first && !bug('key-ignored')) return { ...first };
        const amount = monthly(load(subscription, 'active'));
        const invoice = {
          id: newId('in'),
          subscription,
          amount,
          status: 'open',
          idempotency_key: idempotency_key ?? null,
        };
        state.invoices.push(invoice);
        return { ...invoice };
      },
    },
    {
      name: 'invoices.list',
      description: 'Lists all invoices of a subscription, oldest first.',
      inputSchema: object({ subscription: id }, 'subscription'),
      annotations: READ,
      /** @param {{ subscription: string }} args */
      run({ subscription }) {
        const s = load(subscription);
        return {
          object: 'list',
          data: invoicesOf(s).map((i) => (bug('invoice-repriced') ? { ...i, amount: monthly(s) } : { ...i })),
          has_more: false,
        };
      },
    },
    {
      name: 'invoices.pay',
      description: 'Marks an open invoice as paid in full.',
      inputSchema: object({ invoice: { type: 'string', description: 'ID of the invoice.' } }, 'invoice'),
      annotations: WRITE,
      /** @param {{ invoice: string }} args */
      run({ invoice }) {
        const found = state.invoices.find((i) => i.id === invoice) ?? refuse(`No such invoice: '${invoice}'`);
        if (found.status === 'paid' && !bug('paid-twice')) refuse('This invoice is already paid.');
        found.status = 'paid';
        load(found.subscription).total_paid += found.amount;
        return { ...found };
      },
    },
    {
      name: 'reports.mrr',
      description:
        'Monthly recurring revenue: the number, seats and summed monthly_amount of the active subscriptions.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const counted = state.subscriptions.filter((s) =>
          bug('mrr-counts-paused') ? s.status !== 'canceled' : s.status === 'active',
        );
        return {
          active_subscriptions: counted.length,
          seats: counted.reduce((n, s) => n + s.seats, 0),
          mrr: counted.reduce((n, s) => n + monthly(s), 0),
        };
      },
    },
  ],
});
