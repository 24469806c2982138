import { compact } from '../../../core/json.js';
import type { Redactor } from '../../../core/secrets/redaction.js';
import { VERSION } from '../../../core/version.js';
import { countsOf, coverageMatrix, variableWiring } from '../../../plan/derive.js';
import { PLAN_FORMAT_VERSION, type Plan } from '../../../plan/types.js';

type Parts = Required<Pick<Plan, 'tool_inventory' | 'phases' | 'untested' | 'warnings'>> & Pick<Plan, 'guard' | 'laws'>;
type About = Pick<Plan['metadata'], 'server_name' | 'mode' | 'execution_mode' | 'seed'>;

/** The plan's document: its parts, what is derived from them, and no secret in what the server said. */
export function planDocument(
  about: About,
  { tool_inventory, guard, laws, phases, untested, warnings }: Parts,
  redactor: Redactor,
): Plan {
  const { text } = redactor;
  const { server_name, mode, ...rest } = about;
  const generated = { generated_at: new Date().toISOString(), generated_by: `mcp-uat ${VERSION}` };
  return {
    version: '1.0',
    format_version: PLAN_FORMAT_VERSION,
    metadata: { server_name, mode, ...generated, ...countsOf({ phases, tool_inventory }), ...rest },
    tool_inventory: tool_inventory.map((entry) =>
      entry.description ? { ...entry, description: text(entry.description) } : entry,
    ),
    ...compact({ guard, laws }),
    phases,
    coverage_matrix: coverageMatrix(
      phases,
      tool_inventory.map(({ name }) => name),
    ),
    variables: variableWiring(phases),
    untested: untested.map((entry) => ({
      ...entry,
      reason: text(entry.reason),
      ...(entry.fix && { fix: redactor.label(entry.fix) }),
    })),
    warnings: warnings.map(({ left_behind, ...warning }) => ({
      ...warning,
      message: text(warning.message),
      ...(left_behind && {
        left_behind: left_behind.map(({ list, handle }) => ({ list, handle: redactor.data(handle) })),
      }),
    })),
  };
}
