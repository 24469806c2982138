import { ToolError } from '../errors.js';
import type { Workbench } from '../tool.js';
import { Session, type Setting } from './session.js';

const MOST_OPEN = 8;

/** The recordings that this toolkit has started. */
export class Studio {
  readonly #bench: Workbench;
  readonly #sessions = new Map<string, Session>();

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  async start(setting: Setting): Promise<Session> {
    if ([...this.#sessions.values()].filter(({ isOpen }) => isOpen).length >= MOST_OPEN) {
      throw new ToolError('LIMIT_EXCEEDED', `${MOST_OPEN} recordings are already open.`, 'Stop one of them first.', {
        recoverable: true,
      });
    }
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
