// A haulier's consignments of pallets: Markdown, kebab-case tools, workflow and totals.
// Legitimate: at least 100 kg is charged; a booked consignment can be reopened.
import { object, plant, refuse, serve, table } from './kit.js';

const bug = plant({
  'move-copies': 'move-pallet: the pallet stays on the source consignment as well',
  'move-onto-booked': 'move-pallet: the status of the target is not checked',
  'limit-ignores-new': 'add-pallet: the weight limit is checked without the new pallet, so a consignment can exceed it',
  'service-not-saved': 'change-service: the reply shows the new service but it is not saved',
  'reopen-in-transit': 'reopen-consignment: a consignment in transit can be reopened',
  'pallet-id-reused': 'add-pallet: ids come from the number of pallets, so they repeat after a removal',
  'list-standard-rate': 'list-consignments: express consignments are priced at the standard rate in the list',
  'signature-cut': 'confirm-delivery: the name of the signer is cut to 12 characters',
});

/** @typedef {{ id: string, contents: string, kg: number }} Pallet */
/** @typedef {{ ref: string, destination: string, service: string, status: string, signedBy: string, pallets: Pallet[] }} Load */

/** @type {{ consignments: Load[] }} */
const state = {
  consignments: [
    {
      ref: 'CN-7001',
      destination: 'Leeds',
      service: 'standard',
      status: 'in-transit',
      signedBy: '',
      pallets: [{ id: 'PL-1', contents: 'Floor tiles', kg: 820 }],
    },
    {
      ref: 'CN-7002',
      destination: 'Cardiff',
      service: 'standard',
      status: 'open',
      signedBy: '',
      pallets: [{ id: 'PL-2', contents: 'Paper', kg: 340 }],
    },
  ],
};
let refs = 7002;
let pallets = 2;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const LIMIT = 3000;
const ref = { type: 'string', description: 'Consignment reference, such as CN-7002' };
const pallet = { type: 'string', description: 'Pallet id, such as PL-2' };
const text = { type: 'string', minLength: 1, maxLength: 60 };
const service = { type: 'string', enum: ['standard', 'express'] };

/** @param {Load} c */
const weight = (c) => c.pallets.reduce((s, p) => s + p.kg, 0);
/** @param {Load} c */
const price = (c) =>
  `£${((c.pallets.length && Math.max(100, weight(c)) * (c.service === 'express' ? 35 : 20)) / 100).toFixed(2)}`;
/** @param {Load} c */
const show = (c) =>
  `## Consignment ${c.ref}\n\n- **Destination:** ${c.destination}\n- **Service:** ${c.service}\n- **Status:** ${c.status}\n${c.signedBy && `- **Signed by:** ${c.signedBy}\n`}\n` +
  `${
    c.pallets.length
      ? table(
          ['Pallet', 'Contents', 'Weight (kg)'],
          c.pallets.map((p) => [p.id, p.contents, p.kg]),
        )
      : '_No pallets._'
  }\n\n**Total weight:** ${weight(c)} kg\n**Charge:** ${price(c)}`;
/** @param {string} id @param {string[]} allowed */
function load(id, ...allowed) {
  const c = state.consignments.find((x) => x.ref === id) ?? refuse(`Consignment ${id} does not exist.`);
  if (allowed.length && !allowed.includes(c.status)) refuse(`That cannot be done while ${id} is ${c.status}.`);
  return c;
}
/** @param {Load} c @param {string} id */
const palletOn = (c, id) => c.pallets.find((p) => p.id === id) ?? refuse(`Pallet ${id} is not on ${c.ref}.`);
/** @param {Load} c @param {number} kg */
const checkRoom = (c, kg) => weight(c) + kg > LIMIT && refuse(`${c.ref} would weigh more than ${LIMIT} kg.`);

