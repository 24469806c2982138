import type { SourceDocument } from '../core/documents/document.js';
import type { Location, Problem } from '../core/documents/problems.js';
import { formatProblem } from '../core/documents/problems.js';
import { UatError } from '../core/errors.js';
import { field } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { formatPath } from '../core/path.js';
import type { Contract } from './types.js';
import { TOOL_RULES } from './types.js';

/** A problem of a contract. In its path each role is a list, and each tool is a key of `tools`. */
export type Mistake = Omit<Problem, 'severity' | 'code'>;

/** The text that each contract was read from. It is kept beside the contract, which stays plain data. */
const sources = new WeakMap<Contract, SourceDocument>();

export const noteSource = (contract: Contract, document: SourceDocument) => void sources.set(contract, document);

/** `FILE:LINE` of a part of a contract, or its path in one that is from no file. */
export function whereIn(contract: Contract, path: Location): string {
  const { file, line } = placed(contract, { path, message: '', suggestion: '' });
  return [file, line].filter(Boolean).join(':');
}

/** @throws UatError `INVALID_CONFIG` with the line and the fix of each mistake, if there is one. */
export function refuseAny(contract: Contract, mistakes: readonly Mistake[]): void {
  const problems = mistakes.map((mistake) => placed(contract, mistake));
  if (problems.length === 0) return;
  throw new UatError('INVALID_CONFIG', problems.map(formatProblem).join('\n\n'), {
    suggestion: `Mend ${sources.has(contract) ? problems[0]?.file : 'the contract'}.`,
  });
}

function placed(contract: Contract, mistake: Mistake): Problem {
  const source = sources.get(contract);
  const problem: Problem = { code: 'contract', ...mistake, severity: 'error' };
  const [first, tool] = mistake.path;
  // A tool may be listed under its rule: `reads: [a, b]`.
  const [listed] = TOOL_RULES.flatMap((rule) => {
    const tools = first === 'tools' && field(field(source?.value, first), rule);
    const at = Array.isArray(tools) ? tools.findIndex((name) => asText(name) === tool) : -1;
    return at === -1 ? [] : [['tools', rule, at]];
  });
  return (
    source?.place({ ...problem, path: listed ?? problem.path }) ?? {
      ...problem,
      file: formatPath('contract', problem.path),
    }
  );
}
