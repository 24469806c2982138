// Workflow: a dry cleaner's dockets with garments, express surcharge and takings. JSON in { ok, data }, annotated.
// Legitimate: a docket with garments costs at least 500 cents; a cancelled docket stays on file with its figures.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'express-sticks': 'update_docket: express false leaves an express docket express',
  'pieces-fractional': 'add_garment: a quantity that is not a whole number is accepted',
  'merge-overwrites': 'add_garment: adding a kind that is already there replaces its quantity instead of adding to it',
  'remove-any-docket': 'remove_garment: a garment_id of another docket is accepted and removed from that docket',
  'collect-early': 'collect_docket: a docket that is still in cleaning can be collected',
  'cancel-collected': 'cancel_docket: a collected docket can be cancelled',
  'takings-no-surcharge': 'get_takings: taken_cents leaves out the express surcharge of collected dockets',
  'total-unfiltered': 'list_dockets: total counts all dockets, whatever the filters',
});

/** @typedef {{ garment_id: string, kind: string, quantity: number, unit_cents: number }} Garment */
/** @typedef {{ customer: string, express: boolean, instructions: string }} Details */
/** @typedef {{ docket_id: string, status: string, garments: Garment[] } & Details} Docket */

/** @type {{ dockets: Docket[] }} */
const state = {
  dockets: [
    {
      docket_id: 'DK-3101',
      customer: 'Hotel Marina',
      express: false,
      instructions: 'Light starch',
      status: 'collected',
      garments: [{ garment_id: 'G-71', kind: 'shirt', quantity: 12, unit_cents: 320 }],
    },
    {
      docket_id: 'DK-3102',
      customer: 'Town Choir',
      express: true,
      instructions: '',
      status: 'cleaning',
      garments: [{ garment_id: 'G-72', kind: 'dress', quantity: 3, unit_cents: 1150 }],
    },
    { docket_id: 'DK-3103', customer: 'Flat 4B', express: false, instructions: '', status: 'received', garments: [] },
  ],
};
let lastDocket = 3103;
let lastGarment = 72;

/** @type {Record<string, number>} */
const PRICES = { shirt: 320, trousers: 690, dress: 1150, coat: 1675, duvet: 2400 };
const STATUSES = ['received', 'cleaning', 'ready', 'collected', 'cancelled'];
const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const docket_id = { type: 'string', description: 'Docket number from open_docket, e.g. DK-3101' };
const details = {
  customer: { type: 'string', minLength: 1, maxLength: 80 },
  express: { type: 'boolean', description: 'Same-day service: adds 50% of the subtotal' },
  instructions: { type: 'string', maxLength: 240 },
};
const byId = object({ docket_id }, 'docket_id');

/** @param {unknown} data */
const ok = (data) => ({ ok: true, data });

/** @param {Docket} docket */
function view(docket) {
  const pieces = docket.garments.reduce((n, g) => n + g.quantity, 0);
  const subtotal_cents = docket.garments.reduce((n, g) => n + g.quantity * g.unit_cents, 0);
  const surcharge_cents = docket.express ? Math.round(subtotal_cents / 2) : 0;
  const top_up_cents = pieces > 0 ? Math.max(0, 500 - subtotal_cents - surcharge_cents) : 0;
  const total_cents = subtotal_cents + surcharge_cents + top_up_cents;
  return { ...docket, pieces, subtotal_cents, surcharge_cents, top_up_cents, total_cents };
}

/** @param {string} id @param {string[]} allowed The statuses that the docket may have; any if none is given. */
function load(id, ...allowed) {
  const docket = state.dockets.find((d) => d.docket_id === id) ?? refuse(`No docket ${id}`);
  if (allowed.length > 0 && !allowed.includes(docket.status)) refuse(`Docket ${id} is ${docket.status}`);
  return docket;
}

