import { isAnswer } from '../../mcp/outcome.js';
import { readReply } from '../../mcp/reply.js';
import type { ToolServer } from '../../mcp/types.js';
import type { TestCase } from '../../plan/types.js';
import { handovers } from '../guard/handover.js';
import { allUnmet } from './judge.js';
import type { CallRuling } from './tally.js';
import { stopped } from './tally.js';
/** The law of the test that stands for a call which harmed somebody else's record during planning. */
export const FOREIGN_CHANGE = 'foreign-change';

export function harmed(test: TestCase, what: string): CallRuling {
  const details = `A record that is not this run's changed under the call: ${what}`;
  return { ...stopped('fail', details), failure: 'foreign_change', criteria: allUnmet(test, details) };
}

/** Such a call is never sent again. Only the run that follows its planning knows how it went. */
export function recalled(test: TestCase, server: ToolServer): CallRuling[] {
  const { harm } = handovers.get(server) ?? {};
  if (harm?.tool !== test.tool || !harm.exchanges) {
    const why = `${test.tool} changed somebody else's record when this plan was made, so it is not called.`;
    return [stopped('error', `${why} Plan again once that is mended.`)];
  }
  return harm.exchanges.map((exchange) => ({
    ...(exchange.harm ? harmed(test, exchange.harm) : stopped('pass', '')),
    exchange,
    reply: isAnswer(exchange.outcome) ? readReply(exchange.outcome) : undefined,
  }));
}
