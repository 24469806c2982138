import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { endOfString, tryParseJson } from '../core/json-text.js';
import { count } from '../core/text.js';
import type { RunEvent } from './events.js';
import { ResultsFold } from './fold.js';
import type { RunResults } from './types.js';

/** What is still open after a field of the document, after a phase, and after a test. */
const WHOLE = ['}', '}]', '}]}]'];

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

/** What stands before the cut in a JSON results file, with whole tests only. */
export function fromCutJson(text: string): Json | undefined {
  const closers: string[] = [];
  let whole: { end: number; closing: string } | undefined;
  const token = /["{}[\]]/g;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [mark] = match;
    if (mark === '"') token.lastIndex = endOfString(text, token.lastIndex);
    else if (mark === '{' || mark === '[') closers.push(mark === '{' ? '}' : ']');
    else {
      // A file that closes, or closes wrongly, is damaged in some other way than a cut.
      if (closers.pop() !== mark || closers.length === 0) return undefined;
      const isWhole = closers.length <= 4 && WHOLE.includes(closers.join(''));
      if (isWhole) whole = { end: token.lastIndex, closing: closers.toReversed().join('') };
    }
  }
  return whole && tryParseJson(text.slice(0, whole.end) + whole.closing);
}

/** A YAML text without its last entry in a list of phases or tests, or its last field: the part that a cut may have spoiled. */
export function withoutLastEntry(text: string): string {
  const lastKey = [...text.matchAll(/^\w+:/gm)].at(-1);
  const entry = lastKey?.[0] === 'phases:' ? [...text.matchAll(/^ {0,6}- id:/gm)].at(-1) : undefined;
  return text.slice(0, (entry ?? lastKey)?.index);
}

/** Fills in what a cut took from a document, and says so in it. It is left alone if too little remains. */
export function markAsCut(document: Json | undefined): JsonObject | undefined {
  const metadata = field(document, 'metadata');
  if (!isObject(document) || !isObject(metadata)) return undefined;
  const phases = (Array.isArray(document.phases) ? document.phases : []).filter((phase) =>
    Array.isArray(field(phase, 'tests')),
  );
  const [found, planned] = [testsIn({ phases }), field(document.summary, 'total_tests')];
  const amount = typeof planned === 'number' ? `${found} of ${count(planned, 'test')}` : count(found, 'test');
  // Half a list of tools would overstate the coverage. The summary has their number.
  const { tools: _, ...rest } = document;
  return {
    summary: { total_tests: found, pass: 0, fail: 0, skip: 0, error: 0, tool_coverage: {} },
    ...rest,
    metadata: { ...metadata, incomplete: `The results file was cut short. ${amount} could be recovered.` },
    phases,
  };
}

/** Whether a document has fewer tests than its summary counts. YAML that was cut at the end of a line is still valid. */
export function lacksTests(document: Json): boolean {
  return testsIn(document) < Number(field(field(document, 'summary'), 'total_tests'));
}

function testsIn(document: Json): number {
  const phases = field(document, 'phases');
  const lists = (Array.isArray(phases) ? phases : []).map((phase) => field(phase, 'tests'));
  const hasStatus = (test: Json | undefined) => /^(pass|fail|skip|error)$/i.test(String(field(test, 'status')));
  return lists.flatMap((tests) => (Array.isArray(tests) ? tests : [])).filter(hasStatus).length;
}