serve({
  name: 'laundry',
  state,
  errorBody: (message) => ({ ok: false, error: { message } }),
  tools: [
    {
      name: 'open_docket',
      description: 'Open a docket for a customer. It starts as received, without garments.',
      inputSchema: object(details, 'customer'),
      annotations: WRITE,
      /** @param {{ customer: string } & Partial<Details>} args */
      run({ customer, express = false, instructions = '' }) {
        const head = { docket_id: `DK-${++lastDocket}`, customer, express, instructions };
        const docket = { ...head, status: 'received', garments: [] };
        state.dockets.push(docket);
        return ok(view(docket));
      },
    },
    {
      name: 'get_docket',
      description: 'A docket with its garments and price. Small jobs are topped up to the minimum charge of 500 cents.',
      inputSchema: byId,
      annotations: READ,
      /** @param {{ docket_id: string }} args */
      run: ({ docket_id }) => ok(view(load(docket_id))),
    },
    {
      name: 'list_dockets',
      description: 'List dockets, oldest first. total is the number that match the filters.',
      inputSchema: object({ status: { type: 'string', enum: STATUSES }, customer: details.customer }),
      annotations: READ,
      /** @param {{ status?: string, customer?: string }} args */
      run({ status, customer }) {
        const found = state.dockets
          .filter((d) => !status || d.status === status)
          .filter((d) => !customer || d.customer === customer);
        return ok({ dockets: found.map(view), total: (bug('total-unfiltered') ? state.dockets : found).length });
      },
    },
    {
      name: 'update_docket',
      description: 'Change the details of a docket while it is received. Fields left out keep their value.',
      inputSchema: object({ docket_id, ...details }, 'docket_id'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ docket_id: string } & Partial<Details>} args */
      run({ docket_id, customer, express, instructions }) {
        const docket = load(docket_id, 'received');
        docket.customer = customer ?? docket.customer;
        docket.instructions = instructions ?? docket.instructions;
        docket.express = bug('express-sticks') ? express || docket.express : (express ?? docket.express);
        return ok(view(docket));
      },
    },
    {
      name: 'add_garment',
      description: 'Add garments at list price to a received docket. If the kind is on it already, quantities add up.',
      inputSchema: object(
        {
          docket_id,
          kind: { type: 'string', enum: Object.keys(PRICES) },
          quantity: { type: 'integer', minimum: 1, maximum: 50, default: 1 },
        },
        'docket_id',
        'kind',
      ),
      annotations: WRITE,
      flaws: [bug('pieces-fractional') && skip('quantity.type')],
      /** @param {{ docket_id: string, kind: string, quantity?: number }} args */
      run({ docket_id, kind, quantity = 1 }) {
        if (typeof quantity !== 'number') refuse('quantity must be a number');
        const docket = load(docket_id, 'received');
        const same = docket.garments.find((g) => g.kind === kind);
        if (same) same.quantity = bug('merge-overwrites') ? quantity : same.quantity + quantity;
        else docket.garments.push({ garment_id: `G-${++lastGarment}`, kind, quantity, unit_cents: PRICES[kind] ?? 0 });
        return ok(view(docket));
      },
    },
    {
      name: 'remove_garment',
      description: 'Take one of its garment lines off a received docket.',
      inputSchema: object({ docket_id, garment_id: { type: 'string' } }, 'docket_id', 'garment_id'),
      annotations: DESTROY,
      /** @param {{ docket_id: string, garment_id: string }} args */
      run({ docket_id, garment_id }) {
        const docket = load(docket_id, 'received');
        const scope = bug('remove-any-docket') ? state.dockets : [docket];
        const owner = scope.find((d) => d.garments.some((g) => g.garment_id === garment_id));
        if (!owner) refuse(`No garment ${garment_id} on ${docket_id}`);
        owner.garments = owner.garments.filter((g) => g.garment_id !== garment_id);
        return ok(view(docket));
      },
    },
    {
      name: 'start_cleaning',
      description: 'Move a received docket to cleaning. It must have at least one garment.',
      inputSchema: byId,
      annotations: WRITE,
      /** @param {{ docket_id: string }} args */
      run({ docket_id }) {
        const docket = load(docket_id, 'received');
        if (docket.garments.length === 0) refuse('There is nothing to clean');
        return ok(view(Object.assign(docket, { status: 'cleaning' })));
      },
    },
    {
      name: 'mark_ready',
      description: 'Move a docket from cleaning to ready.',
      inputSchema: byId,
      annotations: WRITE,
      /** @param {{ docket_id: string }} args */
      run: ({ docket_id }) => ok(view(Object.assign(load(docket_id, 'cleaning'), { status: 'ready' }))),
    },
    {
      name: 'collect_docket',
      description: 'The customer pays and collects. Only a ready docket can be collected; collected is final.',
      inputSchema: byId,
      annotations: WRITE,
      /** @param {{ docket_id: string }} args */
      run({ docket_id }) {
        const docket = bug('collect-early') ? load(docket_id, 'cleaning', 'ready') : load(docket_id, 'ready');
        return ok(view(Object.assign(docket, { status: 'collected' })));
      },
    },
    {
      name: 'cancel_docket',
      description: 'Cancel a docket before cleaning starts. It stays on file as cancelled.',
      inputSchema: byId,
      annotations: DESTROY,
      /** @param {{ docket_id: string }} args */
      run({ docket_id }) {
        const docket = bug('cancel-collected') ? load(docket_id, 'received', 'collected') : load(docket_id, 'received');
        return ok(view(Object.assign(docket, { status: 'cancelled' })));
      },
    },
    {
      name: 'get_takings',
      description: 'Sums of total_cents: taken (collected dockets) and pending (received, cleaning and ready ones).',
      inputSchema: object({}),
      annotations: READ,
      run() {
        let taken_cents = 0;
        let pending_cents = 0;
        for (const { status, total_cents, surcharge_cents } of state.dockets.map(view)) {
          if (status === 'collected') taken_cents += total_cents - (bug('takings-no-surcharge') ? surcharge_cents : 0);
          else if (status !== 'cancelled') pending_cents += total_cents;
        }
        return ok({ taken_cents, pending_cents });
      },
    },
  ],
});
