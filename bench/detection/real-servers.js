import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { CACHE } from './trial.js';

/**
 * @typedef {object} RealServer
 * @property {string} package
 * @property {string} version
 * @property {string} [entry] The default is `dist/index.js`.
 * @property {string[]} [exclude] Tools that reach the network, run code or print the environment.
 * @property {() => string | undefined} [lacks] What this machine would need to run it.
 * @property {(folder: string) => { args?: string[], env?: Record<string, string> }} [settings]
 */

/** @param {string} version @returns {RealServer} */
const filesystem = (version) => ({
  package: '@modelcontextprotocol/server-filesystem',
  version,
  settings: (folder) => ({ args: [folder] }),
});

/** @type {Record<string, RealServer>} */
export const REAL_SERVERS = {
  everything: {
    package: '@modelcontextprotocol/server-everything',
    version: '2026.8.31',
    exclude: ['gzip-file-as-resource', 'get-env'],
    settings: () => ({ args: ['stdio'], env: { GZIP_ALLOWED_DOMAINS: '127.0.0.1' } }),
  },
  filesystem: filesystem('2026.8.31'),
  'filesystem-2025.11.25': filesystem('2025.11.25'),
  'filesystem-2025.8.21': filesystem('2025.8.21'),
  memory: {
    package: '@modelcontextprotocol/server-memory',
    version: '2026.8.31',
    settings: (folder) => ({ env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } }),
  },
  thinking: { package: '@modelcontextprotocol/server-sequential-thinking', version: '2026.8.31' },
  taskmanager: {
    package: '@kazuph/mcp-taskmanager',
    version: '1.1.1',
    settings: (folder) => ({ env: { TASK_MANAGER_FILE_PATH: join(folder, 'tasks.json') } }),
  },
  time: { package: 'time-mcp', version: '1.0.6' },
  git: {
    package: '@cyanheads/git-mcp-server',
    version: '2.15.3',
    exclude: ['git_clone', 'git_fetch', 'git_pull', 'git_push'],
    lacks: () => (onPath('git') ? undefined : 'git on PATH'),
    settings: (folder) => ({
      env: {
        MCP_TRANSPORT_TYPE: 'stdio',
        LOGS_DIR: join(folder, 'logs'),
        GIT_BASE_DIR: folder,
        GIT_CEILING_DIRECTORIES: dirname(folder),
        GIT_ALLOW_PROTOCOL: 'file',
        GIT_SIGN_COMMITS: 'false',
        GIT_AUTHOR_NAME: 'Bench',
        GIT_AUTHOR_EMAIL: 'bench@example.invalid',
        GIT_COMMITTER_NAME: 'Bench',
        GIT_COMMITTER_EMAIL: 'bench@example.invalid',
      },
    }),
  },
  playwright: {
    package: '@playwright/mcp',
    version: '0.0.83',
    entry: 'cli.js',
    exclude: ['browser_run_code_unsafe', 'browser_evaluate', 'browser_navigate', 'browser_tabs'],
    lacks: () => (chromium() ? undefined : 'chromium on PATH'),
    settings: browserSettings,
  },
};

/** Installs a server into a folder of its own, once, and returns its entry file. @param {RealServer} server */
export function install({ package: name, version, entry = 'dist/index.js' }) {
  const folder = join(CACHE, 'servers', `${name.replace(/^@/, '').replace('/', '-')}-${version}`);
  // npm writes this file last, so an interrupted install is tried again.
  if (!existsSync(join(folder, 'node_modules', '.package-lock.json'))) {
    console.error(`Installing ${name}@${version}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: { [name]: version } }));
    const command = 'npm install --prefix . --ignore-scripts --no-audit --no-fund --loglevel=error';
    const { status, stderr } = spawnSync(command, { cwd: folder, shell: true, encoding: 'utf8' });
    if (status !== 0) throw new Error(`Cannot install ${name}@${version}: ${stderr}`);
  }
  return join(folder, 'node_modules', name, entry);
}

/** The browser can resolve no name, and makes no requests of its own. @param {string} folder */
function browserSettings(folder) {
  const config = join(folder, 'browser.json');
  const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1'];
  writeFileSync(config, JSON.stringify({ browser: { launchOptions: { args: offline } } }));
  return {
    args: [
      ...['--headless', '--isolated', '--config', config],
      ...['--executable-path', String(chromium()), '--output-dir', join(folder, 'out')],
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
  };
}

const chromium = () => onPath('chromium') ?? onPath('chromium-browser');

/** @param {string} program */
function onPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => join(folder, program)).find((file) => existsSync(file));
}
