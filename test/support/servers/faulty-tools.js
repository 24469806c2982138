import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';

export const text = (value) => ({ content: [{ type: 'text', text: value }] });
const json = (value) => text(JSON.stringify(value));
const refusal = (message) => ({ ...text(message), isError: true });
const notFound = (id) => refusal(`Item ${id} not found`);

/**
 * Each tool takes its arguments and a context: the server's `state`, the request's `id` and raw `line`, and the `wire`.
 * It returns a result, throws a JSON-RPC error, or returns nothing to leave the request unanswered.
 */
export const TOOLS = {
  echo: (args) => json(args),
  say: (args) => text(args.text),
  refuse: ({ message = 'Refused' }) => refusal(message),
  reply: ({ result }) => result,
  rpc_error: ({ code, message = 'Went wrong' }) => Promise.reject({ code, message }),
  /** Writes `text` as it is, with the request's id in place of `$ID`. */
  raw: (args, { id, wire }) => void wire.write(args.text.replaceAll('$ID', id)),
  /** Answers with the request as it came over the wire. */
  mirror: (_, { line }) => text(`Received ${line}`),
  typed: ({ value }) => ({ ...json(value), structuredContent: value }),

  create_item(args, { state }) {
    if (typeof args.name !== 'string') return refusal('name is required');
    const item = { id: ++state.lastId, ...args };
    state.items.set(item.id, item);
    return json(item);
  },
  get_item: ({ id }, { state }) => (state.items.has(id) ? json(state.items.get(id)) : notFound(id)),
  list_items: (_, { state }) => json({ items: [...state.items.values()] }),
  delete_item: ({ id }, { state }) => (state.items.delete(id) ? json({ deleted: id }) : notFound(id)),

  /** Answers after `ms`, and says how many such calls were under way at once. */
  async slow({ ms = 50, ...rest }, { state }) {
    state.peak = Math.max(state.peak, ++state.busy);
    await setTimeout(ms);
    state.busy--;
    return json({ ...rest, peak: state.peak });
  },
  noisy(_, { wire }) {
    wire.write('Listening for requests');
    return text('Done');
  },
  /** Starts a child that would run for ever, and gives both process ids. */
  spawn_child: () => json({ pids: [process.pid, spawn('sleep', ['600'], { stdio: 'ignore' }).pid] }),
  /** The same, but the child starts a session of its own and ignores SIGTERM. */
  async spawn_daemon() {
    const child = spawn('sh', ['-c', 'trap "" TERM; echo; exec sleep 600'], {
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
    });
    await once(child.stdout, 'data');
    return json({ pids: [process.pid, child.pid] });
  },
  big: ({ bytes }) => text('x'.repeat(bytes)),
  /** Writes `stdout` with no line end, and `bytes` to stderr, before it answers. */
  async log({ stdout = '', bytes = 0 }) {
    process.stdout.write(stdout);
    await new Promise((done) => process.stderr.write(`${'e'.repeat(bytes)}\nThe last line\n`, done));
    return text('Done');
  },
  async progress({ steps, ms }, { line, wire }) {
    const { progressToken } = JSON.parse(line).params._meta;
    for (let progress = 0; progress < steps; progress++) {
      await setTimeout(ms);
      wire.write(
        JSON.stringify({ jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken, progress } }),
      );
    }
    return text('Done');
  },
  /** Sends a request to the client, and gives its answer. */
  async ask({ method }, { state, wire }) {
    const answered = new Promise((resolve) => Object.assign(state, { onAnswer: resolve }));
    const params = method.startsWith('sampling')
      ? { messages: [], maxTokens: 1 }
      : method.startsWith('elicitation')
        ? { message: 'Well?', requestedSchema: { type: 'object', properties: {} } }
        : {};
    wire.write(JSON.stringify({ jsonrpc: '2.0', id: 'ask', method, params }));
    const { result, error } = await answered;
    return json(result ?? { refused: error.message });
  },
  crash: ({ code = 1, stderr = 'Fatal: out of cheese' }, { wire }) => void wire.die(code, stderr),
  /** Never answers, but the server stays well. */
  hang: () => undefined,
  /** The server answers nothing from now on. */
  freeze(_, { state }) {
    state.frozen = true;
  },
};

/** What tools list besides a name and an open input schema. */
export const DEFINITIONS = {
  typed: { outputSchema: { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] } },
  create_item: { inputSchema: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] } },
};
