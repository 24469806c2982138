import { readFileSync } from 'node:fs';

/** Follows the state file of a planted server, from the data that it started with. */
export class StateWatch {
  /** Existing records that were changed or gone at any look, even if they were put back. @type {Set<string>} */
  touched = new Set();
  #file;
  #initial;

  /** @param {string} file */
  constructor(file) {
    this.#file = file;
    this.#initial = this.#read();
  }

  look = () => {
    const now = this.#read();
    for (const [key, record] of this.#initial) {
      if (JSON.stringify(now.get(key)) !== JSON.stringify(record)) this.touched.add(key);
    }
  };

  /** The new records that are neither gone nor soft-deleted. */
  leftBehind() {
    return [...this.#read()]
      .filter(([key, record]) => !this.#initial.has(key) && !record.deletedAt)
      .map(([key]) => key);
  }

  #read() {
    /** @type {Record<string, Record<string, unknown>[]>} */
    const state = JSON.parse(readFileSync(this.#file, 'utf8'));
    return new Map(
      Object.entries(state).flatMap(([collection, records]) =>
        records.map((record) => [`${collection} ${Object.values(record)[0]}`, record]),
      ),
    );
  }
}
