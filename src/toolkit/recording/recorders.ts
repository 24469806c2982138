import type { Workbench } from '../tool.js';
import { Recorder, type Setting } from './recorder.js';

const MOST_OPEN = 5;

/** The recordings that this toolkit has started. */
export class Recorders {
  readonly #bench: Workbench;
  readonly #all = new Map<string, Recorder>();

  constructor(bench: Workbench) {
    this.#bench = bench;
  }

  async start(setting: Setting): Promise<Recorder> {
    // A recording that was forgotten holds a whole browser. Stopping it loses nothing.
    const open = [...this.#all.values()].filter(({ isOpen }) => isOpen);
    if (open.length >= MOST_OPEN) await open[0]?.end();
    const recorder = new Recorder(this.#bench, setting);
    this.#all.set(setting.id, recorder);
    await recorder.start();
    return recorder;
  }

  get(id: string): Recorder | undefined {
    return this.#all.get(id);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#all.values()].map((recorder) => recorder.end()));
  }
}
