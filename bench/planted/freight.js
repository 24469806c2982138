// Freight quotes with surcharges and a workflow: "Label: value" text, references like FQ-25-0042, annotations.
// Legitimate: freight is at least 50.00; one surcharge per code; line breaks in a value are shown as "\n".
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'weight-truncated': 'create_quote: the decimals of weight_kg are cut off',
  'revise-swaps': 'revise_quote: a new destination is written to the origin',
  'hazardous-sticks': 'revise_quote: hazardous cannot be set back to false',
  'negative-surcharge': 'add_surcharge: a negative amount is accepted',
  'last-surcharge-only': 'add_surcharge: the total counts only the surcharge that was added last',
  'accept-declined': 'accept_quote: a declined quote can be accepted',
  'decline-no-effect': 'decline_quote: reports the quote as declined but it stays sent',
  'filters-or': 'search_quotes: with both status and mode, a quote that matches either is listed',
});

/** @typedef {{ origin: string, destination: string, mode: string, weight_kg: number, rate_per_kg: number }} Load */
/** @typedef {{ code: string, amount: number }} Surcharge */
/**
 * @typedef {{ ref: string, shipper: string, hazardous: boolean, status: string, surcharges: Surcharge[] } & Load} Quote
 */

/** @type {{ quotes: Quote[] }} */
const state = {
  quotes: [
    {
      ref: 'FQ-25-0040',
      shipper: 'Nordkap Timber',
      origin: 'Oulu',
      destination: 'Hull',
      mode: 'sea',
      weight_kg: 18000,
      rate_per_kg: 0.12,
      hazardous: false,
      status: 'sent',
      surcharges: [{ code: 'FUEL', amount: 140 }],
    },
    {
      ref: 'FQ-25-0041',
      shipper: 'Medisol BV',
      origin: 'Leiden',
      destination: 'Accra',
      mode: 'air',
      weight_kg: 62.5,
      rate_per_kg: 4.8,
      hazardous: true,
      status: 'draft',
      surcharges: [],
    },
  ],
};
let counter = 41;

const ref = { type: 'string', description: 'Quote reference, e.g. FQ-25-0007' };
const text = { type: 'string', minLength: 1, maxLength: 70 };
const mode = { type: 'string', enum: ['road', 'rail', 'sea', 'air'] };
const code = { type: 'string', enum: ['FUEL', 'CUSTOMS', 'SECURITY', 'LIFTGATE', 'STORAGE'] };
const load = {
  origin: text,
  destination: text,
  mode,
  weight_kg: { type: 'number', minimum: 1, maximum: 40000 },
  rate_per_kg: { type: 'number', minimum: 0, maximum: 500, description: 'EUR per kg' },
  hazardous: { type: 'boolean', description: 'Dangerous goods; does not affect the price' },
};
const reads = { readOnlyHint: true };
const writes = { readOnlyHint: false, destructiveHint: false };
const removes = { readOnlyHint: false, destructiveHint: true };

/** @param {number} euros */
const cents = (euros) => Math.round(Number((euros * 100).toFixed(6)));

/** @param {number} amount In cents. */
const money = (amount) => `${(amount / 100).toFixed(2)} EUR`;

/** @param {Quote} quote */
function print(quote) {
  const freight = Math.max(5000, cents(quote.weight_kg * quote.rate_per_kg));
  const counted = bug('last-surcharge-only') ? quote.surcharges.slice(-1) : quote.surcharges;
  const rows = [
    ['Reference', quote.ref],
    ['Status', quote.status],
    ['Shipper', quote.shipper],
    ['Origin', quote.origin],
    ['Destination', quote.destination],
    ['Mode', quote.mode],
    ['Weight', `${quote.weight_kg} kg`],
    ['Rate per kg', quote.rate_per_kg],
    ['Hazardous', quote.hazardous ? 'yes' : 'no'],
    ['Freight', money(freight)],
    ...quote.surcharges.map((s) => [`Surcharge ${s.code}`, money(cents(s.amount))]),
    ['Total', money(counted.reduce((sum, s) => sum + cents(s.amount), freight))],
  ];
  return rows.map(([label, value]) => `${label}: ${String(value).replace(/\r\n?|\n/g, '\\n')}`).join('\n');
}

/** @param {string} ref @param {string[]} [statuses] */
function lookUp(ref, statuses) {
  const quote = state.quotes.find((q) => q.ref === ref) ?? refuse(`Unknown quote reference ${ref}`);
  if (statuses && !statuses.includes(quote.status)) refuse(`Quote ${ref} is ${quote.status}; expected ${statuses[0]}`);
  return quote;
}

/** @param {string} name @param {string} description @param {string[]} from @param {string} to */
const step = (name, description, from, to) => ({
  name,
  description,
  inputSchema: object({ ref }, 'ref'),
  annotations: writes,
  /** @param {{ ref: string }} args */
  run({ ref }) {
    const quote = lookUp(ref, from);
    if (to !== 'declined' || !bug('decline-no-effect')) quote.status = to;
    return `Reference: ${ref}\nStatus: ${to}`;
  },
});

