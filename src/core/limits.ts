const MiB = 1024 * 1024;

/** Every bound on outside input, in one place. docs/reference/running.md explains them. */
export const limits = {
  planBytes: 32 * MiB,
  resultsBytes: 500 * MiB,
  /** A JSON results file up to this length may have comments and trailing commas. */
  editedResultsChars: 4 * MiB,
  replyBytes: 128 * MiB,
  nesting: 200,
  /** Values in a YAML document once its aliases are expanded. */
  documentValues: 5_000_000,
  /** Keys, values and punctuation in a YAML document as it is written. A run of white space counts as a third. */
  documentTokens: 3_000_000,
  /** Values in JSON results or a journal. */
  resultsValues: 15_000_000,
  /** Lines, and values on them, in a Markdown plan or a list of known failures. */
  lineValues: 1_500_000,
  /** The errors in one file that are found a line and shown. */
  problems: 1000,
  criterionLength: 100_000,
  /** The time that a regular expression may take on one text, plus the same again for each 4 MiB of it. */
  regexMs: 1000,
  toolPages: 10_000,
  stderrChars: 4000,
  /** A run with a folder keeps this much of its large calls and replies in the results. Later ones go to files. */
  keptBodyChars: 8 * MiB,
  smallBodyChars: 2000,
  /** The base64 of one test's images that the results keep. */
  imageChars: 4 * MiB,
  subschemas: 50_000,
  /** The combinations of a schema's unions that values are generated for. */
  schemaBranches: 500,
  /** How often one `$ref` is followed inside itself, and how many are followed inside each other. */
  schemaRecursion: 2,
  schemaReferences: 40,
  schemaViolations: 100,
  patternChars: 2000,
  descriptionChars: 2000,
  /** Beyond these, a schema's bound only means "no limit", and no value is built to reach it. */
  generatedChars: 100_000,
  generatedItems: 100,
  /** The longest delay that a Node timer takes. */
  timeoutMs: 2 ** 31 - 1,
} as const;

export const inMiB = (bytes: number) => `${bytes / MiB} MiB`;
