import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, chown, copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { programPath } from './programs.js';

const USERS = ['owner', 'bot', 'writer', 'reader', 'stranger'] as const;
const ACCESS = { bot: 'write', writer: 'write', reader: 'read' };
const PASSWORD = 'only-on-loopback';

type User = (typeof USERS)[number];
export type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** A real Gitea on a free loopback port. It takes seconds to start: share one in `beforeAll`, with a repo for each test. */
export async function startGitea() {
  const { url, stop } = await launch();

  async function send(authorization: string, method: string, path: string, body?: unknown) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: isJson ? JSON.parse(text) : text };
  }

  async function arrange(user: User | 'root', method: string, path: string, body: unknown) {
    const reply = await send(`Basic ${btoa(`${user}:${PASSWORD}`)}`, method, path, body);
    if (reply.status >= 300) throw new Error(`Gitea refused ${method} ${path}: ${JSON.stringify(reply)}`);
    return reply.body;
  }

  let serial = 0;
  async function newToken(user: User, scopes: string[]): Promise<string> {
    return (await arrange(user, 'POST', `/users/${user}/tokens`, { name: `token-${++serial}`, scopes })).sha1;
  }

  async function newRepo(options: { private?: boolean } = {}): Promise<string> {
    const repo = await arrange('owner', 'POST', '/user/repos', { name: `shop-${++serial}`, ...options });
    for (const [user, permission] of Object.entries(ACCESS)) {
      await arrange('owner', 'PUT', `/repos/${repo.full_name}/collaborators/${user}`, { permission });
    }
    return repo.full_name;
  }

  try {
    const tokens = {} as Record<User, string>;
    for (const username of USERS) {
      const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
      await arrange('root', 'POST', '/admin/users', account);
      tokens[username] = await newToken(username, ['all']);
    }
    const issueOnlyToken = await newToken('bot', ['write:issue']);
    /** `path` is what follows /api/v1. */
    const api = (user: User, method: string, path: string, body?: unknown) =>
      send(`token ${tokens[user]}`, method, path, body);
    return { url, tokens, issueOnlyToken, api, newToken, newRepo, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Runs the server with one account, the site administrator `root`, so that no test user has special powers. */
async function launch() {
  const folder = await mkdtemp(join(tmpdir(), 'uat-gitea-'));
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
  let stop = remove;
  try {
    const port = await freePort();
    const { program, config, account } = await install(folder, port);
    const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder }, ...account };
    const run = (...args: string[]) => promisify(execFile)(program, ['--config', config, ...args], options);
    await run('migrate');
    const root = ['--username=root', `--password=${PASSWORD}`, '--email=root@example.com'];
    await run('admin', 'user', 'create', '--admin', '--must-change-password=false', ...root);

    const server = spawn(program, ['--config', config, 'web'], options);
    let log = '';
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (log += chunk));
    const exited = once(server, 'exit');
    const kill = () => server.kill('SIGKILL');
    process.once('exit', kill);
    stop = async () => {
      process.off('exit', kill);
      kill();
      await exited;
      await remove();
    };

    const url = `http://127.0.0.1:${port}`;
    const deadline = Date.now() + 75_000;
    while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
      if (server.exitCode !== null || Date.now() > deadline) throw new Error(`Gitea did not start:\n${log}`);
      await sleep(100);
    }
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function install(folder: string, port: number) {
  const config = join(folder, 'app.ini');
  await writeFile(config, settings(folder, port));
  if (process.getuid?.() !== 0) return { program: programPath('gitea'), config, account: {} };

  // Gitea refuses to run as root, and `nobody` may not be able to reach the folder that holds the program.
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  const account = { uid: id('-u'), gid: id('-g') };
  const program = join(folder, 'gitea');
  await copyFile(programPath('gitea'), program);
  await chmod(program, 0o755);
  for (const path of [folder, config]) await chown(path, account.uid, account.gid);
  return { program, config, account };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

const settings = (folder: string, port: number) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${join(folder, 'gitea.db')}
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;
