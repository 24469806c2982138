import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { type ProcessStatus, statusOf } from '../../core/process-status.js';

type Entry = ProcessStatus & { pid: number };

const LINUX = process.platform === 'linux';
/** Reading /proc is cheap; starting `ps` is not. */
export const SURVEY_MS = LINUX ? 250 : 2000;

/** What a server has started outside its process group. It remembers them, since an orphan names no ancestor. */
export class Descendants {
  readonly #root: number;
  #known = new Map<number, string>();
  /** A process cannot join the family later, so these are not read again while they are listed. */
  #outsiders: Set<number>;
  #family: number[] = [];

  /** `earlier` are the processes from before the server started. */
  constructor(root: number, earlier: number[]) {
    this.#outsiders = new Set(earlier);
    this.#root = root;
  }

  /** Those alive now, as `kill` takes them: the leader of a group stands for all of it. */
  survey(): number[] {
    const listed = listProc();
    const table = LINUX ? fromProc(listed.filter((pid) => !this.#outsiders.has(pid))) : fromPs();
    const family = new Set(
      table.filter(({ pid, group, started }) => group === this.#root || this.#known.get(pid) === started),
    );
    for (const { pid } of family)
      for (const entry of table) if (entry.parent === pid || entry.group === pid) family.add(entry);
    const others = table.filter((entry) => !family.has(entry)).map(({ pid }) => pid);
    this.#outsiders = new Set([...listed.filter((pid) => this.#outsiders.has(pid)), ...others]);
    this.#family = [...family].map(({ pid }) => pid);
    const strays = [...family].filter(({ group }) => group !== this.#root);
    this.#known = new Map(strays.map(({ pid, started }) => [pid, started]));
    return strays.map(({ pid, group }) => (pid === group ? -pid : pid));
  }

  /** Whether every thread of the server waits for something to happen. Only Linux tells. */
  get isAsleep(): boolean {
    const threadsOf = (pid: number) => namesIn(`/proc/${pid}/task`).flatMap((task) => statusOf(pid, task) ?? []);
    const threads = this.#family.flatMap(threadsOf);
    return threads.length > 0 && threads.every(({ state }) => state === 'S');
  }
}

export function listProc(): number[] {
  return namesIn('/proc').map(Number).filter(Number.isInteger);
}

function fromProc(pids: number[]): Entry[] {
  return pids.flatMap((pid) => {
    const status = statusOf(pid);
    return status ? { pid, ...status } : [];
  });
}

function fromPs(): Entry[] {
  const { stdout } = spawnSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid=,lstart='], { encoding: 'utf8' });
  return [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) +(.+)$/gm)].map(
    ([, pid, parent, group, started = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started,
    }),
  );
}

/** A process can end between being listed and being read. */
function namesIn(folder: string): string[] {
  try {
    return LINUX ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}
