import { bareToolName } from '../mcp/tools.js';
import type { Plan } from './types.js';
import { isCleanup } from './wiring.js';

const ONLY_LOOKS = /^(ui_(read|screenshot|trace)|capture_page_state|\w+_locator)$/;

/**
 * In a UI plan each test works on the page as the last action left it, so it needs that action unless it says what it
 * needs. A subset then brings along the steps that lead to it, and one broken step is one issue.
 */
export function withPageHistory(plan: Plan): Plan {
  if (plan.metadata.mode !== 'ui') return plan;
  let last: string | undefined;
  const phases = plan.phases.map((phase) => {
    if (isCleanup(phase)) return phase;
    const tests = phase.tests.map((test) => {
      const tool = bareToolName(test.tool);
      const isFresh = tool === 'ui_open' && (test.parameters.fresh === true || 'storage_state' in test.parameters);
      const linked = test.needs || last === undefined || isFresh ? test : { ...test, needs: [last] };
      if (!ONLY_LOOKS.test(tool)) last = test.id;
      return linked;
    });
    return { ...phase, tests };
  });
  return { ...plan, phases };
}
