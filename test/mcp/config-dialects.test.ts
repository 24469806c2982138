import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { readServerConfig } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { readConfig } from '../../src/mcp/config/config.js';
import { ToolFilter } from '../../src/mcp/tool-filter.js';
import { workspace } from '../support/cli.js';
import { callsIn, faultyTarget, runAt } from '../support/faulty.js';
import { call, tempFolder } from '../support/plans.js';

const url = 'http://127.0.0.1:1/mcp';
const env = { HOME: '/home/ann', TOKEN: 'dummy' };

/** Writes the files into a new folder. The first is the configuration. */
function saved(files: Record<string, string | object>, folder = tempFolder()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return join(folder, Object.keys(files)[0]);
}
const read = (files, options = {}, folder = undefined) => readServerConfig(saved(files, folder), { env, ...options });

describe('a dialect', () => {
  it("of Claude Code's plugins needs no wrapper, and knows the plugin's folder", async () => {
    const folder = tempFolder();
    const a = { command: '${CLAUDE_PLUGIN_ROOT}/run' };
    const target = { command: `${folder}/run`, args: [], env: { CLAUDE_PLUGIN_ROOT: folder } };
    expect(await read({ '.claude-plugin/plugin.json': { name: 'p', mcpServers: { a } } }, {}, folder)).toEqual(target);
    expect(await read({ '.mcp.json': { $schema: 'x', a } }, {}, folder)).toEqual(target);
  });

  it('of VS Code has folders, inputs and an envFile under its env', async () => {
    const folder = tempFolder();
    const a = {
      command: '~/bin/run',
      args: ['${userHome}${/}x', '${input:region}', '${input:api-key}'],
      cwd: '${workspaceFolder}/server',
      envFile: '.env',
      env: { B: 2, C: null, D: '${input:never-asked}' },
    };
    const files = {
      '.vscode/mcp.json': { servers: { a }, inputs: [{ id: 'region', default: 'eu' }] },
      '.env': '# Note\nexport A="one two"\nB=1\nC=1\n',
    };
    expect(await read(files, { env: { ...env, INPUT_API_KEY: 'k' }, overrides: { env: { D: 'd' } } }, folder)).toEqual({
      command: '/home/ann/bin/run',
      args: [`/home/ann${sep}x`, 'eu', 'k'],
      cwd: join(folder, 'server'),
      env: { A: 'one two', B: '2', D: 'd' },
    });
  });

  const local = { command: 'node', args: ['s.js'], env: { KEY: 'dummy' } };
  const remote = { url, headers: { Authorization: 'Bearer dummy' } };
  const bearer = (token) => ({ Authorization: `Bearer ${token}` });
  it.each([
    ['settings.json', { mcp: { servers: { a: local } } }, local],
    ['a.code-workspace', { settings: { mcp: { servers: { a: local } } } }, local],
    ['settings.json', { context_servers: { a: { source: 'custom', ...local } } }, local],
    ['settings.json', { context_servers: { a: { command: { path: 'node', args: ['s.js'], env: local.env } } } }, local],
    ['settings.json', { context_servers: { a: remote } }, remote],
    [
      'o.json',
      { mcp: { a: { type: 'local', command: ['node', 's.js'], environment: { KEY: '{env:TOKEN}' } } } },
      local,
    ],
    ['o.json', { mcp: { a: { type: 'remote', url, headers: bearer('{file:./token}') } } }, remote],
    ['o.json', { mcp: { a: { command: ['node', 's.js'], environment: local.env } } }, local],
    ['.gemini/settings.json', { mcpServers: { a: { ...local, env: { KEY: '$TOKEN' } } } }, local],
    ['gemini-extension.json', { mcpServers: { a: { command: 'sh', args: ['$f'] } } }, { args: ['$f'] }],
    ['any.json', { mcpServers: { a: { httpUrl: url, headers: bearer('$TOKEN') } } }, remote],
    ['any.json', { mcpServers: { a: { url, headers: bearer('$TOKEN') } } }, { headers: bearer('$TOKEN') }],
    ['any.json', '{"mcpServers": {"a": {"command": "x", /* v */ "args": [1.10,],}}}', { args: ['1.10'] }],
    ['any.yaml', 'mcpServers: {a: {command: x, args: [1.10]}}', { args: ['1.10'] }],
    ['c.toml', `[mcp_servers.a]\nurl = "${url}"\nbearer_token_env_var = "TOKEN"`, remote],
    [
      'c.toml',
      `[mcp_servers.a]\nurl = "${url}"\nhttp_headers = { A = "1" }\nenv_http_headers = { B = "TOKEN", C = "UNSET" }`,
      { headers: { A: '1', B: 'dummy' } },
    ],
    [
      'c.toml',
      '[mcp_servers.a]\ncommand = "x"\nenv_vars = ["TOKEN", "UNSET"]\n[mcp_servers.a.env]\nRAW = "${TOKEN}"',
      { env: { TOKEN: 'dummy', RAW: '${TOKEN}' } },
    ],
  ])('is read from %s with %j', async (name, content, target) => {
    expect(await read({ [name]: content, token: 'dummy\n' })).toMatchObject(target);
  });

  it("of ~/.claude.json puts this folder's servers over the user's", async () => {
    const projects = {
      [resolve()]: { mcpServers: { a: local }, disabledMcpServers: ['b'] },
      '/elsewhere': { mcpServers: { c: local } },
    };
    const config = await readConfig(saved({ '.claude.json': { mcpServers: { a: remote, b: remote }, projects } }));
    expect([config.names, config.enabled, await config.target('a')]).toEqual([['a', 'b'], ['a'], local]);
  });

  it.each([
    { context_servers: { a: local, b: { ...local, enabled: false } } },
    { mcpServers: { a: local, b: local }, mcp: { excluded: ['b'] } },
    { mcpServers: { a: local, b: local }, mcp: { allowed: ['a'] } },
  ])('switches a server off with %j', async (content) => {
    expect((await readConfig(saved({ 'c.json': content }))).enabled).toEqual(['a']);
  });

  it('lets a header be replaced in any case', async () => {
    const files = { 'c.json': { a: { url, headers: bearer('${UNSET}') } } };
    const headers = { authorization: 'mine' };
    expect(await read(files, { overrides: { headers } })).toEqual({ url, headers });
  });

  it.each([
    ['c.json', '{"a": {"command": "hunter2"\n "args": []}}', /c\.json:2:2 .*JSON here: comma expected/],
    ['c.json', '{"a": {"command": "hunter2", "command": "y"}}', /given twice/],
    ['c.json', '{"a": {"command": “hunter2”}}', /a curly quote/],
    ['c.toml', '```toml\n[mcp_servers.a]', /code fence/],
    ['c.json', '['.repeat(50_000), /nests too deeply/],
    ['c.toml', '[mcp_servers.a]\ncommand = hunter2', /c\.toml:2:11 .*not valid TOML/],
    ['c.json', { name: 'p', repository: { url } }, /lists no server/],
    ['c.json', { mcpservers: { a: local } }, /Did you mean "mcpServers"/],
    ['c.json', { projects: { '/elsewhere': { mcpServers: { a: local } } } }, /one of: \/elsewhere/],
    ['c.json', { servers: { a: { command: '${input:api-key}' } } }, /Set INPUT_API_KEY/],
    ['c.json', { servers: { a: { ...local, envFile: 'none' } } }, /Cannot read the envFile/],
    ['c.json', { context_servers: { a: { settings: {} } } }, /an extension/],
    ['c.json', { mcpServers: { a: { httpUrl: url, headers: bearer('$UNSET') } } }, /\$UNSET, which is not set/],
    ['c.json', { a: { ...local, excludeTools: 'drop' } }, /not a list of names/],
    ['c.json', { a: { ...local, excludedTools: ['drop'] } }, /Did you mean "excludeTools"/],
  ])('names the fault of %s, case %#, and shows no value', async (name, content, message) => {
    const said = await read({ [name]: content }).catch((error) => `${error.message} ${error.suggestion}`);
    expect(said).toMatch(message);
    expect(said).not.toContain('hunter2');
  });
});

