import { readFileSync } from 'node:fs';

export interface ProcessStatus {
  /** `S` is asleep, and `Z` has ended. */
  state?: string;
  parent: number;
  group: number;
  /** Tells a process from a later one with the same id. */
  started: string;
}

/** What Linux says of a process, or of one of its threads. Nothing if it has ended, and on other systems. */
export function statusOf(pid: number, thread?: string): ProcessStatus | undefined {
  try {
    const text = readFileSync(`/proc/${pid}${thread ? `/task/${thread}` : ''}/stat`, 'latin1');
    // The command's name comes in brackets, and may hold spaces and brackets of its own.
    const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
    return { state: fields[0], parent: Number(fields[1]), group: Number(fields[2]), started: String(fields[19]) };
  } catch {
    return undefined;
  }
}
