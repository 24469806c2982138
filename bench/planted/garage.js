// Workflow: a garage's repair jobs go estimate > approved > completed, or declined. JSON in { ok, data }, decimals.
// Legitimate: number plates are upper-cased; prices are rounded to cents.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'float-total': 'getJob: the total is not rounded to cents, in every view of a job',
  'edit-after-approval': 'updateItem: an item of an approved job can be changed',
  'stale-amount': 'updateItem: a new quantity alone does not change the amount',
  'skip-approval': 'setJobStatus: an estimate can go straight to completed',
  'copy-shares-items': 'duplicateJob: the copy shares its items with the original, so a change shows in both',
  'remove-last': 'removeItem: an unknown itemId removes the last item',
  'filters-or': 'listJobs: with both plate and status, jobs that match either are returned',
});

/** @typedef {{ description: string, quantity: number, unitPrice: number }} Entry */
/** @typedef {{ itemId: number, amount: number } & Entry} Item */
/** @typedef {{ id: number, plate: string, complaint: string, status: string, items: Item[] }} Job */

/** @type {{ jobs: Job[] }} */
const state = {
  jobs: [
    {
      id: 71,
      plate: 'KP19XRT',
      complaint: 'Brakes squeal',
      status: 'approved',
      items: [{ itemId: 1, description: 'Brake pad set', quantity: 2, unitPrice: 42.5, amount: 85 }],
    },
    { id: 72, plate: 'LD66MNO', complaint: 'Slow to start', status: 'estimate', items: [] },
  ],
};
let lastJob = 72;
let lastItem = 1;

/** @type {Record<string, string[]>} */
const NEXT = {
  estimate: ['approved', 'declined', ...(bug('skip-approval') ? ['completed'] : [])],
  approved: ['completed'],
  declined: ['estimate'],
};
const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const jobId = { type: 'integer', minimum: 1, description: 'The id of the job' };
const itemId = { type: 'integer', minimum: 1 };
const plate = { type: 'string', pattern: '^[A-Za-z0-9]{2,10}$', description: 'Number plate, e.g. AB12CDE' };
const status = { type: 'string', enum: ['estimate', 'approved', 'completed', 'declined'] };
const entry = {
  description: { type: 'string', minLength: 1, maxLength: 120 },
  quantity: { type: 'integer', minimum: 1, maximum: 99 },
  unitPrice: { type: 'number', minimum: 0, maximum: 20000, description: 'Rounded to cents' },
};

/** @param {number} value */
const round = (value) => Math.round(value * 100) / 100;
/** @param {unknown} data */
const ok = (data) => ({ ok: true, data: structuredClone(data) });

/** @param {Job} job */
function view(job) {
  const subtotal = round(job.items.reduce((sum, item) => sum + item.amount, 0));
  const vat = round(subtotal * 0.2);
  return { ...job, subtotal, vat, total: bug('float-total') ? subtotal * 1.2 : round(subtotal + vat) };
}

/** @param {number} id @param {string[]} allowed */
function load(id, ...allowed) {
  const job = state.jobs.find((j) => j.id === id) ?? refuse(`Job ${id} not found`);
  if (allowed.length > 0 && !allowed.includes(job.status)) refuse(`Job ${id} is ${job.status} and cannot be changed`);
  return job;
}

