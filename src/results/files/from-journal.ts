import { count } from '../../core/text.js';
import type { RunEvent } from '../events.js';
import { ResultsFold } from '../fold.js';
import type { RunResults } from '../types.js';

/** The results that a journal's events add up to. Lines that are damaged are passed over. */
export function fromJournal(text: string): RunResults | undefined {
  let fold: ResultsFold | undefined;
  let [planned, damaged, ended, running] = [0, 0, false, ''];
  for (const line of text
    .split('\n')
    .slice(1)
    .filter((each) => each.trim() !== '')) {
    try {
      const event = JSON.parse(line) as RunEvent;
      if (event.type === 'run:start') [fold, planned] = [new ResultsFold(event), event.total_tests];
      fold?.apply(event);
      ended = event.type === 'run:end';
      if (event.type === 'test:start' || event.type === 'test:end')
        running = event.type === 'test:start' ? event.test.id : '';
    } catch {
      damaged++;
    }
  }
  const results = fold?.results();
  if (!results || (ended && damaged === 0 && results.summary.total_tests >= planned)) return results;
  const why = ended
    ? `has ${damaged > 0 ? count(damaged, 'damaged line') : 'lost some lines'}`
    : `ends ${running ? `during ${running}` : 'early'}: the run was killed, or is still going`;
  const amount = `${results.summary.total_tests} of ${count(planned, 'test')}`;
  const advice = ended ? '' : ' Go on with --resume, or tidy up with "mcp-uat cleanup".';
  results.metadata.incomplete = `These results come from a journal that ${why}. They hold ${amount}.${advice}`;
  return results;
}
