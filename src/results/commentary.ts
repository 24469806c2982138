import type { Usage } from '../claude/usage.js';

/** What a model says about a report. */
export interface Commentary {
  written_by: 'model';
  /** The id of the model, if it answered. */
  model?: string;
  /** For people who are not engineers. */
  summary?: string;
  diagnoses: Diagnosis[];
  /** What is missing, and why. Code writes this. */
  note?: string;
  /** What the commentary used, apart from the tests. */
  usage?: Usage;
}

/** A model's opinion of the finding whose first test has this id. */
export interface Diagnosis {
  test_id: string;
  likely_cause: string;
  suggested_fix: string;
}