serve({
  name: 'freight',
  state,
  errorBody: (message) => `**Error:** ${message}`,
  tools: [
    {
      name: 'open-consignment',
      description: 'Open an empty consignment. Its life is open, booked, in-transit, delivered.',
      inputSchema: object({ destination: text, service: { ...service, default: 'standard' } }, 'destination'),
      annotations: WRITE,
      /** @param {{ destination: string, service?: string }} args */
      run({ destination, service = 'standard' }) {
        const c = { ref: `CN-${++refs}`, destination, service, status: 'open', signedBy: '', pallets: [] };
        state.consignments.push(c);
        return show(c);
      },
    },
    {
      name: 'show-consignment',
      description:
        'Show a consignment with its pallets, weight and charge: £0.20 per kg standard, £0.35 express. At least 100 kg is charged unless it is empty.',
      inputSchema: object({ ref }, 'ref'),
      annotations: READ,
      /** @param {{ ref: string }} args */
      run: ({ ref }) => show(load(ref)),
    },
    {
      name: 'list-consignments',
      description: 'A table of consignments with weights and charges, optionally for one status.',
      inputSchema: object({ status: { type: 'string', enum: ['open', 'booked', 'in-transit', 'delivered'] } }),
      annotations: READ,
      /** @param {{ status?: string }} args */
      run: ({ status }) =>
        table(
          ['Ref', 'Destination', 'Service', 'Status', 'Pallets', 'Weight (kg)', 'Charge'],
          state.consignments
            .filter((c) => !status || c.status === status)
            .map((c) => [
              c.ref,
              c.destination,
              c.service,
              c.status,
              c.pallets.length,
              weight(c),
              price(bug('list-standard-rate') ? { ...c, service: 'standard' } : c),
            ]),
        ),
    },
    {
      name: 'change-service',
      description: 'Switch an open consignment between standard and express.',
      inputSchema: object({ ref, service }, 'ref', 'service'),
      annotations: WRITE,
      /** @param {{ ref: string, service: string }} args */
      run: ({ ref, service }) =>
        show(Object.assign(bug('service-not-saved') ? { ...load(ref, 'open') } : load(ref, 'open'), { service })),
    },
    {
      name: 'add-pallet',
      description: 'Add a pallet to an open consignment. A consignment may weigh at most 3000 kg.',
      inputSchema: object(
        { ref, contents: text, kg: { type: 'integer', minimum: 1, maximum: 1200 } },
        'ref',
        'contents',
        'kg',
      ),
      annotations: WRITE,
      /** @param {{ ref: string, contents: string, kg: number }} args */
      run({ ref, contents, kg }) {
        const c = load(ref, 'open');
        checkRoom(c, bug('limit-ignores-new') ? 0 : kg);
        const id = `PL-${bug('pallet-id-reused') ? state.consignments.flatMap((x) => x.pallets).length + 1 : ++pallets}`;
        c.pallets.push({ id, contents, kg });
        return `Added pallet **${id}**.\n\n${show(c)}`;
      },
    },
    {
      name: 'remove-pallet',
      description: 'Take a pallet off an open consignment and forget it.',
      inputSchema: object({ ref, pallet }, 'ref', 'pallet'),
      annotations: DESTROY,
      /** @param {{ ref: string, pallet: string }} args */
      run({ ref, pallet }) {
        const c = load(ref, 'open');
        c.pallets.splice(c.pallets.indexOf(palletOn(c, pallet)), 1);
        return show(c);
      },
    },
    {
      name: 'move-pallet',
      description: 'Move a pallet from one open consignment to another open one, within the weight limit.',
      inputSchema: object({ pallet, from: ref, to: ref }, 'pallet', 'from', 'to'),
      annotations: WRITE,
      /** @param {{ pallet: string, from: string, to: string }} args */
      run({ pallet, from, to }) {
        const source = load(from, 'open');
        const target = bug('move-onto-booked') ? load(to) : load(to, 'open');
        if (source === target) refuse('Choose two different consignments.');
        const p = palletOn(source, pallet);
        checkRoom(target, p.kg);
        if (!bug('move-copies')) source.pallets = source.pallets.filter((x) => x !== p);
        target.pallets.push(p);
        return `Moved **${pallet}** from ${from} to ${to}.`;
      },
    },
    {
      name: 'book-consignment',
      description: 'Book an open consignment that has at least one pallet. This locks its pallets and service.',
      inputSchema: object({ ref }, 'ref'),
      annotations: WRITE,
      /** @param {{ ref: string }} args */
      run({ ref }) {
        const c = load(ref, 'open');
        if (!c.pallets.length) refuse('Add a pallet first.');
        return show(Object.assign(c, { status: 'booked' }));
      },
    },
    {
      name: 'reopen-consignment',
      description: 'Put a booked consignment back to open. Not possible once it has been dispatched.',
      inputSchema: object({ ref }, 'ref'),
      annotations: WRITE,
      /** @param {{ ref: string }} args */
      run: ({ ref }) =>
        show(
          Object.assign(load(ref, 'booked', ...(bug('reopen-in-transit') ? ['in-transit'] : [])), { status: 'open' }),
        ),
    },
    {
      name: 'dispatch-consignment',
      description: 'Mark a booked consignment as in-transit.',
      inputSchema: object({ ref }, 'ref'),
      annotations: WRITE,
      /** @param {{ ref: string }} args */
      run: ({ ref }) => show(Object.assign(load(ref, 'booked'), { status: 'in-transit' })),
    },
    {
      name: 'confirm-delivery',
      description: 'Mark an in-transit consignment as delivered and record who signed for it.',
      inputSchema: object({ ref, signedBy: text }, 'ref', 'signedBy'),
      annotations: WRITE,
      /** @param {{ ref: string, signedBy: string }} args */
      run: ({ ref, signedBy }) =>
        show(
          Object.assign(load(ref, 'in-transit'), {
            status: 'delivered',
            signedBy: bug('signature-cut') ? signedBy.slice(0, 12) : signedBy,
          }),
        ),
    },
  ],
});