serve({
  name: 'garage',
  state,
  rpcErrors: true,
  errorBody: (message) => ({ ok: false, error: { message } }),
  tools: [
    {
      name: 'createJob',
      description: 'Start a repair job as an estimate. The plate is stored in upper case.',
      inputSchema: object({ plate, complaint: { type: 'string', minLength: 1, maxLength: 300 } }, 'plate', 'complaint'),
      annotations: WRITE,
      /** @param {{ plate: string, complaint: string }} args */
      run({ plate, complaint }) {
        const job = { id: ++lastJob, plate: plate.toUpperCase(), complaint, status: 'estimate', items: [] };
        state.jobs.push(job);
        return ok(view(job));
      },
    },
    {
      name: 'getJob',
      description: 'Get a job with items, subtotal, 20% VAT and total. All amounts are rounded to cents.',
      inputSchema: object({ jobId }, 'jobId'),
      annotations: READ,
      /** @param {{ jobId: number }} args */
      run: ({ jobId }) => ok(view(load(jobId))),
    },
    {
      name: 'listJobs',
      description: 'List the jobs that match all of the given filters.',
      inputSchema: object({ plate, status }),
      annotations: READ,
      /** @param {{ plate?: string, status?: string }} args */
      run({ plate, status }) {
        const found = state.jobs.filter((job) => {
          const tests = [!plate || job.plate === plate.toUpperCase(), !status || job.status === status];
          return bug('filters-or') && plate && status ? tests.some(Boolean) : tests.every(Boolean);
        });
        return ok(found.map(view));
      },
    },
    {
      name: 'addItem',
      description: 'Add parts or labour to an estimate. The amount is quantity times unitPrice.',
      inputSchema: object({ jobId, ...entry }, 'jobId', 'description', 'quantity', 'unitPrice'),
      annotations: WRITE,
      /** @param {{ jobId: number } & Entry} args */
      run({ jobId, description, quantity, unitPrice: price }) {
        const job = load(jobId, 'estimate');
        const unitPrice = round(price);
        const item = { itemId: ++lastItem, description, quantity, unitPrice, amount: round(quantity * unitPrice) };
        job.items.push(item);
        return ok(item);
      },
    },
    {
      name: 'updateItem',
      description: 'Change an item and recalculate its amount. Only while the job is an estimate.',
      inputSchema: object({ jobId, itemId, ...entry }, 'jobId', 'itemId'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ jobId: number, itemId: number } & Partial<Entry>} args */
      run({ jobId, itemId, description, quantity, unitPrice }) {
        const job = load(jobId, 'estimate', ...(bug('edit-after-approval') ? ['approved'] : []));
        const item = job.items.find((i) => i.itemId === itemId) ?? refuse(`Item ${itemId} not found`);
        item.description = description ?? item.description;
        item.quantity = quantity ?? item.quantity;
        item.unitPrice = round(unitPrice ?? item.unitPrice);
        if (unitPrice !== undefined || !bug('stale-amount')) item.amount = round(item.quantity * item.unitPrice);
        return ok(item);
      },
    },
    {
      name: 'removeItem',
      description: 'Remove an item from an estimate. Fails if the job has no such item.',
      inputSchema: object({ jobId, itemId }, 'jobId', 'itemId'),
      annotations: DESTROY,
      /** @param {{ jobId: number, itemId: number }} args */
      run({ jobId, itemId }) {
        const job = load(jobId, 'estimate');
        const index = job.items.findIndex((i) => i.itemId === itemId);
        if (index < 0 && !bug('remove-last')) refuse(`Item ${itemId} not found`);
        job.items.splice(index, 1);
        return ok(view(job));
      },
    },
    {
      name: 'setJobStatus',
      description: 'Allowed moves: estimate to approved or declined, approved to completed, declined to estimate.',
      inputSchema: object({ jobId, status }, 'jobId', 'status'),
      annotations: WRITE,
      /** @param {{ jobId: number, status: string }} args */
      run({ jobId, status }) {
        const job = load(jobId);
        if (!NEXT[job.status]?.includes(status)) refuse(`Cannot go from ${job.status} to ${status}`);
        job.status = status;
        return ok(view(job));
      },
    },
    {
      name: 'duplicateJob',
      description: 'Make a new, independent estimate with the plate, complaint and items of an existing job.',
      inputSchema: object({ jobId }, 'jobId'),
      annotations: WRITE,
      /** @param {{ jobId: number }} args */
      run({ jobId }) {
        const source = load(jobId);
        const items = bug('copy-shares-items') ? source.items : source.items.map((i) => ({ ...i, itemId: ++lastItem }));
        const job = { ...source, id: ++lastJob, status: 'estimate', items };
        state.jobs.push(job);
        return ok(view(job));
      },
    },
    {
      name: 'deleteJob',
      description: 'Permanently delete a job that is an estimate or declined.',
      inputSchema: object({ jobId }, 'jobId'),
      annotations: DESTROY,
      /** @param {{ jobId: number }} args */
      run({ jobId }) {
        state.jobs.splice(state.jobs.indexOf(load(jobId, 'estimate', 'declined')), 1);
        return ok({ deleted: jobId });
      },
    },
  ],
});
