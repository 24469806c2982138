// A bicycle workshop's repair jobs and parts shelf: plain JSON, snake_case, money in cents, workflow and totals.
// Legitimate: labour has a minimum charge of 15 minutes; fitting the same part again adds to its line.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'refit-skips-stock': 'fit_part: fitting more of a part that is already on the job does not take it from stock',
  'unfit-returns-one': 'unfit_part: only one unit goes back to stock, whatever the quantity was',
  'cancel-keeps-parts': 'cancel_job: the parts of a cancelled job do not go back to stock',
  'labour-overwrites': 'log_labour: the minutes replace those logged before instead of adding to them',
  'collect-unfinished': 'advance_job: a job that is in_progress can be collected without being ready',
  'reprice-rewrites-jobs': 'set_part_price: the new price is also applied to parts that are already fitted',
  'takings-count-ready': 'get_takings: jobs that are ready but not collected are counted',
  'filter-or': 'list_jobs: with both customer and status, jobs that match either are returned',
});

/** @typedef {{ sku: string, name: string, price_cents: number, stock: number }} Part */
/** @typedef {{ sku: string, quantity: number, unit_cents: number }} Fitted */
/** @typedef {{ job_id: string, customer: string, bike: string, status: string, labour_minutes: number, parts: Fitted[] }} Job */

/** @type {{ jobs: Job[], parts: Part[] }} */
const state = {
  jobs: [
    {
      job_id: 'J-201',
      customer: 'Mara Lind',
      bike: 'Brompton C Line',
      status: 'collected',
      labour_minutes: 40,
      parts: [{ sku: 'TUBE-16', quantity: 2, unit_cents: 750 }],
    },
    { job_id: 'J-202', customer: 'Tom Achebe', bike: 'Trek FX 2', status: 'booked', labour_minutes: 0, parts: [] },
  ],
  parts: [
    { sku: 'TUBE-16', name: 'Inner tube 16"', price_cents: 750, stock: 60 },
    { sku: 'CHAIN-9', name: '9-speed chain', price_cents: 2299, stock: 35 },
    { sku: 'PAD-DISC', name: 'Disc brake pads', price_cents: 1450, stock: 48 },
  ],
};
let serial = 202;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const FLOW = ['booked', 'in_progress', 'ready', 'collected'];
const OPEN = ['booked', 'in_progress'];
const job_id = { type: 'string', description: 'Job id from book_job or list_jobs' };
const sku = { type: 'string', description: 'SKU from list_parts' };
const text = { type: 'string', minLength: 1, maxLength: 80 };

/** @param {string} id @param {string[]} [allowed] */
function job(id, allowed) {
  const found = state.jobs.find((j) => j.job_id === id) ?? refuse(`No job ${id}.`);
  if (allowed && !allowed.includes(found.status))
    refuse(`Job ${id} is ${found.status}; it must be ${allowed.join(' or ')}.`);
  return found;
}
/** @param {string} code */
const part = (code) => state.parts.find((p) => p.sku === code) ?? refuse(`No part ${code}.`);
/** @param {Job} j */
function view(j) {
  const parts_cents = j.parts.reduce((sum, p) => sum + p.quantity * p.unit_cents, 0);
  const labour_cents = j.labour_minutes && Math.max(15, j.labour_minutes) * 90;
  return { ...j, parts_cents, labour_cents, total_cents: parts_cents + labour_cents };
}

