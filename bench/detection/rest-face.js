// Serves a planted store as a REST API with no operationIds: `REST_FACE=1 node <store>.js [bug]` prints its address.
// `/openapi.json` is its document.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { FACES } from './rest-routes.js';

/** @import { Schema, Server, Tool } from '../planted/kit.js' */
/** @typedef {{ tool: Tool, method: string, path: string, key?: string, status: number }} Route */
/** @typedef {{ result?: { content: { text: string }[], isError?: boolean }, error?: { message: string } }} Answer */

/** @param {Server} server @param {(name: string, args: unknown) => Promise<Answer>} call */
export function serveRest(server, call) {
  const routes = server.tools.map((tool) => {
    const [method = '', written = '', status = 200] = (FACES[server.name]?.[tool.name] ?? '').split(' ');
    return {
      tool,
      method,
      path: written.replace(/:\w+/, '{id}'),
      key: /:(\w+)/.exec(written)?.[1],
      status: Number(status),
    };
  });
  const listener = createServer(async (request, response) => {
    const url = new URL(request.url ?? '', 'http://face');
    const [status, body] =
      url.pathname === '/openapi.json'
        ? [200, JSON.stringify(documentOf(server.name, routes))]
        : await answer(routes, request.method, url, await text(request), call).catch(() =>
            failure(500, 'Internal Server Error'),
          );
    response.writeHead(status, { 'content-type': 'application/json' }).end(body);
  });
  listener.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${Object(listener.address()).port}`));
}

/** @param {number} status @param {string} message @returns {[number, string]} */
const failure = (status, message) => [status, JSON.stringify({ message })];

/** @param {string} written @returns {unknown} */
function parsed(written) {
  try {
    return JSON.parse(written);
  } catch {
    return undefined;
  }
}

/**
 * @param {Route[]} routes @param {string | undefined} method @param {URL} url @param {string} body
 * @param {(name: string, args: unknown) => Promise<Answer>} call @returns {Promise<[number, string]>}
 */
async function answer(routes, method, url, body, call) {
  const match = (/** @type {Route} */ { path }) =>
    new RegExp(`^${path.replace('{id}', '([^/]+)')}$`).exec(url.pathname);
  const route = routes.find((each) => each.method === method && match(each));
  if (!route) return routes.some(match) ? failure(405, 'Method not allowed') : failure(404, 'No such route');
  const { tool, key } = route;
  const fields = parsed(hasBody(route) && body !== '' ? body : '{}');
  if (typeof fields !== 'object' || !fields || Array.isArray(fields)) return failure(400, 'The body is no JSON object');
  const query = hasBody(route) ? [] : [...url.searchParams];
  if (new Set(query.map(([name]) => name)).size < query.length) return failure(400, 'A parameter is repeated');
  const step = new URLSearchParams(`id=${match(route)?.[1]?.replace(/[+&]/g, encodeURIComponent)}`).get('id') ?? '';
  const typed = [...query, ...(key ? [[key, step]] : [])].map(([name = '', value = '']) => [
    name,
    tool.inputSchema.properties?.[name]?.type === 'string' ? value : (parsed(value) ?? value),
  ]);
  const { result, error } = await call(tool.name, { ...fields, ...Object.fromEntries(typed) });
  const said = error?.message ?? result?.content[0]?.text ?? '';
  const json = parsed(said) === undefined ? JSON.stringify({ error: said }) : said;
  if (result && !result.isError) return [route.status, json];
  if (/Invalid arguments|not valid/.test(said)) return [422, json];
  return [/not found|does not exist|No \w+ has the id|has been removed/i.test(said) ? 404 : 409, json];
}

/** @param {Route} route */
const hasBody = ({ method }) => method === 'POST' || method === 'PATCH';

/** @param {string} title @param {Route[]} routes */
function documentOf(title, routes) {
  /** @type {Record<string, Record<string, unknown>>} */
  const paths = {};
  const json = (/** @type {Schema} */ schema) => ({ content: { 'application/json': { schema } } });
  for (const route of routes) {
    const { tool, method, path, key = '', status } = route;
    const { properties: { [key]: id, ...properties } = {}, required: all = [], ...rest } = tool.inputSchema;
    const required = all.filter((name) => name !== key);
    const query = Object.entries(hasBody(route) ? {} : properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    }));
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        description: tool.description,
        parameters: [...(id ? [{ name: 'id', in: 'path', required: true, schema: id }] : []), ...query],
        ...(hasBody(route) &&
          Object.keys(properties).length > 0 && {
            requestBody: { required: required.length > 0, ...json({ ...rest, properties, required }) },
          }),
        responses: {
          [status]: { description: 'Done', ...json(tool.outputSchema ?? {}) },
          '4XX': { description: 'Refused', ...json({ type: 'object' }) },
        },
      },
    };
  }
  return { openapi: '3.1.0', info: { title, version: '1.0.0' }, paths };
}
