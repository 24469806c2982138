import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { describe, expect, it } from 'vitest';
import { open, runAt } from '../support/faulty.js';
import { serveFaulty, serveFaultySse } from '../support/faulty-http.js';
import { sendJson, serve } from '../support/loopback.js';
import { call } from '../support/plans.js';

describe('the old SSE transport', () => {
  async function serveSdk(status: number) {
    let transport: SSEServerTransport;
    return serve((request, response, body) => {
      if (request.url.startsWith('/messages')) return transport.handlePostMessage(request, response, JSON.parse(body));
      if (request.method === 'POST') return response.writeHead(status).end();
      const server = new McpServer({ name: 'old', version: '1' });
      server.registerTool('hello', {}, () => ({ content: [] }));
      transport = new SSEServerTransport('/messages', response);
      return server.connect(transport);
    });
  }

  it.each([
    [400, undefined],
    [404, undefined],
    [405, undefined],
    [500, 'sse'],
  ])('reaches an SDK server that answers a POST with %i (transport: %s)', async (status, transport) => {
    const { statuses, server } = await runAt({ ...(await serveSdk(status)), transport }, call('hello'));
    expect(statuses).toEqual(['pass']);
    expect(server.info).toMatchObject({ name: 'old', transport: 'sse' });
  });

  it('is not tried when the target says http, and its failure does not hide the first one', async () => {
    await expect(open({ ...(await serveSdk(405)), transport: 'http' })).rejects.toThrow('HTTP 405');
    const nothing = await serve((request, response) => response.writeHead(404).end(`No ${request.method} here`));
    await expect(open(nothing)).rejects.toThrow('No POST here');
  });

  it('waits out a rate limit, and takes a 401 for no refusal by the tool', async () => {
    const refusals = [429, 0, 401];
    const target = await serveFaultySse({
      intercept(_, response, body) {
        const status = body.includes('tools/call') && refusals.shift();
        if (status) sendJson(response, status, {}, { 'retry-after': '0' });
      },
    });
    const { tests } = await runAt(target, call('echo'), call('echo', {}, 'Returns error response'));
    expect(tests).toMatchObject([
      { status: 'pass' },
      { status: 'error', error_details: expect.stringContaining('credentials') },
    ]);
  });
});

describe.each([
  ['Streamable HTTP', serveFaulty],
  ['SSE', serveFaultySse],
])('over %s', (_, serveWith) => {
  it('every request has the headers', async () => {
    const seen = new Set();
    const { url } = await serveWith({ intercept: (request) => seen.add(request.headers['x-team']) });
    await runAt({ url, headers: { 'X-Team': 'blue' } }, call('echo'));
    expect([...seen]).toEqual(['blue']);
  });

  it("an expired token is refreshed by the user's provider, and old and new tokens are secrets", async () => {
    const issuer = await serve((request, response) =>
      request.method === 'POST'
        ? sendJson(response, 200, {
            access_token: 'dummy-access-2',
            refresh_token: 'dummy-refresh-2',
            token_type: 'Bearer',
          })
        : response.writeHead(404).end(),
    );
    let valid = 'dummy-access-1';
    const { url } = await serveWith({
      intercept: (request, response) =>
        request.headers.authorization !== `Bearer ${valid}` && response.writeHead(401).end(),
    });
    class Provider {
      #tokens = { issuer: issuer.url, access_token: valid, refresh_token: 'dummy-refresh-1', token_type: 'Bearer' };
      redirectUrl = `${issuer.url}/back`;
      clientMetadata = { redirect_uris: [this.redirectUrl] };
      clientInformation = () => ({ client_id: 'uat', issuer: issuer.url });
      discoveryState = () => ({ authorizationServerUrl: issuer.url, resourceMetadata: { resource: url } });
      tokens() {
        return this.#tokens;
      }
      saveTokens(tokens) {
        this.#tokens = tokens;
      }
    }
    const server = await open({ url, authProvider: new Provider() });
    expect(server.secrets).toEqual(['dummy-access-1', 'dummy-refresh-1']);
    valid = 'dummy-access-2';
    expect(await server.callTool('echo')).toMatchObject({ kind: 'result' });
    expect(server.secrets.slice(2)).toEqual(['dummy-access-2', 'dummy-refresh-2']);
  });
});