serve({
  name: 'bikeshop',
  state,
  tools: [
    {
      name: 'book_job',
      description: 'Book a bike in for repair. The job starts as booked.',
      inputSchema: object({ customer: text, bike: text }, 'customer', 'bike'),
      annotations: WRITE,
      /** @param {{ customer: string, bike: string }} args */
      run({ customer, bike }) {
        const j = { job_id: `J-${++serial}`, customer, bike, status: 'booked', labour_minutes: 0, parts: [] };
        state.jobs.push(j);
        return view(j);
      },
    },
    {
      name: 'get_job',
      description: 'Get a job with its parts and totals. The total is parts plus labour.',
      inputSchema: object({ job_id }, 'job_id'),
      annotations: READ,
      /** @param {{ job_id: string }} args */
      run: ({ job_id }) => view(job(job_id)),
    },
    {
      name: 'list_jobs',
      description: 'List jobs that match all the filters given. The customer name must match exactly.',
      inputSchema: object({ customer: text, status: { type: 'string', enum: [...FLOW, 'cancelled'] } }),
      annotations: READ,
      /** @param {{ customer?: string, status?: string }} args */
      run({ customer, status }) {
        if (bug('filter-or') && customer && status)
          return state.jobs.filter((j) => j.customer === customer || j.status === status).map(view);
        return state.jobs
          .filter((j) => (!customer || j.customer === customer) && (!status || j.status === status))
          .map(view);
      },
    },
    {
      name: 'list_parts',
      description: 'List the parts catalogue with prices and stock.',
      inputSchema: object({}),
      annotations: READ,
      run: () => state.parts,
    },
    {
      name: 'set_part_price',
      description: 'Change the catalogue price of a part. Lines already on jobs keep their price.',
      inputSchema: object({ sku, price_cents: { type: 'integer', minimum: 0, maximum: 500000 } }, 'sku', 'price_cents'),
      annotations: { ...DESTROY, idempotentHint: true },
      /** @param {{ sku: string, price_cents: number }} args */
      run({ sku, price_cents }) {
        const p = Object.assign(part(sku), { price_cents });
        if (bug('reprice-rewrites-jobs'))
          for (const line of state.jobs.flatMap((j) => j.parts)) if (line.sku === sku) line.unit_cents = price_cents;
        return p;
      },
    },
    {
      name: 'fit_part',
      description:
        "Take parts from stock and put them on a booked or in_progress job. If the job has the part already, its line grows, at that line's price.",
      inputSchema: object(
        { job_id, sku, quantity: { type: 'integer', minimum: 1, maximum: 20, default: 1 } },
        'job_id',
        'sku',
      ),
      annotations: WRITE,
      /** @param {{ job_id: string, sku: string, quantity?: number }} args */
      run({ job_id, sku, quantity = 1 }) {
        const j = job(job_id, OPEN);
        const p = part(sku);
        if (p.stock < quantity) refuse(`Only ${p.stock} of ${sku} in stock.`);
        const line = j.parts.find((l) => l.sku === sku);
        if (line) line.quantity += quantity;
        else j.parts.push({ sku, quantity, unit_cents: p.price_cents });
        if (!(line && bug('refit-skips-stock'))) p.stock -= quantity;
        return view(j);
      },
    },
    {
      name: 'unfit_part',
      description: "Remove a part's whole line from a booked or in_progress job and return its units to stock.",
      inputSchema: object({ job_id, sku }, 'job_id', 'sku'),
      annotations: DESTROY,
      /** @param {{ job_id: string, sku: string }} args */
      run({ job_id, sku }) {
        const j = job(job_id, OPEN);
        const line = j.parts.find((l) => l.sku === sku) ?? refuse(`${sku} is not on job ${job_id}.`);
        j.parts = j.parts.filter((l) => l !== line);
        part(sku).stock += bug('unfit-returns-one') ? 1 : line.quantity;
        return view(j);
      },
    },
    {
      name: 'log_labour',
      description:
        'Add minutes of labour to an in_progress job. Labour costs 90 cents a minute; a job with any labour is charged at least 15 minutes.',
      inputSchema: object({ job_id, minutes: { type: 'integer', minimum: 1, maximum: 480 } }, 'job_id', 'minutes'),
      annotations: WRITE,
      /** @param {{ job_id: string, minutes: number }} args */
      run({ job_id, minutes }) {
        const j = job(job_id, ['in_progress']);
        j.labour_minutes = minutes + (bug('labour-overwrites') ? 0 : j.labour_minutes);
        return view(j);
      },
    },
    {
      name: 'advance_job',
      description:
        'Move a job one step along booked -> in_progress -> ready -> collected. Steps cannot be skipped or undone.',
      inputSchema: object({ job_id, status: { type: 'string', enum: FLOW.slice(1) } }, 'job_id', 'status'),
      annotations: WRITE,
      /** @param {{ job_id: string, status: string }} args */
      run({ job_id, status }) {
        const from = [FLOW[FLOW.indexOf(status) - 1] ?? ''];
        const lax = bug('collect-unfinished') && status === 'collected' && job(job_id).status === 'in_progress';
        return view(Object.assign(job(job_id, lax ? undefined : from), { status }));
      },
    },
    {
      name: 'cancel_job',
      description:
        'Cancel a booked or in_progress job. Its parts go back to stock and its labour is cleared. It stays on file as cancelled.',
      inputSchema: object({ job_id }, 'job_id'),
      annotations: DESTROY,
      /** @param {{ job_id: string }} args */
      run({ job_id }) {
        const j = job(job_id, OPEN);
        if (!bug('cancel-keeps-parts')) for (const line of j.parts) part(line.sku).stock += line.quantity;
        return view(Object.assign(j, { status: 'cancelled', parts: [], labour_minutes: 0 }));
      },
    },
    {
      name: 'get_takings',
      description: 'The number and total value of collected jobs.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const done = state.jobs.filter(
          (j) => j.status === 'collected' || (bug('takings-count-ready') && j.status === 'ready'),
        );
        return { collected_jobs: done.length, total_cents: done.reduce((sum, j) => sum + view(j).total_cents, 0) };
      },
    },
  ],
});
