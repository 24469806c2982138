import type { TrackedIssue } from '../tracker.js';

/** What a person has decided, from an issue's labels and its reason for being closed. */
export function decisionIn(names: readonly string[], closed: boolean): TrackedIssue['decision'] {
  // Labels are often scoped, as in `Reviewed/Won't Fix` and `status: wontfix`.
  const plain = names.map((name) =>
    name
      .replace(/^.*[/:]/, '')
      .replace(/[^a-z]/gi, '')
      .toLowerCase(),
  );
  if (plain.includes('wontfix') || plain.includes('notplanned')) return 'wontfix';
  return closed && plain.includes('duplicate') ? 'duplicate' : undefined;
}
