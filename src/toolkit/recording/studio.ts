import type { Workbench } from '../tool.js';
import { Session, type Setting } from './session.js';

const MOST_OPEN = 5;

/** The recordings that this toolkit has started. */
export class Studio {
  readonly #bench: Workbench;
  readonly #sessions = new Map<string, Session>();

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  async start(setting: Setting): Promise<Session> {
    // A recording that was forgotten holds a whole browser. Stopping it loses nothing.
    const open = [...this.#sessions.values()].filter(({ isOpen }) => isOpen);
    if (open.length >= MOST_OPEN) await open[0]?.end();
    const session = new Session(this.#bench, setting);
    this.#sessions.set(setting.id, session);
    await session.start();
    return session;
  }

  get(id: string): Session | undefined {
    return this.#sessions.get(id);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#sessions.values()].map((session) => session.end()));
  }
}
