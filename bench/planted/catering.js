// Workflow: a caterer's quotes go draft > sent > accepted or rejected. Plain JSON, money in cents.
// Legitimate: adding a dish that is already on the quote raises its portions; delivery is free from 20000 cents.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'merge-replaces': 'add_dish: adding a dish again replaces its portions instead of adding to them',
  'deposit-on-food': 'get_quote: the deposit is worked out without the delivery fee, in every view of a quote',
  'send-empty': 'send_quote: a quote without dishes can be sent',
  'answer-twice': 'record_answer: a rejected quote can still be accepted',
  'remove-from-sent': 'remove_dish: a dish can be removed from a quote that has been sent',
  'date-not-saved': 'update_quote: a new event_date is shown in the reply but not stored',
  'pipeline-counts-dishes': 'pipeline: a quote is counted once for each of its dishes',
  'fractional-portions': 'add_dish: portions that are not whole numbers are accepted',
});

const MENU = { soup: 450, quiche: 725, lasagne: 1150, salad: 575, tart: 495 };

/** @typedef {keyof typeof MENU} Dish */
/** @typedef {{ dish: Dish, portions: number }} Line */
/** @typedef {{ customer: string, event_date: string, delivery: boolean }} Head */
/** @typedef {{ quote_id: string, status: string, dishes: Line[] } & Head} Quote */

/** @type {{ quotes: Quote[] }} */
const state = {
  quotes: [
    {
      quote_id: 'Q-5510',
      customer: 'Rowing club',
      event_date: '2025-06-21',
      delivery: true,
      status: 'accepted',
      dishes: [{ dish: 'lasagne', portions: 40 }],
    },
    {
      quote_id: 'Q-5511',
      customer: 'Town library',
      event_date: '2025-07-04',
      delivery: false,
      status: 'sent',
      dishes: [{ dish: 'quiche', portions: 15 }],
    },
  ],
};
let serial = 5511;

const STATUSES = ['draft', 'sent', 'accepted', 'rejected'];
const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const quote_id = { type: 'string', description: 'Id returned by create_quote' };
const dish = { type: 'string', enum: Object.keys(MENU) };
const head = {
  customer: { type: 'string', minLength: 1, maxLength: 100 },
  event_date: { type: 'string', format: 'date' },
  delivery: { type: 'boolean', description: 'Whether we deliver' },
};

/** @param {Quote} quote */
function view(quote) {
  const dishes = quote.dishes.map((l) => ({ ...l, price_cents: MENU[l.dish], line_cents: MENU[l.dish] * l.portions }));
  const food_cents = dishes.reduce((sum, l) => sum + l.line_cents, 0);
  const delivery_cents = quote.delivery && food_cents < 20000 ? 2500 : 0;
  const total_cents = food_cents + delivery_cents;
  const deposit_cents = Math.round((bug('deposit-on-food') ? food_cents : total_cents) / 4);
  return { ...quote, dishes, food_cents, delivery_cents, total_cents, deposit_cents };
}

/** @param {string} id @param {string[]} allowed */
function load(id, ...allowed) {
  const quote = state.quotes.find((q) => q.quote_id === id) ?? refuse(`Quote ${id} not found`);
  if (allowed.length > 0 && !allowed.includes(quote.status)) refuse(`Not possible: quote ${id} is ${quote.status}`);
  return quote;
}

