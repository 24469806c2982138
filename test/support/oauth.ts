import { createHash, randomUUID } from 'node:crypto';
import { serveFaulty, serveFaultySse } from './faulty-http.js';
import { sendJson, serve } from './loopback.js';

export const CLIENT = { clientId: 'ci', clientSecret: 'dummy-client-secret' };

/** An authorisation server whose page approves at once, and an MCP server whose `whoami` repeats the token. */
export async function serveProtected({ sse = false, listsOpenly = false } = {}) {
  const state = {
    /** The scopes of each access token that still works. */
    valid: new Map<string, string>(),
    refreshable: new Map<string, string>(),
    issued: [] as string[],
    grants: [] as string[],
    callScope: 'read',
    /** Replaces parts of the query that the browser is sent back with. */
    redirect: {} as Record<string, string>,
  };
  const codes = new Map<string, URLSearchParams>();
  const issuer = await serve((request, response, body) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer.url);
    if (pathname === '/resource')
      return sendJson(response, 200, { resource: url, authorization_servers: [issuer.url] });
    if (pathname.includes('oauth-authorization-server')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${issuer.url}/${name}`,
      ]);
      const methods = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] };
      return sendJson(response, 200, { issuer: issuer.url, ...Object.fromEntries(endpoints), ...methods });
    }
    if (pathname === '/registration') return sendJson(response, 201, { ...JSON.parse(body), client_id: 'registered' });
    if (pathname === '/authorization') {
      const code = randomUUID();
      codes.set(code, query);
      const back = new URLSearchParams({ code, state: query.get('state'), ...state.redirect });
      return response.writeHead(302, { location: `${query.get('redirect_uri')}?${back}` }).end();
    }
    const form = Object.fromEntries(new URLSearchParams(body));
    const asked = codes.get(form.code);
    const challenge = createHash('sha256')
      .update(form.code_verifier ?? '')
      .digest('base64url');
    const basic = request.headers.authorization;
    const scope = {
      authorization_code: asked?.get('code_challenge') === challenge && asked.get('scope'),
      refresh_token: state.refreshable.get(form.refresh_token),
      client_credentials: basic === `Basic ${btoa(`${CLIENT.clientId}:${CLIENT.clientSecret}`)}` && form.scope,
    }[form.grant_type];
    state.grants.push(form.grant_type);
    state.refreshable.delete(form.refresh_token);
    if (!scope)
      return sendJson(response, 400, {
        error: 'invalid_grant',
        error_description: `No: ${basic} ${form.refresh_token}`,
      });
    const [access_token, refresh_token] = ['access', 'refresh'].map((kind) => `dummy-${kind}-${state.issued.length}`);
    state.issued.push(access_token, refresh_token);
    state.valid.set(access_token, scope);
    state.refreshable.set(refresh_token, scope);
    return sendJson(response, 200, { access_token, refresh_token, token_type: 'Bearer', scope });
  });
  const inner = await (sse ? serveFaultySse : serveFaulty)({
    only: [],
    canned: { whoami: { annotations: { readOnlyHint: true } } },
    intercept({ headers }, response, body) {
      const token = headers.authorization?.replace('Bearer ', '');
      const isCall = body.includes('tools/call');
      const [held, needed] = [state.valid.get(token), isCall ? state.callScope : 'read'];
      if (listsOpenly && !isCall) return;
      if (!held?.includes(needed)) {
        const challenge = `Bearer ${held ? 'error="insufficient_scope", ' : ''}scope="${needed}", resource_metadata="${issuer.url}/resource"`;
        response.writeHead(held ? 403 : 401, { 'www-authenticate': challenge }).end();
      } else if (isCall && !sse) {
        const result = { content: [{ type: 'text', text: `You are ${token}` }] };
        sendJson(response, 200, { jsonrpc: '2.0', id: JSON.parse(body).id, result });
      }
    },
  });
  // The MCP server has no metadata at the usual place, so a front adds it.
  const front = async (request, response, body) => {
    if (request.url.includes('well-known'))
      return sendJson(response, 200, { resource: url, authorization_servers: [issuer.url] });
    const { authorization = '' } = request.headers;
    const answer = await fetch(inner.url, {
      method: request.method,
      headers: { authorization },
      body: body || undefined,
    });
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
  };
  const { url } = listsOpenly ? await serve(front) : inner;
  return { url, issuer: issuer.url, state };
}