describe('a tool that the file excludes', () => {
  const mcp = { db: { type: 'remote', url } };
  it.each([
    [{ db: { url, excludeTools: ['drop_all'] } }, ['get', 'put']],
    [{ db: { url, includeTools: ['get', 'put(x)', 'drop_all'], excludeTools: ['drop_all'] } }, ['get', 'put']],
    [{ db: { url, includeTools: [] } }, []],
    [{ db: { url, tools: ['*'], disabledTools: ['put'] } }, ['get', 'drop_all']],
    [{ db: { url, tools: ['get'] } }, ['get']],
    [{ mcpServers: { db: { url } }, excludeTools: ['put'], tools: { exclude: ['mcp_db_drop_all'] } }, ['get']],
    [{ mcp_servers: { db: { url, enabled_tools: ['get', 'put'], disabled_tools: ['put'] } } }, ['get']],
    [{ mcp, tools: { 'd*': false, db_get: true, bash: false } }, ['get']],
    [{ mcp, tools: { '*_p?t': false }, permission: { '*': 'allow', 'db_drop*': 'deny' } }, ['get']],
    [{ mcp, tools: { 'other_*': false } }, ['get', 'put', 'drop_all']],
  ])('is known from %j', async (content, left) => {
    const filter = new ToolFilter(await read({ 'c.json': content }));
    expect(['get', 'put', 'drop_all'].filter((name) => !filter.excludes(name))).toEqual(left);
  });

  it('is called by no written test, and the server is not blamed', async () => {
    const log = join(tempFolder(), 'calls.jsonl');
    const target = await read({ 'c.json': { a: { ...faultyTarget({ log }), includeTools: ['echo'] } } });
    const unlisted = call('list_items', {}, 'Call succeeds', { unlisted_tool: true });
    const { statuses, tests, server } = await runAt(target, call('list_items'), unlisted, call('echo'));
    expect(statuses).toEqual(['error', 'error', 'pass']);
    expect(tests[0].error_details).toContain('excludes "list_items"');
    expect(await server.request('tools/call', { name: 'list_items' })).toMatchObject({ kind: 'blocked' });
    expect(callsIn(log).map(({ tool }) => tool)).toEqual(['echo']);
  });

  it("is left out of a generated plan, and the envFile's secret out of its output", async () => {
    const { uat, write, read: output, cwd } = workspace();
    const log = join(cwd, 'calls.jsonl');
    const [result, annotations] = [{ content: [{ type: 'text', text: 'x9Kq2w' }] }, { readOnlyHint: true }];
    const canned = { get_status: { result, annotations }, get_other: { result, annotations } };
    write('server.json', faultyTarget({ log, only: [], canned }).args[1]);
    const script = `exec "$0" "$1" "$(cat server.json)"`;
    const args = ['-c', script, process.execPath, faultyTarget().args[0]];
    write('.env', 'TEAM=x9Kq2w');
    write('c.json', { a: { command: 'sh', args, envFile: '.env', includeTools: ['get_status'] } });
    const { code, stdout } = await uat(['test', '--config', 'c.json', '--disposable', '--out', 'out']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('excludes 1 tool from testing: get_other')]);
    expect(callsIn(log).map(({ tool }) => tool)).not.toContain('get_other');
    expect(output('out/results.json')).toContain('[redacted]');
    expect(output('out/results.json') + output('out/plan.yaml')).not.toContain('x9Kq2w');
  });
});
