// A server with one tool, which breaks the protocol in the way that its argument names.
import { createInterface } from 'node:readline';

const [fault] = process.argv.slice(2);
const inputSchema = {
  type: 'object',
  properties: { tags: { type: 'array', ...(fault !== 'limits' && { items: {} }) } },
};
const tools = ['get_time', 'get_date'].map((name) => ({ name, inputSchema, annotations: { readOnlyHint: true } }));

function answer({ method, params }) {
  if (method === 'initialize') {
    const serverInfo = { name: 'unruly', version: '1' };
    return { result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } };
  }
  if (method === 'tools/list') return { result: { tools, ...(fault === 'nulls' && { nextCursor: null }) } };
  if (method !== 'tools/call') return fault === 'agrees' ? { result: {} } : { error: { code: -32601, message: 'No' } };
  const { tags = [] } = params.arguments ?? {};
  const isBad = !Array.isArray(tags) || (fault === 'needs-arguments' && !params.arguments);
  if (isBad || !tools.some(({ name }) => name === params.name)) return { error: { code: -32602, message: 'Invalid' } };
  if (fault === 'bad-log') write({ method: 'notifications/message', params: { level: 'loud', data: 'x' } });
  const text = fault === 'limits' && params.name === 'get_time' ? 'noon '.repeat(24_000) : 'noon';
  return { result: { content: [{ type: 'text', text }], ...(fault === 'nulls' && { isError: null }) } };
}

function write(message) {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  process.stdout.write(fault.includes('headers') ? `Content-Length: ${body.length}\r\n\r\n${body}` : `${body}\n`);
}

const seen = new Set();
createInterface({ input: process.stdin }).on('line', (line) => {
  if (fault === 'awaits-headers') return line.startsWith('Content-Length') && write({ id: 0, result: {} });
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) {
    if (fault === 'fragile' && seen.has(params?.requestId)) process.exit(1);
    return fault === 'chatty' && write({ id: null, error: { code: -32601, message: 'No' } });
  }
  seen.add(id);
  if (fault === 'mute' && method === 'tools/list') return;
  const given = { 'always-0': 0, 'always-1': 1, 'numbers-only': Number(id) || 0 }[fault] ?? id;
  write({ id: given, ...answer({ method, params }) });
});
