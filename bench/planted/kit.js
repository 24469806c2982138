// What the planted servers share: `node <server>.js [bug]` serves MCP on stdio, and `--bugs` lists the bugs.
import { renameSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import { serveRest } from '../detection/rest-face.js';

/**
 * @typedef {{ [keyword: string]: unknown, properties?: Record<string, Schema>, items?: Schema, required?: string[] }} Schema
 * @typedef {(schema: Schema) => void} Flaw Makes what is enforced differ from what is declared.
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} description
 * @property {Schema} inputSchema
 * @property {Schema} [outputSchema]
 * @property {Record<string, boolean>} [annotations]
 * @property {(Flaw | false)[]} [flaws]
 * @property {(args: never) => unknown} run Gets checked arguments. Throwing anything but a Refusal ends the process.
 *
 * @typedef {object} Server
 * @property {string} name
 * @property {Record<string, object[]>} state A record's first field identifies it; `deletedAt` marks a soft delete.
 * @property {Tool[]} tools
 * @property {(message: string) => unknown} [errorBody] How a refusal is worded.
 * @property {boolean} [rpcErrors] Arguments that break the schema get a JSON-RPC error.
 */

/** @param {Server} server */
export function serve(server) {
  const listed = server.tools.map(({ run: _run, flaws: _flaws, ...tool }) => tool);
  const serverInfo = { name: server.name, version: '1.0.0' };
  saveState(server);
  if (process.env.REST_FACE) return serveRest(server, (name, args) => call(server, name, args));
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    /** @param {object} answer */
    const send = (answer) => void process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
    if (method === 'initialize') {
      send({ result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
    } else if (method === 'ping') send({ result: {} });
    else if (method === 'tools/list') send({ result: { tools: listed } });
    else if (method === 'tools/call') send(await call(server, params.name, params.arguments ?? {}));
    else send({ error: { code: -32601, message: 'Method not found' } });
  });
}

/**
 * Declares a server's bugs, each with what it does, and returns the test of whether one is switched on.
 *
 * @template {string} Name
 * @param {Record<Name, string>} bugs
 * @returns {(name: Name) => boolean}
 */
export function plant(bugs) {
  const chosen = process.argv[2];
  if (chosen !== undefined && !Object.hasOwn(bugs, chosen)) {
    console.log(JSON.stringify(bugs, null, 2));
    process.exit(chosen === '--bugs' ? 0 : 2);
  }
  return (name) => name === chosen;
}

/**
 * Ends the call with an error reply.
 *
 * @param {string} message
 * @param {{ flagged?: boolean }} [options]
 * @returns {never}
 */
export function refuse(message, { flagged = true } = {}) {
  throw Object.assign(new Refusal(message), { flagged });
}

/**
 * An object schema.
 *
 * @param {Record<string, Schema>} properties
 * @param {string[]} required
 * @returns {Schema}
 */
export const object = (properties, ...required) => ({ type: 'object', properties, required });

/**
 * Enforces another value for one constraint, such as `title.maxLength`. A path goes through lists by itself.
 *
 * @param {string} path
 * @param {unknown} value
 * @returns {Flaw}
 */
export const enforce = (path, value) => (schema) => {
  const names = path.split('.');
  const keyword = String(names.pop());
  const target = names.reduce((parent, name) => (parent.items ?? parent).properties?.[name] ?? {}, schema);
  if (!(keyword in target)) throw new Error(`The schema has no ${path}.`);
  target[keyword] = value;
};

/** Leaves one constraint unenforced. @param {string} path */
export const skip = (path) => enforce(path, undefined);

class Refusal extends Error {
  flagged = true;
}

const ajv = formats.default(new Ajv({ strict: false, meta: false, validateSchema: false }));

/** @type {Map<Tool, import('ajv').ValidateFunction>} */
const validators = new Map();

/** @param {Server} server @param {string} name @param {unknown} args */
async function call(server, name, args) {
  const tool = server.tools.find((candidate) => candidate.name === name);
  if (!tool) return { error: { code: -32602, message: `Unknown tool: ${name}` } };
  try {
    const problem = findProblem(tool, args);
    if (problem && server.rpcErrors) return { error: { code: -32602, message: problem } };
    if (problem) refuse(problem);
    const value = await tool.run(/** @type {never} */ (args));
    return { result: { ...asText(value), ...(tool.outputSchema && { structuredContent: value }) } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const body = server.errorBody?.(error.message) ?? error.message;
    return { result: { ...asText(body), ...(error.flagged && { isError: true }) } };
  } finally {
    saveState(server);
  }
}

/** @param {Tool} tool @param {unknown} args */
function findProblem(tool, args) {
  let validate = validators.get(tool);
  if (!validate) {
    const enforced = JSON.parse(JSON.stringify(tool.inputSchema));
    for (const flaw of tool.flaws ?? []) if (flaw) flaw(enforced);
    validate = ajv.compile(enforced);
    validators.set(tool, validate);
  }
  return validate(args) ? undefined : `Invalid arguments: ${ajv.errorsText(validate.errors, { dataVar: 'input' })}`;
}

/** @param {unknown} value */
function asText(value) {
  return { content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }] };
}

/** Written and then renamed, so that a reader never sees half of it. @param {Server} server */
function saveState({ state }) {
  const file = process.env.STATE_FILE;
  if (!file) return;
  writeFileSync(`${file}.new`, JSON.stringify(state));
  renameSync(`${file}.new`, file);
}

/** @param {unknown[]} cells */
const row = (cells) =>
  `| ${cells
    .map((c) =>
      String(c)
        .replaceAll('|', '\\|')
        .replace(/\r?\n|\r/g, '<br>'),
    )
    .join(' | ')} |`;

/** A Markdown table. @param {string[]} head @param {unknown[][]} rows */
export const table = (head, rows) => [head, head.map(() => '---'), ...rows].map(row).join('\n');
