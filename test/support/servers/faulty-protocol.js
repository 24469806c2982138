import { appendFileSync } from 'node:fs';
import { DEFINITIONS, TOOLS, text } from './faulty-tools.js';

/**
 * An MCP server without the SDK, for any transport: it takes one message, and answers through a `wire` that has
 * `write(line)` and `die(code, stderr)`. See `FaultyOptions` in ../faulty.ts.
 */
export function faultyServer({ log, only, canned = {}, pageSize = 1000, methods = {} } = {}) {
  const state = { items: new Map(), lastId: 0, busy: 0, peak: 0, frozen: false };
  const listed = [...new Set([...(only ?? Object.keys(TOOLS)), ...Object.keys(canned)])].map((name) => {
    const { body: _, result: __, ...definition } = canned[name] ?? DEFINITIONS[name] ?? {};
    return { name, description: `The ${name} tool.`, inputSchema: { type: 'object' }, ...definition };
  });

  const METHODS = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'faulty', version: '1.2.3' },
    }),
    ping: () => ({}),
    'tools/list'({ cursor = 0 }) {
      const end = Number(cursor) + pageSize;
      return { tools: listed.slice(Number(cursor), end), ...(end < listed.length && { nextCursor: String(end) }) };
    },
    'tools/call'({ name, arguments: args }, context) {
      if (log) appendFileSync(log, `${JSON.stringify({ tool: name, arguments: args })}\n`);
      if (canned[name]) return canned[name].result ?? text(JSON.stringify(canned[name].body ?? {}));
      if (!TOOLS[name]) throw { code: -32602, message: `Unknown tool: ${name}` };
      return TOOLS[name](args ?? {}, context);
    },
  };

  return async (line, wire) => {
    const { id, method, params = {} } = JSON.parse(line);
    if (method === undefined) return state.onAnswer(JSON.parse(line));
    if (id === undefined || state.frozen) return;
    const answer = (fields) => wire.write(JSON.stringify({ jsonrpc: '2.0', id, ...fields }));
    if (methods[method]) return answer(methods[method]);
    if (!METHODS[method]) return answer({ error: { code: -32601, message: 'Method not found' } });
    try {
      const result = await METHODS[method](params, { state, id, line, wire });
      const isModern = params._meta?.['io.modelcontextprotocol/protocolVersion'] !== undefined;
      const modern = { resultType: 'complete', ...(method.endsWith('/list') && { ttlMs: 0, cacheScope: 'private' }) };
      if (result !== undefined) answer({ result: isModern ? { ...modern, ...result } : result });
    } catch ({ code = -32603, message }) {
      answer({ error: { code, message } });
    }
  };
}
