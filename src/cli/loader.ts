import { createRequire } from 'node:module';
import type { Script } from 'node:vm';
import type { Engine } from './engine.js';

// Importing one of Node's modules loads all that it offers, and `require` only what is used.
const require = createRequire(import.meta.url);
const fs = require('node:fs') as typeof import('node:fs');
const vm = require('node:vm') as typeof import('node:vm');

/**
 * Runs the files of the command's bundle, as `scripts/as-script.js` writes them, from the bytecode of earlier runs.
 * A cache that is missing, stale or cannot be written costs only time.
 */
export class Loader {
  readonly #folder: string;
  readonly #cache: URL;
  readonly #engine: Engine;
  readonly #bytecode: Map<string, Buffer>;
  readonly #loaded = new Map<string, { key: string; script: Script; exports: unknown }>();

  constructor(folder: URL, cache: URL, engine: Engine) {
    this.#engine = engine;
    this.#folder = folder.href;
    this.#cache = cache;
    this.#bytecode = orNothing(() => unpacked(fs.readFileSync(cache))) ?? new Map();
  }

  readonly load = (name: string): unknown => {
    if (!name.startsWith('.')) return require(name);
    const known = this.#loaded.get(name);
    if (known) return known.exports;
    const url = new URL(name, this.#folder);
    // V8 itself checks only its flags and the length of the source.
    const key = `${name} ${fs.statSync(url).mtimeMs}`;
    const options = { filename: url.href, cachedData: this.#bytecode.get(key) };
    const script = this.#engine.untuned(() => new vm.Script(fs.readFileSync(url, 'utf8'), options));
    const later = async (other: string) => (other.startsWith('.') ? this.load(other) : import(other));
    const exports: unknown = script.runInThisContext()(this.load, later, { url: url.href });
    this.#loaded.set(name, { key, script, exports });
    return exports;
  };

  /** Saves all that has been compiled by now, if a file had no bytecode. */
  keep(): void {
    const loaded = [...this.#loaded.values()];
    if (loaded.every(({ script }) => script.cachedDataRejected === false)) return;
    const draft = new URL(`${this.#cache.href}.${process.pid}`);
    orNothing(() => {
      const descriptor = fs.openSync(draft, 'wx', 0o644);
      try {
        this.#engine.untuned(() => {
          for (const { key, script } of loaded) this.#bytecode.set(key, script.createCachedData());
        });
        fs.writeFileSync(descriptor, packed(this.#bytecode));
        // V8 trusts these bytes, so they take their place only when they are all on the disk.
        fs.fdatasyncSync(descriptor);
        fs.renameSync(draft, this.#cache);
      } finally {
        fs.closeSync(descriptor);
        fs.rmSync(draft, { force: true });
      }
    });
  }
}

const RUNTIME = `${process.version} ${process.arch}`;

/** A line of JSON that lists the parts, then the parts. */
function packed(parts: Map<string, Buffer>): Buffer {
  const index = JSON.stringify([RUNTIME, [...parts].map(([key, { length }]) => [key, length])]);
  return Buffer.concat([Buffer.from(`${index}\n`), ...parts.values()]);
}

function unpacked(bytes: Buffer): Map<string, Buffer> | undefined {
  let at = bytes.indexOf('\n') + 1;
  const [runtime, index]: [string, [string, number][]] = JSON.parse(bytes.toString('utf8', 0, at));
  const parts = new Map<string, Buffer>();
  for (const [key, length] of index) {
    parts.set(key, bytes.subarray(at, at + length));
    at += length;
  }
  return runtime === RUNTIME && at === bytes.length ? parts : undefined;
}

function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
