import { compact } from '../core/json.js';
import type { Plan, TestCase } from './types.js';

/** The name of the phase with the tests that a model wrote. */
export const SCENARIOS = 'Scenarios';

export const scenariosIn = ({ phases }: Plan): TestCase[] => phases.find(({ name }) => name === SCENARIOS)?.tests ?? [];

/** Such tests as a short plan. It keeps their stamps and what the guard needs, so it is as safe alone as the whole plan was. */
export async function formatScenarios(
  tests: readonly TestCase[],
  { calls = [], resources = {}, ...allowed }: Plan['guard'] = {},
): Promise<string> {
  const { toYaml } = await import('../core/documents/edit.js');
  const isCalled = ({ tool }: { tool: string }) => tests.some((test) => test.tool === tool);
  const kinds = calls.filter(isCalled).flatMap(({ resource, refers = {} }) => [resource, ...Object.values(refers)]);
  const guard = {
    ...allowed,
    calls: calls.filter((call) => isCalled(call) || kinds.includes(call.resource)),
    resources: Object.fromEntries(Object.entries(resources).filter(([name]) => kinds.includes(name))),
  };
  const brief = tests.map((test) =>
    compact({ ...test, execution_mode: undefined, mode: test.mode === 'happy_path' ? undefined : test.mode }),
  );
  return toYaml({ tests: brief, guard });
}
