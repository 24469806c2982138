import { compact, nodesOf } from '../../core/json.js';
import { Relations } from '../../plan/relations.js';
import type { Plan, TestCase } from '../../plan/types.js';
import { testsIn } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';

const LONGEST_CHAIN = 20;

/** Adds to each result what the plan says of its test, so that the results alone can be made into findings. */
export class Bearings {
  readonly #plan: Pick<Plan, 'laws' | 'phases'>;
  #relations: Relations | undefined;

  constructor(plan: Pick<Plan, 'laws' | 'phases'>) {
    this.#plan = plan;
  }

  /** It is built at the first failure, so a run with none does not pay for it. */
  get relations(): Relations {
    this.#relations ??= new Relations(testsIn(this.#plan), this.#plan.phases);
    return this.#relations;
  }

  /** The earlier tests that bear on a failure. A wrong list, or a wrong number for no arguments, may rest on any record. */
  before(result: TestResult): string[] {
    return isSurvey(result) ? this.relations.surveyed(result.id) : this.relations.before(result.id);
  }

  add(test: TestCase, result: TestResult): TestResult {
    const { law, subject, checks, concern, because, requirement } = test;
    const covers = requirement ? [...(test.covers ?? []), requirement] : test.covers;
    if (result.status !== 'fail')
      return law || checks || covers ? compact({ ...result, covers, law, subject, checks }) : result;
    const needed = this.relations.needed(test.id);
    const filled = (ids: string[]) => (ids.length > 0 ? ids.slice(-LONGEST_CHAIN) : undefined);
    return compact({
      ...result,
      ...{ covers, law, subject, checks, concern },
      because:
        because ?? (requirement ? `the requirement says "${requirement}"` : covers && `it covers ${covers.join(', ')}`),
      wording: law === undefined ? undefined : this.#plan.laws?.[law],
      after: filled(needed),
      context: filled(this.before(result).filter((id) => !needed.includes(id))),
    });
  }
}

function isSurvey({ failure_kind, parameters = {}, response = null }: TestResult): boolean {
  if (failure_kind !== 'criteria') return false;
  const isBare = Object.keys(parameters).length === 0;
  if (typeof response === 'string') return response.includes('\n') || (isBare && /\d/.test(response));
  return nodesOf(response).some(({ value }) => Array.isArray(value) || (isBare && typeof value === 'number'));
}
