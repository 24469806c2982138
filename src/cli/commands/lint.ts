import { formatProblem, isError } from '../../core/documents/problems.js';
import { EXIT } from '../../core/exit-codes.js';
import { count } from '../../core/text.js';
import { lintPlan } from '../../plan/load.js';
import type { Invocation } from '../invocation.js';
import { suppliedNames } from '../settings.js';

export async function run({ files, flags, io }: Invocation): Promise<number> {
  const problems = await lintPlan(files, { variables: suppliedNames(flags) });
  const errors = problems.filter(isError).length;
  const total =
    problems.length === 0 ? 'no problems' : `${count(errors, 'error')}, ${count(problems.length - errors, 'warning')}`;
  io.stdout.write(`${[...problems.map(formatProblem), `${files.join(' ')}: ${total}`].join('\n\n')}\n`);
  return errors > 0 ? EXIT.misused : 0;
}
