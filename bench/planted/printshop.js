// Print orders with items and a workflow: bare JSON, numeric ids, terse descriptions, no annotations.
// Legitimate: rush adds 25%; items change only while an order is new; no cancelling once it is on the press.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'notes-wiped': 'order_edit: notes are emptied when they are left out',
  'page-overlap': 'order_list: every page after the first starts with the last order of the page before',
  'duplex-lost': 'item_add: duplex is always stored as false',
  'copies-zero': 'item_add: 0 copies are accepted',
  'amount-stale': 'item_edit: a new number of copies leaves the amount and the total as they were',
  'removes-last': 'item_remove: the last item of the order goes, whichever was named',
  'cancelled-revived': 'order_status: a cancelled order can be moved to approved',
  'copy-shares-items': 'order_copy: the copy shares its items with the original, so editing one changes both',
});

/** @typedef {{ title: string, paper: string, copies: number, duplex: boolean, unitPrice: number }} Spec */
/** @typedef {{ itemNo: number, amount: number } & Spec} Item */
/** @typedef {{ customer: string, notes: string, rush: boolean }} Head */
/** @typedef {{ id: number, status: string, items: Item[], lastItemNo: number } & Head} Order */

/** @type {{ orders: Order[] }} */
const state = {
  orders: [
    {
      id: 311,
      customer: 'Riverside Choir',
      notes: 'Call on arrival',
      rush: false,
      status: 'printing',
      lastItemNo: 1,
      items: [
        { itemNo: 1, title: 'Programmes', paper: 'matte', copies: 200, duplex: true, unitPrice: 45, amount: 9000 },
      ],
    },
    { id: 312, customer: 'Dario Pizza', notes: '', rush: true, status: 'new', items: [], lastItemNo: 0 },
    { id: 313, customer: 'Lund & Co', notes: 'Logo to follow', rush: false, status: 'new', items: [], lastItemNo: 0 },
  ],
};
let lastId = 313;

/** @type {Record<string, string[]>} */
const NEXT = {
  new: ['approved', 'cancelled'],
  approved: ['printing', 'cancelled'],
  printing: ['ready'],
  ready: ['collected'],
  collected: [],
  cancelled: bug('cancelled-revived') ? ['approved'] : [],
};

const id = { type: 'integer', description: 'order id' };
const itemNo = { type: 'integer', description: 'item number within the order' };
const status = { type: 'string', enum: Object.keys(NEXT) };
const head = {
  customer: { type: 'string', minLength: 1, maxLength: 80 },
  notes: { type: 'string', maxLength: 500 },
  rush: { type: 'boolean', description: '+25%' },
};
const spec = {
  title: { type: 'string', minLength: 1, maxLength: 80 },
  paper: { type: 'string', enum: ['plain', 'matte', 'gloss', 'card'] },
  copies: { type: 'integer', minimum: 1, maximum: 50000 },
  duplex: { type: 'boolean' },
  unitPrice: { type: 'integer', minimum: 0, maximum: 100000, description: 'cents per copy' },
};

/** @param {number} id */
const find = (id) => state.orders.find((o) => o.id === id) ?? refuse(`no such order: ${id}`);

/** @param {number} id */
function editable(id) {
  const order = find(id);
  return order.status === 'new' ? order : refuse(`order is ${order.status}, must be new`);
}

/** @param {Order} order @param {number} no */
const itemOf = (order, no) => order.items.find((i) => i.itemNo === no) ?? refuse(`no such item: ${no}`);

/** @param {Order} order */
function out({ lastItemNo: _last, ...order }) {
  const subtotal = order.items.reduce((sum, i) => sum + i.amount, 0);
  const rushFee = order.rush ? Math.round(subtotal / 4) : 0;
  return { ...order, subtotal, rushFee, total: subtotal + rushFee };
}

