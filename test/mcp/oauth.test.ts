import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { logIn } from '../../src/mcp/oauth/login.js';
import { BIN, workspace } from '../support/cli.js';
import { open } from '../support/faulty.js';
import { CLIENT, serveProtected } from '../support/oauth.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const onSignIn = async (page: URL) => void (await fetch(page));

async function signedIn() {
  const hosted = await serveProtected();
  const store = join(tempFolder(), 'sign-ins');
  await open({ url: hosted.url, oauth: { store, onSignIn } });
  return { ...hosted, store, target: { url: hosted.url, oauth: { store } } };
}

describe("a person's sign-in", () => {
  it('is refreshed once for calls that are refused together, and other runs take the new tokens', async () => {
    const { target, state } = await signedIn();
    const [server, other] = [await open(target), await open(target)];
    state.valid.clear();
    const outcomes = await Promise.all([1, 2, 3].map(() => server.callTool('whoami')));
    expect([...outcomes, await other.callTool('whoami')].map(({ kind }) => kind)).toEqual(Array(4).fill('result'));
    expect(state.grants).toEqual(['authorization_code', 'refresh_token']);
    for (const { secrets } of [server, other]) expect(secrets).toEqual(expect.arrayContaining(state.issued));
  });

  it('says what to do when it lacks a scope, has expired or is damaged', async () => {
    const { target, state, store } = await signedIn();
    state.callScope = 'write';
    const outcome = await (await open(target)).callTool('whoami');
    expect(outcome).toMatchObject({ kind: 'blocked', message: expect.stringContaining('--oauth-scope "read write"') });
    state.valid.clear();
    state.refreshable.clear();
    await expect(open(target)).rejects.toThrow('Sign in again');
    writeFileSync(join(store, readdirSync(store)[0]), '{"format_version":2}');
    await expect(open(target)).rejects.toThrow('newer mcp-uat');
  });

  it('is made by login also where the tools are listed without one', async () => {
    const { url, state } = await serveProtected({ listsOpenly: true });
    const store = tempFolder();
    await logIn({ url, oauth: { store, onSignIn, scope: 'read' } }, new AbortController().signal);
    expect(await (await open({ url, oauth: { store } })).callTool('whoami')).toMatchObject({ kind: 'result' });
    expect(state.grants).toEqual(['authorization_code']);
  });

  it('goes to no other server', async () => {
    const { store } = await signedIn();
    const other = await serveProtected();
    await expect(open({ url: other.url, oauth: { store } })).rejects.toMatchObject({
      suggestion: expect.stringContaining('login'),
    });
    expect(other.state.grants).toEqual([]);
  });

  it.each([
    [{ state: 'another' }, 'did not answer'],
    [{ iss: 'http://127.0.0.1:1' }, 'Issuer mismatch'],
    [{ code: '', error: 'access_denied' }, 'access_denied'],
  ])('takes no token when the browser comes back with %j', async (redirect, message) => {
    const { url, state } = await serveProtected();
    state.redirect = redirect;
    await expect(open({ url, oauth: { onSignIn } }, { timeoutMs: 'state' in redirect ? 500 : 10_000 })).rejects.toThrow(
      message,
    );
    expect(state.grants).toEqual([]);
  });
});

describe('client credentials', () => {
  it.each([false, true])('get a token, and a wider one when needed (SSE: %s)', async (sse) => {
    const { url, state, issuer } = await serveProtected({ sse });
    const store = tempFolder();
    const server = await open({ url, oauth: { ...CLIENT, issuer, store } });
    state.callScope = 'write';
    expect(await server.callTool('whoami')).toMatchObject({ kind: 'result' });
    expect([...state.valid.values()]).toEqual(['read', 'read write']);
    expect(server.secrets).toEqual(expect.arrayContaining([CLIENT.clientSecret, ...state.issued]));
    expect(readdirSync(store)).toEqual([]);
  });

  it('go only to their issuer, and are not shown when it repeats them', async () => {
    const { url, state } = await serveProtected();
    await expect(open({ url, oauth: { ...CLIENT, issuer: 'http://127.0.0.1:1' } })).rejects.toThrow('mismatch');
    expect(state.grants).toEqual([]);
    await expect(open({ url, oauth: { ...CLIENT, clientSecret: 'dummy-wrong-secret' } })).rejects.toThrow(
      /No: .*\[redacted\]/,
    );
  });
});

it('signs in, runs and signs out from the command line, and shows no token', async () => {
  const { url, state } = await serveProtected();
  const { cwd, start, uat, write } = workspace();
  const env = { XDG_CONFIG_HOME: tempFolder() };
  const login = start([BIN, 'login', '--url', url, '--no-browser'], env);
  await fetch(await vi.waitFor(() => /http\S+(?=\n)/.exec(login.output.stderr)[0], 20_000));
  const outputs = [await login.ended];
  const store = join(env.XDG_CONFIG_HOME, 'mcp-uat', 'sign-ins');
  expect([store, join(store, readdirSync(store)[0])].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);

  write('plan.json', planOf([call('whoami', {}, 'Output contains "Ada"')]));
  const run = ['run', 'plan.json', '--url', url, '--no-replay'];
  state.valid.clear();
  outputs.push(await uat([...run, '--revision', '2025-06-18', '--out', 'person'], env));
  outputs.push(await uat(['logout', '--url', url], env));
  outputs.push(await uat([...run, '--client-id', CLIENT.clientId], { ...env, UAT_CLIENT_SECRET: CLIENT.clientSecret }));
  expect(outputs.map(({ code }) => code)).toEqual([0, 1, 0, 1]);
  expect(state.grants).toEqual(['authorization_code', 'refresh_token', 'client_credentials']);
  expect(readdirSync(store)).toEqual([]);

  const files = readdirSync(cwd, { recursive: true }).map((name) => join(cwd, name));
  const written = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'utf8'));
  const all = JSON.stringify(outputs) + written.join();
  expect(all).toContain('You are [redacted]');
  expect(all).toContain('--revision 2025-06-18');
  expect(all).not.toContain('dummy-');
});
