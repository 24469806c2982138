import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

interface Entry {
  pid: number;
  parent: number;
  group: number;
  /** Tells a process from a later one with the same id. */
  started: string;
}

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
    const statesOf = (pid: number) =>
      readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/stat`, 'latin1'));
    const stats = LINUX ? this.#family.flatMap((pid) => orNothing(() => statesOf(pid))) : [];
    return stats.length > 0 && stats.every((stat) => stat[stat.lastIndexOf(')') + 2] === 'S');
  }
}

export function listProc(): number[] {
  return orNothing(() => (LINUX ? readdirSync('/proc') : []))
    .map(Number)
    .filter(Number.isInteger);
}

function fromProc(pids: number[]): Entry[] {
  return pids.flatMap((pid) =>
    orNothing(() => {
      const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
      // The command's name comes in brackets, and may hold spaces and brackets of its own.
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return [{ pid, parent: Number(fields[1]), group: Number(fields[2]), started: String(fields[19]) }];
    }),
  );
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
function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