serve({
  name: 'catering',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'create_quote',
      description: 'Start a draft quote for an event. Delivery is included unless delivery is false.',
      inputSchema: object(head, 'customer', 'event_date'),
      annotations: WRITE,
      /** @param {Omit<Head, 'delivery'> & { delivery?: boolean }} args */
      run({ customer, event_date, delivery = true }) {
        const quote = { quote_id: `Q-${++serial}`, customer, event_date, delivery, status: 'draft', dishes: [] };
        state.quotes.push(quote);
        return view(quote);
      },
    },
    {
      name: 'get_quote',
      description: 'A quote with totals. Delivery is 2500 cents, free from 20000 of food. Deposit: 25% of the total.',
      inputSchema: object({ quote_id }, 'quote_id'),
      annotations: READ,
      /** @param {{ quote_id: string }} args */
      run: ({ quote_id }) => view(load(quote_id)),
    },
    {
      name: 'list_quotes',
      description: 'All quotes, or those with one status.',
      inputSchema: object({ status: { type: 'string', enum: STATUSES } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run: ({ status }) => ({ quotes: state.quotes.filter((q) => !status || q.status === status).map(view) }),
    },
    {
      name: 'update_quote',
      description: 'Change the customer, date or delivery of a draft. What you leave out stays as it is.',
      inputSchema: object({ quote_id, ...head }, 'quote_id'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ quote_id: string } & Partial<Head>} args */
      run(args) {
        const quote = load(args.quote_id, 'draft');
        const { customer = quote.customer, event_date = quote.event_date, delivery = quote.delivery } = args;
        Object.assign(quote, { customer, delivery }, bug('date-not-saved') ? {} : { event_date });
        return view({ ...quote, event_date });
      },
    },
    {
      name: 'add_dish',
      description: 'Add portions of a dish to a draft. If the dish is already there, the portions are added to it.',
      inputSchema: object(
        { quote_id, dish, portions: { type: 'integer', minimum: 1, maximum: 500 } },
        'quote_id',
        'dish',
        'portions',
      ),
      annotations: WRITE,
      flaws: [bug('fractional-portions') && enforce('portions.type', 'number')],
      /** @param {{ quote_id: string } & Line} args */
      run({ quote_id, dish, portions }) {
        const quote = load(quote_id, 'draft');
        const line = quote.dishes.find((l) => l.dish === dish);
        if (line) line.portions = (bug('merge-replaces') ? 0 : line.portions) + portions;
        else quote.dishes.push({ dish, portions });
        return view(quote);
      },
    },
    {
      name: 'remove_dish',
      description: 'Take a dish off a quote. Drafts only.',
      inputSchema: object({ quote_id, dish }, 'quote_id', 'dish'),
      annotations: DESTROY,
      /** @param {{ quote_id: string, dish: Dish }} args */
      run({ quote_id, dish }) {
        const quote = load(quote_id, 'draft', ...(bug('remove-from-sent') ? ['sent'] : []));
        if (!quote.dishes.some((l) => l.dish === dish)) refuse(`There is no ${dish} on this quote`);
        quote.dishes = quote.dishes.filter((l) => l.dish !== dish);
        return view(quote);
      },
    },
    {
      name: 'send_quote',
      description: 'Mark a draft as sent, which locks it. It must have at least one dish.',
      inputSchema: object({ quote_id }, 'quote_id'),
      annotations: WRITE,
      /** @param {{ quote_id: string }} args */
      run({ quote_id }) {
        const quote = load(quote_id, 'draft');
        if (quote.dishes.length === 0 && !bug('send-empty')) refuse('Add a dish first');
        quote.status = 'sent';
        return view(quote);
      },
    },
    {
      name: 'record_answer',
      description: "Record the customer's answer to a sent quote. Either answer is final.",
      inputSchema: object({ quote_id, answer: { type: 'string', enum: STATUSES.slice(2) } }, 'quote_id', 'answer'),
      annotations: WRITE,
      /** @param {{ quote_id: string, answer: string }} args */
      run({ quote_id, answer }) {
        const quote = load(quote_id, 'sent', ...(bug('answer-twice') ? ['rejected'] : []));
        quote.status = answer;
        return view(quote);
      },
    },
    {
      name: 'discard_quote',
      description: 'Delete a draft for good.',
      inputSchema: object({ quote_id }, 'quote_id'),
      annotations: DESTROY,
      /** @param {{ quote_id: string }} args */
      run({ quote_id }) {
        state.quotes.splice(state.quotes.indexOf(load(quote_id, 'draft')), 1);
        return { discarded: quote_id };
      },
    },
    {
      name: 'pipeline',
      description: 'For each status, the number of quotes and the sum of their totals.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const rows = state.quotes.map(view).flatMap((q) => (bug('pipeline-counts-dishes') ? q.dishes.map(() => q) : q));
        const by_status = STATUSES.map((status) => {
          const found = rows.filter((q) => q.status === status);
          return { status, count: found.length, total_cents: found.reduce((sum, q) => sum + q.total_cents, 0) };
        });
        return { by_status };
      },
    },
  ],
});
