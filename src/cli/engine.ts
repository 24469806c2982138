import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Flags of V8 for plans of a certain size in bytes, and the flags that take them back. */
interface Tuning {
  suits(bytes: number): boolean;
  set: string;
  reset: string;
}

/** Later versions count calls before they optimise, and have no such budget. */
const hasBudget = process.versions.v8.startsWith('11.3.');
const LONG_BYTES = 700_000;

// The optimising compiler works on other threads, and so takes its time from the server.
const TUNINGS: Tuning[] = [
  // A short run ends before that has paid, except for what is very hot.
  {
    suits: (bytes) => hasBudget && bytes > 20_000 && bytes <= LONG_BYTES,
    set: '--interrupt-budget=1500000',
    reset: '--interrupt-budget=67584',
  },
  // A long run repeats the same few hundred functions, so it wants them early and cheaply.
  {
    suits: (bytes) => hasBudget && bytes > LONG_BYTES,
    set: '--interrupt-budget=20000 --no-turbo-inlining',
    reset: '--interrupt-budget=67584 --turbo-inlining',
  },
  // V8 lets a heap grow to four times what it holds, and a very long run holds much.
  { suits: (bytes) => bytes > 4_000_000, set: '--heap-growing-percent=20', reset: '--heap-growing-percent=0' },
];

/** The command's own V8. The library leaves that of its user alone. */
export class Engine {
  #tunings: Tuning[] = [];

  /** Prepares for a run of plans of this size. */
  tune(planBytes: number): void {
    this.#apply('reset');
    this.#tunings = TUNINGS.filter(({ suits }) => suits(planBytes));
    this.#apply('set');
  }

  /** V8 refuses bytecode that was made under other flags, so it is read and written under those of the start. */
  untuned<T>(work: () => T): T {
    this.#apply('reset');
    try {
      return work();
    } finally {
      this.#apply('set');
    }
  }

  #apply(which: 'set' | 'reset'): void {
    for (const tuning of this.#tunings)
      (require('node:v8') as typeof import('node:v8')).setFlagsFromString(tuning[which]);
  }
}