serve({
  name: 'freight-desk',
  state,
  errorBody: (message) => `Error: ${message}`,
  tools: [
    {
      name: 'create_quote',
      description: 'Drafts a quote. Freight is weight times rate, with a minimum charge of 50.00 EUR.',
      inputSchema: object(
        { shipper: text, ...load },
        'shipper',
        'origin',
        'destination',
        'mode',
        'weight_kg',
        'rate_per_kg',
      ),
      annotations: writes,
      /** @param {{ shipper: string, hazardous?: boolean } & Load} args */
      run({ shipper, origin, destination, mode, weight_kg, rate_per_kg, hazardous = false }) {
        const ref = `FQ-25-${String(++counter).padStart(4, '0')}`;
        const cargo = { mode, weight_kg: bug('weight-truncated') ? Math.trunc(weight_kg) : weight_kg, rate_per_kg };
        const quote = { ref, shipper, origin, destination, ...cargo, hazardous, status: 'draft', surcharges: [] };
        state.quotes.push(quote);
        return print(quote);
      },
    },
    {
      name: 'view_quote',
      description: 'Shows a quote. The total is the freight plus all surcharges.',
      inputSchema: object({ ref }, 'ref'),
      annotations: reads,
      /** @param {{ ref: string }} args */
      run: ({ ref }) => print(lookUp(ref)),
    },
    {
      name: 'search_quotes',
      description: 'Lists the quotes that match all of the given filters.',
      inputSchema: object({
        shipper: { type: 'string', description: 'Part of the name, in any case' },
        status: { type: 'string', enum: ['draft', 'sent', 'accepted', 'declined'] },
        mode,
      }),
      annotations: reads,
      /** @param {{ shipper?: string, status?: string, mode?: string }} args */
      run({ shipper = '', status, mode }) {
        const hits = state.quotes.filter((q) => {
          if (!q.shipper.toLowerCase().includes(shipper.toLowerCase())) return false;
          if (bug('filters-or') && status && mode) return q.status === status || q.mode === mode;
          return (!status || q.status === status) && (!mode || q.mode === mode);
        });
        return [`Matches: ${hits.length}`, ...hits.map(print)].join('\n\n');
      },
    },
    {
      name: 'revise_quote',
      description: 'Changes the given details of a draft and prices it again.',
      inputSchema: object({ ref, ...load }, 'ref'),
      annotations: { ...writes, idempotentHint: true },
      /** @param {{ ref: string, hazardous?: boolean } & Partial<Load>} args */
      run({ ref, origin, destination, mode, weight_kg, rate_per_kg, hazardous }) {
        const quote = lookUp(ref, ['draft']);
        if (origin) quote.origin = origin;
        if (destination) quote[bug('revise-swaps') ? 'origin' : 'destination'] = destination;
        quote.mode = mode ?? quote.mode;
        quote.weight_kg = weight_kg ?? quote.weight_kg;
        quote.rate_per_kg = rate_per_kg ?? quote.rate_per_kg;
        quote.hazardous = bug('hazardous-sticks') ? hazardous || quote.hazardous : (hazardous ?? quote.hazardous);
        return print(quote);
      },
    },
    {
      name: 'add_surcharge',
      description: 'Adds a flat surcharge to a draft. Each code can be used once per quote.',
      inputSchema: object(
        { ref, code, amount: { type: 'number', minimum: 0, maximum: 20000, description: 'EUR, rounded to the cent' } },
        'ref',
        'code',
        'amount',
      ),
      annotations: writes,
      flaws: [bug('negative-surcharge') && skip('amount.minimum')],
      /** @param {{ ref: string } & Surcharge} args */
      run({ ref, code, amount }) {
        const quote = lookUp(ref, ['draft']);
        if (quote.surcharges.some((s) => s.code === code)) refuse(`${code} is already on ${ref}`);
        quote.surcharges.push({ code, amount });
        return print(quote);
      },
    },
    {
      name: 'remove_surcharge',
      description: 'Takes a surcharge off a draft.',
      inputSchema: object({ ref, code }, 'ref', 'code'),
      annotations: removes,
      /** @param {{ ref: string, code: string }} args */
      run({ ref, code }) {
        const quote = lookUp(ref, ['draft']);
        if (!quote.surcharges.some((s) => s.code === code)) refuse(`${code} is not on ${ref}`);
        quote.surcharges = quote.surcharges.filter((s) => s.code !== code);
        return print(quote);
      },
    },
    step('send_quote', 'Marks a draft as sent, which locks its price.', ['draft'], 'sent'),
    step(
      'accept_quote',
      'Records that a sent quote was accepted. Final.',
      bug('accept-declined') ? ['sent', 'declined'] : ['sent'],
      'accepted',
    ),
    step('decline_quote', 'Records that a sent quote was declined. Final.', ['sent'], 'declined'),
    {
      name: 'discard_quote',
      description: 'Deletes a quote for good. Accepted quotes are kept.',
      inputSchema: object({ ref }, 'ref'),
      annotations: removes,
      /** @param {{ ref: string }} args */
      run({ ref }) {
        const quote = lookUp(ref);
        if (quote.status === 'accepted') refuse(`Quote ${ref} is accepted and must be kept`);
        state.quotes = state.quotes.filter((q) => q !== quote);
        return `Discarded: ${ref}`;
      },
    },
  ],
});
