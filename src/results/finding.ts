import type { JsonObject } from '../core/json.js';
import type { Severity } from '../plan/types.js';
import { SEVERITIES } from '../plan/types.js';
/** One fault of the server: the unit of issues, reports, known failures, comparison and history. */
export interface Finding {
  /** The same for the same fault in any run. `--only` takes it. */
  id: string;
  /** The same, and also for the same server and scope alone. Issues and known failures go by it. */
  fingerprint: string;
  /** What was broken: a law of the plan, `criteria` for a person's own, or a kind of failure such as `crash`. */
  law: string;
  /** The field, parameter or criterion that it is about. There is none when it is about the whole tool. */
  subject?: string;
  /** The tool at fault. */
  tool: string;
  /** Every tool at fault, when it is a habit of the whole server. */
  tools?: string[];
  title: string;
  severity: Severity;
  /** The calls that show it, on a server that holds nothing. The last one fails. */
  steps: FindingStep[];
  expected: string;
  actual: string;
  /** Why that is owed. */
  because: string;
  /** What to do about it, where the failure itself says. */
  advice?: string;
  /** The ids of the tests that it made fail. The steps are those of the first. */
  tests: string[];
  /** How often it failed on fresh records, the run's own try included. Without this, it was not replayed. */
  tries?: { failed: number; total: number };
  /** The command that runs it again. */
  again: string;
}

/** One call of a finding. */
export interface FindingStep {
  tool: string;
  parameters: JsonObject;
  /** What came back, in a line. */
  outcome: string;
  /** The values that the server gave out here, and that later steps send. Another run gets others. */
  gives?: JsonObject;
  /** The call of an API as a shell command, with variables in place of secrets. */
  curl?: string;
}

type Rated = { severity?: Severity };

const rankOf = ({ severity }: Rated) => (severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length);

/** Sorts the most severe first, and what has no severity last. */
export const bySeverity = (a: Rated, b: Rated) => rankOf(a) - rankOf(b);

export const worstSeverity = (items: readonly Rated[]) =>
  SEVERITIES.find((level) => items.some(({ severity }) => severity === level));
