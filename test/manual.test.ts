import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BIN, bundled, inProject, workspace } from './support/cli.js';

const SERVER = 'examples/notes-server.js';
const ADD_TO_CLIENT = `claude mcp add uat -- mcp-uat serve --allow-writes -- node ${SERVER}`;

/** The commands that cannot run here, each with what covers it. */
const COVERED_ELSEWHERE = {
  'npm install && npm link': 'npm run test:package installs the package, and runs its command',
  'npm start': 'examples.test.ts runs examples/start.js',
  'npm test': 'this is that suite',
  [ADD_TO_CLIENT]: 'it is another program; the command that it registers is started below',
};

const walk = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(walk) : [])];

const parsed = new Map<string, Nodes[]>();
function nodesOf(page: string): Nodes[] {
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
  if (!parsed.has(page)) parsed.set(page, walk(fromMarkdown(readFileSync(inProject(page), 'utf8'), options)));
  return parsed.get(page);
}

const fencesOf = (page: string) => nodesOf(page).filter((node) => node.type === 'code');

/** The commands of a fence. Each exits 0, unless its comment starts with "exits N". */
const commandsIn = (fence: string) =>
  fence
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [command, comment = ''] = line.split(/ {2,}# /);
      return { command, code: Number(/^exits (\d+)/.exec(comment)?.[1] ?? 0) };
    });

/** Output without what differs between runs, or with the number of generated tests. */
const steady = (output: string) =>
  output
    .replace(/uat-[a-z\d]{10,}/g, 'MARKER')
    .replace(/note-\d+/g, 'ID')
    .replace(/P\d\d-\d+(, P\d\d-\d+)*/g, 'TESTS')
    .replace(/ *\b\d+ (tests|known failures)/g, ' N $1')
    .replace(/ +high/g, ' high');

/** A folder that stands for a clone after `npm install && npm link`. */
function clone() {
  const space = workspace();
  const { cwd } = space;
  cpSync(inProject('package.json'), join(cwd, 'package.json'));
  cpSync(bundled(SERVER), join(cwd, SERVER));
  for (const name of ['dist', 'node_modules']) symlinkSync(inProject(name), join(cwd, name), 'junction');
  mkdirSync(join(cwd, 'bin'));
  symlinkSync(BIN, join(cwd, 'bin/mcp-uat'));
  return { ...space, env: { PATH: `${join(cwd, 'bin')}:${process.env.PATH}` } };
}

/** Runs one line in a shell, and tells which folder that ended in. */
function shell(command: string, cwd: string, env: NodeJS.ProcessEnv) {
  const script = `${command}\ncode=$?; printf '\\0%s' "$PWD"; exit $code`;
  return new Promise<{ code: unknown; stdout: string; stderr: string; cwd: string }>((done) => {
    const child = execFile('bash', ['-c', script], { cwd, env }, (error, output, stderr) => {
      const [stdout, folder] = output.split('\0');
      done({ code: error ? error.code : 0, stdout, stderr, cwd: folder });
    });
    child.stdin.end();
  });
}

/**
 * Does what a reader of the page does, fence by fence: runs the commands, saves each file under the name in its first
 * line, and runs the programs. A `text` fence must be in what the last command printed, or else in what the next prints.
 */
