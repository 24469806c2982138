import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Flags of V8 for plans of a certain size in bytes, each with its value and the value that V8 starts with. */
interface Tuning {
  suits(bytes: number): boolean;
  flags: Record<string, [tuned: number | boolean, usual: number | boolean]>;
}

/** That of Node 20. Later versions count calls before they optimise, and have other flags. */
const hasBudget = process.versions.v8.startsWith('11.3.');
const USUAL_BUDGET = 67_584;
const LONG_BYTES = 700_000;

// The optimising compiler works on other threads, and so takes its time from the server.
const TUNINGS: Tuning[] = [
  // A short run ends before that has paid, except for what is very hot.
  {
    suits: (bytes) => hasBudget && bytes > 20_000 && bytes <= LONG_BYTES,
    flags: { 'interrupt-budget': [1_500_000, USUAL_BUDGET] },
  },
  // A long run repeats the same few hundred functions, so it wants them early and cheaply.
  {
    suits: (bytes) => hasBudget && bytes > LONG_BYTES,
    flags: {
      'interrupt-budget': [8000, USUAL_BUDGET],
      'max-inlined-bytecode-size-cumulative': [100, 920],
      'turbo-inline-array-builtins': [false, true],
      'turbo-loop-peeling': [false, true],
      'semi-space-growth-factor': [16, 2],
    },
  },
  // V8 lets a heap grow to four times what it holds, and a very long run holds much.
  { suits: (bytes) => bytes > 4_000_000, flags: { 'heap-growing-percent': [20, 0] } },
];

const written = (flag: string, value: number | boolean) =>
  typeof value === 'number' ? `--${flag}=${value}` : `--${value ? '' : 'no-'}${flag}`;

/** The command's own V8. The library leaves that of its user alone. */
export class Engine {
  #flags: [string, Tuning['flags'][string]][] = [];

  /** Prepares for a run of plans of this size. */
  tune(planBytes: number): void {
    this.untuned(() => {
      this.#flags = TUNINGS.flatMap(({ suits, flags }) => (suits(planBytes) ? Object.entries(flags) : []));
    });
  }

  /** V8 refuses bytecode that was made under other flags, so it is read and written under the usual ones. */
  untuned<T>(work: () => T): T {
    this.#set(false);
    try {
      return work();
    } finally {
      this.#set(true);
    }
  }

  #set(isTuned: boolean): void {
    const flags = this.#flags.map(([flag, [tuned, usual]]) => written(flag, isTuned ? tuned : usual));
    if (flags.length > 0) (require('node:v8') as typeof import('node:v8')).setFlagsFromString(flags.join(' '));
  }
}