serve({
  name: 'printshop',
  state,
  tools: [
    {
      name: 'order_new',
      description: 'New empty order.',
      inputSchema: object(head, 'customer'),
      /** @param {{ customer: string } & Partial<Head>} args */
      run({ customer, notes = '', rush = false }) {
        const order = { id: ++lastId, customer, notes, rush, status: 'new', items: [], lastItemNo: 0 };
        state.orders.push(order);
        return out(order);
      },
    },
    {
      name: 'order_get',
      description: 'Order with items and totals (cents).',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run: ({ id }) => out(find(id)),
    },
    {
      name: 'order_list',
      description: 'Orders, newest first. Paged.',
      inputSchema: object({
        status,
        page: { type: 'integer', minimum: 1, default: 1 },
        perPage: { type: 'integer', minimum: 1, maximum: 100, default: 20 },
      }),
      /** @param {{ status?: string, page?: number, perPage?: number }} args */
      run({ status, page = 1, perPage = 20 }) {
        const all = state.orders.filter((o) => !status || o.status === status).reverse();
        const start = (page - 1) * perPage - (bug('page-overlap') && page > 1 ? 1 : 0);
        return { page, pages: Math.ceil(all.length / perPage), orders: all.slice(start, start + perPage).map(out) };
      },
    },
    {
      name: 'order_edit',
      description: 'Change the given fields. New orders only.',
      inputSchema: object({ id, ...head }, 'id'),
      /** @param {{ id: number } & Partial<Head>} args */
      run({ id, customer, notes, rush }) {
        const order = editable(id);
        order.customer = customer ?? order.customer;
        order.notes = notes ?? (bug('notes-wiped') ? '' : order.notes);
        order.rush = rush ?? order.rush;
        return out(order);
      },
    },
    {
      name: 'order_status',
      description:
        'new > approved (needs an item) > printing > ready > collected. Cancel before printing; it is final.',
      inputSchema: object({ id, status }, 'id', 'status'),
      /** @param {{ id: number, status: string }} args */
      run({ id, status }) {
        const order = find(id);
        if (!NEXT[order.status]?.includes(status)) refuse(`can't go from ${order.status} to ${status}`);
        if (status === 'approved' && order.items.length === 0) refuse('order has no items');
        order.status = status;
        return out(order);
      },
    },
    {
      name: 'order_copy',
      description: 'Reorder: makes an independent new order with the same details and items.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const source = find(id);
        const copy = { ...(bug('copy-shares-items') ? source : structuredClone(source)), id: ++lastId, status: 'new' };
        state.orders.push(copy);
        return out(copy);
      },
    },
    {
      name: 'order_delete',
      description: 'Delete a new or cancelled order.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const order = find(id);
        if (!['new', 'cancelled'].includes(order.status)) refuse(`order is ${order.status}, can't delete`);
        state.orders = state.orders.filter((o) => o !== order);
        return { deleted: id };
      },
    },
    {
      name: 'item_add',
      description: 'Add an item to a new order. amount = copies x unitPrice.',
      inputSchema: object({ id, ...spec }, 'id', 'title', 'copies', 'unitPrice'),
      flaws: [bug('copies-zero') && enforce('copies.minimum', 0)],
      /** @param {{ id: number } & Omit<Spec, 'paper' | 'duplex'> & Partial<Spec>} args */
      run({ id, title, paper = 'plain', copies, duplex = false, unitPrice }) {
        const order = editable(id);
        const item = {
          itemNo: ++order.lastItemNo,
          title,
          paper,
          copies,
          duplex,
          unitPrice,
          amount: copies * unitPrice,
        };
        if (bug('duplex-lost')) item.duplex = false;
        order.items.push(item);
        return out(order);
      },
    },
    {
      name: 'item_edit',
      description: 'Change the given fields of an item. New orders only.',
      inputSchema: object({ id, itemNo, ...spec }, 'id', 'itemNo'),
      /** @param {{ id: number, itemNo: number } & Partial<Spec>} args */
      run({ id, itemNo, title, paper, copies, duplex, unitPrice }) {
        const order = editable(id);
        const item = itemOf(order, itemNo);
        item.title = title ?? item.title;
        item.paper = paper ?? item.paper;
        item.copies = copies ?? item.copies;
        item.duplex = duplex ?? item.duplex;
        item.unitPrice = unitPrice ?? item.unitPrice;
        if (unitPrice !== undefined || !bug('amount-stale')) item.amount = item.copies * item.unitPrice;
        return out(order);
      },
    },
    {
      name: 'item_remove',
      description: 'Drop an item. New orders only.',
      inputSchema: object({ id, itemNo }, 'id', 'itemNo'),
      /** @param {{ id: number, itemNo: number }} args */
      run({ id, itemNo }) {
        const order = editable(id);
        const index = order.items.indexOf(itemOf(order, itemNo));
        order.items.splice(bug('removes-last') ? -1 : index, 1);
        return out(order);
      },
    },
  ],
});
