import type { Step } from '@cucumber/messages';
import { type Parsed, stepListsOf } from '../gherkin.js';
import { attachmentOf, type Edits, kindsOf, usual } from './edits.js';

/** Drops the steps that plainly add nothing, and writes And for a keyword that repeats. */
export function simplifySteps({ feature, dialect }: Parsed, edits: Edits): void {
  const and = usual(dialect.and);
  for (const steps of stepListsOf(feature)) {
    const kinds = kindsOf(steps);
    let above: string | undefined;
    let orphaned: string | undefined;
    for (const [i, step] of steps.entries()) {
      const { line } = step.location;
      const [kind, next] = [kinds[i], kinds[i + 1] === kinds[i] ? steps[i + 1] : undefined];
      const reason = next && kind !== 'Unknown' && whyNeedless(step, next, kind === 'Outcome');
      const isJoined = step.keywordType === 'Conjunction';
      if (reason) {
        edits.remove(step);
        edits.changes.push(`Line ${line}: removed "${step.text}", since ${reason}.`);
        orphaned ??= isJoined ? undefined : step.keyword;
        continue;
      }
      const repeats = kind === above && kind !== 'Unknown';
      const keyword = repeats ? (isJoined ? step.keyword : and) : isJoined ? (orphaned ?? step.keyword) : step.keyword;
      if (keyword !== step.keyword) {
        edits.replace(line, edits.reworded(step, keyword));
        edits.changes.push(`Line ${line}: wrote "${keyword.trim()}" for "${step.keyword.trim()}".`);
      }
      [above, orphaned] = [kind, undefined];
    }
  }
}

/** An action that is done twice may be meant, so only checks count as repeated. */
function whyNeedless(step: Step, next: Step, isOutcome: boolean): string | undefined {
  const isSame = step.text === next.text && attachmentOf(step) === attachmentOf(next);
  if (isSame && isOutcome && !/^I (?!should|see|am)/.test(step.text)) return 'the next step checks the same';
  const field = /^I click (?:on |in )?(the .+ field)$/.exec(step.text)?.[1];
  const filled = /^I (?:enter|type) "(?:[^"\\]|\\.)*" in(?:to)? (.+)$/.exec(next.text)?.[1];
  const isBare = !step.dataTable && !step.docString;
  return field && field === filled && isBare ? 'the next step types in that field' : undefined;
}
