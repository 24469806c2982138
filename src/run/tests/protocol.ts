import { compact } from '../../core/json.js';
import { isAnswer } from '../../mcp/outcome.js';
import { PROTOCOL_LAWS, type ToolServer } from '../../mcp/types.js';
import { PROTOCOL } from '../../plan/derive.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import type { CallRuling } from './tally.js';

/** A plan that was made over one transport may be run over another. */
export function whyLawIsMoot({ tool, parameters }: TestCase, server: ToolServer): string | undefined {
  const law = tool === PROTOCOL ? PROTOCOL_LAWS.find((each) => each === parameters.law) : undefined;
  return law && server.protocol?.laws.includes(law) !== true ? 'this kind of connection cannot show it' : undefined;
}

/** A test that would pass fails if an official client refuses one of its replies. Its own failure comes first. */
export function heldToClients(test: TestCase, result: TestResult, steps: readonly CallRuling[]): TestResult {
  const rejectionOf = ({ exchange }: CallRuling) =>
    exchange && isAnswer(exchange.outcome) && exchange.outcome.rejection;
  const refused = steps.find(rejectionOf);
  const rejection = refused && rejectionOf(refused);
  if (!rejection || result.status !== 'pass') return result;
  return compact({
    ...result,
    status: 'fail',
    failure_kind: 'client_refuses',
    error_details: rejection.message,
    severity: test.severity ?? (test.critical ? 'critical' : 'high'),
    skip_reason: undefined,
  });
}
