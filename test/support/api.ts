import { writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { connect, type HttpTarget } from 'mcp-uat';
import { onTestFinished } from 'vitest';
import { type Handler, sendJson, serve } from './loopback.js';
import { tempFolder } from './plans.js';

export const json = (schema: object) => ({ content: { 'application/json': { schema } } });
export const inPath = (name: string, type = 'string') => ({ name, in: 'path', required: true, schema: { type } });
export const documentOf = (paths: object, more = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Shop', version: '1' },
  paths,
  ...more,
});

export function saved(document: object | string, file = join(tempFolder(), 'openapi.json')): string {
  writeFileSync(file, typeof document === 'string' ? document : JSON.stringify(document));
  return file;
}

/** A loopback API that keeps the requests that it gets, but for the HEAD that looks whether it is up. */
export async function recording(handle: Handler = (_, response) => sendJson(response, 200, {})) {
  const seen: { line: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const { url } = await serve((request, response, body) => {
    if (request.method === 'HEAD') return response.end();
    seen.push({ line: `${request.method} ${request.url}`, headers: request.headers, body });
    return handle(request, response, body);
  });
  return { url, seen };
}

export async function connected(target: HttpTarget) {
  const server = await connect(target);
  onTestFinished(() => server.close());
  return server;
}

export async function apiOf(document: object | string, handle?: Handler, target: Partial<HttpTarget> = {}) {
  const { url, seen } = await recording(handle);
  return { url, seen, server: await connected({ openapi: saved(document), url: `${url}/v1`, ...target }) };
}

type Book = { id: number; shelf: string; title: string; note?: string };

/**
 * Shelves under names that the caller chooses, with books. A book's key is only in `Location`, its pages are only in
 * `Link`, a PUT replaces it and a DELETE always answers 204. Stickers can be deleted, but not made.
 */
export function library(bug?: 'link-repeats' | 'put-lost') {
  const state = {
    shelves: ['classics'],
    books: [{ id: 1, shelf: 'classics', title: 'Emma' }] as Book[],
    stickers: [1, 2, 3],
  };
  let last = 1;
  const book = {
    type: 'object',
    required: ['title'],
    properties: { title: { type: 'string' }, note: { type: 'string' } },
  };
  const responses = { 200: { description: 'Done' } };
  const shelf = inPath('shelf');
  const document = documentOf({
    '/shelves': {
      post: { responses, requestBody: json({ required: ['name'], properties: { name: { type: 'string' } } }) },
    },
    '/shelves/{shelf}': { parameters: [shelf], get: { responses }, delete: { responses } },
    '/shelves/{shelf}/books': {
      parameters: [shelf],
      get: { responses, parameters: [{ name: 'limit', in: 'query', schema: { type: 'integer' } }] },
      post: { responses, requestBody: json(book) },
    },
    '/books/{id}': {
      parameters: [inPath('id', 'integer')],
      get: { responses },
      put: { responses, requestBody: json(book) },
      delete: { responses },
    },
    '/shelves/{shelf}/stickers/{id}': { parameters: [shelf, inPath('id', 'integer')], delete: { responses } },
  });

  const handle: Handler = ({ method, url = '' }, response, text) => {
    const { pathname, searchParams } = new URL(url, 'http://library');
    const [, , kind, key = '', part] = pathname.split('/').map(decodeURIComponent);
    const { name, title, note } = JSON.parse(text || '{}');
    const send = (status: number, body: unknown = {}, headers = {}) => sendJson(response, status, body, headers);
    const empty = (status: number, headers = {}) => response.writeHead(status, headers).end();
    const isBook = typeof title === 'string' && ['string', 'undefined'].includes(typeof note);
    if (kind === 'books') {
      const found = state.books.find(({ id }) => `${id}` === key);
      if (method === 'DELETE') state.books = state.books.filter((each) => each !== found);
      if (method === 'DELETE' || !found) return empty(method === 'DELETE' ? 204 : 404);
      if (method === 'PUT' && !isBook) return send(422);
      if (method === 'PUT' && bug !== 'put-lost') Object.assign(found, { title, note });
      return send(200, found);
    }
    if (method === 'POST' && !part) {
      if (typeof name !== 'string' || !/^[\w-]+$/.test(name) || state.shelves.includes(name)) return send(422);
      state.shelves.push(name);
      return send(201, { id: ++last, name });
    }
    if (!state.shelves.includes(key)) return send(404);
    if (part === 'stickers') state.stickers.pop();
    else if (method === 'DELETE') {
      state.shelves = state.shelves.filter((each) => each !== key);
      state.books = state.books.filter((each) => each.shelf !== key);
    }
    if (method === 'DELETE') return empty(204);
    if (!part) return send(200, { name: key });
    if (method === 'POST') {
      if (!isBook) return send(422);
      state.books.push({ id: ++last, shelf: key, title, note });
      return empty(201, { location: `/v1/books/${last}` });
    }
    const [limit, from] = [Number(searchParams.get('limit') ?? 50), Number(searchParams.get('at'))];
    const all = state.books.filter((each) => each.shelf === key);
    const link = `<?limit=${limit}&at=${from + limit - Number(bug === 'link-repeats')}>; rel="next", <?at=0>; rel="first"`;
    return send(200, all.slice(from, from + limit), from + limit < all.length ? { link } : {});
  };
  return { document, handle, state };
}