async function follow(page: string) {
  const { env, ...space } = clone();
  let { cwd } = space;
  let printed: string | undefined;
  const awaited: string[] = [];
  const run = async (command: string, code: number) => {
    const outcome = await shell(command, cwd, env);
    expect(outcome.code, `${command}\n${outcome.stdout}${outcome.stderr}`).toBe(code);
    cwd = outcome.cwd;
    printed = outcome.stdout;
    for (const quoted of awaited.splice(0)) expect(steady(printed)).toContain(steady(quoted));
  };

  for (const { lang, value } of fencesOf(page)) {
    if (lang === 'sh') {
      for (const { command, code } of commandsIn(value)) if (!(command in COVERED_ELSEWHERE)) await run(command, code);
    } else if (lang === 'text') {
      if (printed === undefined) awaited.push(value);
      else expect(steady(printed)).toContain(steady(value));
    } else if (lang === 'js') {
      writeFileSync(join(cwd, 'program.js'), value);
      await run('node program.js', 0);
    } else {
      const file = /^(?:#|<!--) ([\w.-]+)(?: -->)?\n/.exec(value)?.[1];
      expect(file, `This fence is neither run nor saved:\n${value}`).toBeDefined();
      writeFileSync(join(cwd, file), `${value}\n`);
    }
  }
  expect(awaited).toEqual([]);
  return { printed, read: (file: string) => readFileSync(join(cwd, file), 'utf8') };
}

describe('the commands', () => {
  it('of the README and the guide do what those pages say', async () => {
    // Side by side, since each takes seconds. Both must end before their folders are removed.
    const runs = [follow('README.md'), follow('docs/guide.md')];
    await Promise.allSettled(runs);
    const [{ printed: byLibraryExample }, { read }] = await Promise.all(runs);
    expect(byLibraryExample).toMatch(/^# .*FAIL.*update.?_note ignores title/s);

    const gate = fencesOf('docs/guide.md').findLast(({ value }) => value.startsWith('mcp-uat test'));
    expect(read('.github/workflows/uat.yml')).toContain(`${gate.value}\n`);
    expect(read('uat-run/plan.yaml')).toContain('starts with "note-"');
    expect(read('draft.yaml')).toContain('tool: list_notes');
    expect(read('junit.xml')).toMatch(/^<\?xml /);
  });

  it('that a client is given serve the tools', async () => {
    const { cwd, env } = clone();
    const [command, ...args] = ADD_TO_CLIENT.split(' ').slice('claude mcp add uat --'.split(' ').length);
    const client = new Client({ name: 'agent', version: '1' });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command, args, cwd, env, stderr: 'ignore' }));
    expect(JSON.stringify(await client.callTool({ name: 'list_tools', arguments: {} }))).toContain('update_note');
  });

  it('that are covered elsewhere are all still in the README', () => {
    const commands = fencesOf('README.md').flatMap(({ value }) => commandsIn(value).map(({ command }) => command));
    expect(commands).toEqual(expect.arrayContaining(Object.keys(COVERED_ELSEWHERE)));
  });
});

describe('the links', () => {
  const docs = readdirSync(inProject('docs'), { recursive: true, encoding: 'utf8' });
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...docs.filter((name) => name.endsWith('.md')).map((name) => `docs/${name}`),
  ];

  /** A page's anchors, as GitHub makes them. */
  function anchorsOf(page: string): string[] {
    const slugs = nodesOf(page)
      .filter((node) => node.type === 'heading')
      .map((heading) => walk(heading).map((node) => ('value' in node ? node.value : '')))
      .map((parts) =>
        parts
          .join('')
          .toLowerCase()
          .replace(/[^\p{L}\p{N} _-]/gu, '')
          .replaceAll(' ', '-'),
      );
    return slugs.map((slug, index) => {
      const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
      return earlier === 0 ? slug : `${slug}-${earlier}`;
    });
  }

  const linksOf = (page: string) =>
    nodesOf(page)
      .flatMap((node) => ('url' in node && !/^[a-z]+:/.test(node.url) ? [node.url] : []))
      .map((url) => {
        const [path, anchor] = url.split('#');
        return { url, anchor, target: path ? relative(inProject('.'), resolve(dirname(inProject(page)), path)) : page };
      });

  it.each(pages)('of %s resolve', (page) => {
    const broken = linksOf(page).filter(
      ({ target, anchor }) => !existsSync(inProject(target)) || (anchor && !anchorsOf(target).includes(anchor)),
    );
    expect(broken.map(({ url }) => url)).toEqual([]);
  });

  it('of the README reach every page', () => {
    const reached = ['README.md', ...linksOf('README.md').map(({ target }) => target)];
    expect(pages.filter((page) => !reached.includes(page))).toEqual([]);
  });
});
