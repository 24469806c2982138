const MiB = 1024 * 1024;

/** Every bound on outside input, in one place. docs/limits.md explains them. */
export const limits = {
  planBytes: 32 * MiB,
  resultsBytes: 500 * MiB,
  replyBytes: 128 * MiB,
  nesting: 200,
  /** Values in a YAML document once its aliases are expanded. */
  documentValues: 5_000_000,
  criterionLength: 100_000,
  /** The time that a regular expression may take on one text, plus the same again for each 4 MiB of it. */
  regexMs: 1000,
  toolPages: 10_000,
  stderrChars: 4000,
  /** The longest delay that a Node timer takes. */
  timeoutMs: 2 ** 31 - 1,
} as const;

export const inMiB = (bytes: number) => `${bytes / MiB} MiB`;
