import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { watch as watchPaths } from 'chokidar';
import { messageOf, UatError } from '../core/errors.js';
import { EXIT } from '../core/exit-codes.js';
import { usageError } from '../core/options.js';
import { count, oneLine } from '../core/text.js';
import { loadResults } from '../findings/load.js';
import { RESULTS_FILE } from '../results/files/locate.js';
import { testsOf } from '../results/verdict.js';
import { SIGNALS } from './interrupts.js';
import type { Invocation } from './invocation.js';
import { explain } from './io.js';
import { contractFileOf } from './options/permissions.js';
import { folderFrom } from './stage.js';

/** Runs the command again with some changes, or with a `name` another command. */
type Again = (name: string | undefined, changes: Partial<Invocation>) => Promise<number>;

const IGNORED = /^(\..+|node_modules|__pycache__|venv|target|coverage|.*(\.log|\.tmp|\.swp|~))$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|exs?|c|cpp|sh)$/;
/** An editor, or a build, writes several times for one change. */
const SETTLING_MS = 200;

/** Runs on each change until Ctrl-C. What failed runs first, and the rest only once that passes. */
export async function watch(
  invocation: Invocation,
  settings: string | false | undefined,
  again: Again,
): Promise<number> {
  const { flags, files, server, io } = invocation;
  if (flags.resume) throw usageError('--watch and --resume contradict each other.', 'Use one of them.');
  const out = folderFrom(flags);
  const named = [...files, ...(flags.requirements ?? []), settings, flags.config, await contractFileOf(invocation)];
  const own = named.flatMap((path) => (path ? resolve(path) : []));
  const scripts = server.filter((word) => CODE.test(word) && existsSync(word)).map((word) => resolve(dirname(word)));
  const roots = [resolve('.'), ...own, ...scripts];
  const isUnder = (path: string, root: string) => path === root || path.startsWith(root + sep);
  const ignored = (path: string) =>
    !roots.includes(path) && (isUnder(path, resolve(out)) || IGNORED.test(basename(path)));

  const changed = new Set<string>();
  let [isRunning, isStopped, exitCode] = [true, false, 0];
  let wake: () => void = () => undefined;
  const isOwn = (path: string) => own.some((root) => isUnder(path, root));
  const watcher = watchPaths(roots, { ignored, ignoreInitial: true })
    .on('error', (thrown) => io.stderr.write(`Not everything is watched: ${oneLine(messageOf(thrown))}\n`))
    .on('all', (event, path) => {
      // Any other file that changes during a run is taken for the server's data.
      if (event.endsWith('Dir') || (isRunning && !CODE.test(path) && !isOwn(path))) return;
      changed.add(path);
      wake();
    });
  const stop = () => {
    isStopped = true;
    wake();
  };
  const attempt: Again = (name, changes) =>
    again(name, { ...changes, flags: { ...changes.flags, out } }).catch((thrown) => {
      if (!(thrown instanceof UatError)) throw thrown;
      explain(thrown, io);
      return EXIT.undecided;
    });

  for (const name of SIGNALS) process.on(name, stop);
  try {
    await new Promise<void>((ready) => watcher.once('ready', ready));
    for (let isFirst = true; !isStopped; isFirst = false) {
      // An edited plan gives its tests other ids.
      const last =
        isFirst || [...changed].some(isOwn)
          ? undefined
          : await loadResults(join(out, RESULTS_FILE)).catch(() => undefined);
      const only = last && !last.runs ? testsOf(last).flatMap(({ id, status }) => (status === 'fail' ? id : [])) : [];
      changed.clear();
      isRunning = true;
      const file = last?.metadata.plan_file ?? '';
      if (only.length > 0) io.stderr.write(`First the ${count(only.length, 'test')} that failed.\n`);
      exitCode = only.length > 0 ? await attempt('run', { file, files: [file], plans: false, flags: { only } }) : 0;
      if (exitCode !== EXIT.failed && !isStopped) exitCode = await attempt(undefined, {});
      if (isStopped) break;
      await delay(SETTLING_MS);
      io.stderr.write('\nWaiting for a change. Press Ctrl-C to stop.\n');
      isRunning = false;
      while (changed.size === 0 && !isStopped) await new Promise<void>((resume) => (wake = resume));
      if (isStopped) break;
      for (let seen = 0; seen < changed.size; await delay(SETTLING_MS)) seen = changed.size;
      io.stderr.write(`\nChanged: ${oneLine([...changed].map((path) => relative('.', path)).join(', '))}\n`);
    }
    return exitCode;
  } finally {
    for (const name of SIGNALS) process.off(name, stop);
    await watcher.close();
  }
}
