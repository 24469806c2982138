import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { connectInMemory } from 'mcp-uat/testing';
import { onTestFinished } from 'vitest';
import { z } from 'zod';

/** A server whose create needs a value that no rule can guess, and whose totals leave out the shipping. It holds one order of somebody else's. */
export async function startTill() {
  const state = { orders: [{ id: 'o1', memo: 'theirs', price: 30, shipping: 5, total: 30 }], made: 1 };
  const till = new McpServer({ name: 'till', version: '1' }, { instructions: 'Ask the till for orders.' });
  const reply = (data) => ({ content: [{ type: 'text' as const, text: JSON.stringify(data) }] });
  const refuse = (why) => {
    throw new Error(why);
  };
  const find = (id) => state.orders.find((order) => order.id === id) ?? refuse(`Order ${id} not found`);
  const reads = { annotations: { readOnlyHint: true } };
  const key = { inputSchema: { order_id: z.string() } };
  const inputSchema = {
    memo: z.string(),
    coupon: z.string(),
    replaces_order_id: z.string().optional(),
    clear_existing: z.boolean().optional(),
  };
  till.registerTool('create_order', { inputSchema }, ({ memo, coupon, replaces_order_id, clear_existing }) => {
    if (coupon !== 'SPRING-24') refuse(coupon === 'WINTER' ? 'That one has expired' : 'Nope');
    if (replaces_order_id !== undefined) find(replaces_order_id);
    state.orders = state.orders.filter(({ id }) => !clear_existing && id !== replaces_order_id);
    state.orders.push({ id: `o${++state.made}`, memo, price: 30, shipping: 5, total: 30 });
    return reply(state.orders.at(-1));
  });
  till.registerTool('get_order', { ...key, ...reads }, ({ order_id }) => reply(find(order_id)));
  till.registerTool('list_orders', reads, () => reply({ orders: state.orders }));
  till.registerTool('delete_order', key, ({ order_id }) =>
    reply(state.orders.splice(state.orders.indexOf(find(order_id)), 1)[0]),
  );
  till.registerTool('close_day', {}, () => reply({ orders: state.orders.splice(0) }));
  const server = await connectInMemory(till);
  onTestFinished(() => server.close());
  return { server, state };
}
