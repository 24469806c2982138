import { basename } from 'node:path';
import { best, groupBy } from '../../../core/lists.js';
import { count, oneLine } from '../../../core/text.js';
import { SIGNS } from '../../../findings/signs.js';
import type { RunResults } from '../../../results/types.js';
import { testsOf } from '../../../results/verdict.js';
import { flakyTests } from '../../reporting/flaky.js';
import { readRuns } from '../../reporting/runs.js';
import type { Root } from '../../root.js';
import { readMessage } from '../failure/message.js';
import { framesIn } from '../failure/trace.js';
import { masked } from '../masking.js';
import type { Review, Span, Suggestion } from './suggestion.js';

interface Learnt {
  suggestions: Suggestion[];
  notes: string[];
}

const TIMEOUT = /time(d)? ?out/i;
const TROUBLE = /time(d)? ?out|flak|fail|intermittent|unstable|sometimes/i;
const OTHER_FILE = /\.([cm]?[jt]sx?|py|feature)$/;

/** What past runs, or notes on them, say about the tests of a file. */
export async function learnFrom(history: string | object, file: string, review: Review, root: Root): Promise<Learnt> {
  if (typeof history === 'string' && (await isProse(history, root))) return fromNotes(history, review);
  const sources = [history].flat().map((one) => (typeof one === 'string' ? one : JSON.stringify(one)));
  const runs: RunResults[] = [];
  // A Cucumber report is itself a list.
  const isOneReport = Array.isArray(history) && history.some((one) => Array.isArray(one?.elements));
  for (const source of isOneReport ? [JSON.stringify(history)] : sources) runs.push(...(await readRuns(source, root)));
  return fromRuns(runs, basename(file), review);
}

async function isProse(text: string, root: Root): Promise<boolean> {
  if (/^\s*(\{|<|\[\s*[{\]])/.test(text) || /^\S*(\/|\.(json|xml|ya?ml)$)\S*$/.test(text.slice(0, 1000))) return false;
  return root.existing(text, 'history').then(
    () => false,
    () => true,
  );
}

function fromRuns(runs: RunResults[], file: string, review: Review): Learnt {
  const spanOf = (name: string, tool = '') =>
    OTHER_FILE.test(tool) && basename(tool) !== file
      ? undefined
      : best(review.tests, (span) => (isNamed(name, span) ? span.name.length : 0));
  const results = runs.flatMap(testsOf);
  const ours = groupBy(results, ({ name, tool }) => spanOf(name, tool));
  ours.delete(undefined);
  const suggestions = flakyTests(runs).flatMap(({ name, runs: total, failures, messages }): Suggestion[] => {
    const [span, own = []] = [...ours].find(([, tests]) => tests.some((test) => test.name === name)) ?? [];
    if (!span) return [];
    const details = own.flatMap(({ error_details }) => error_details ?? []);
    const lines = details.flatMap((text) => framesIn(text).find((frame) => basename(frame.file) === file)?.line ?? []);
    // The file may have changed since, so a line is believed only inside the test.
    const inside = groupBy(
      lines.filter((line) => span.line <= line && line <= span.end),
      (line) => line,
    );
    const line = best(inside, ([, times]) => times.length)?.[0] ?? span.line;
    const message = readMessage(details.at(-1) ?? messages.at(-1) ?? '', '');
    const isWait = TIMEOUT.test(message.text) || SIGNS.notFound.test(message.text);
    const said = message.said[0] ? `: ${oneLine(message.said[0], 160)}` : '.';
    const reason = `"${oneLine(span.name, 100)}" is flaky. It failed in ${failures} of ${count(total, 'run')}${said}`;
    return [{ type: isWait ? 'add_wait' : 'fix_flaky', line, reason, code: review.waitCode(message.locator) }];
  });
  const broken = [...ours].filter(([, tests]) => tests.every(({ status }) => status === 'fail'));
  const notes = broken.map(
    ([span]) =>
      `"${oneLine(span?.name ?? '', 100)}" failed in every run, so it is broken and not flaky. Try analyze_failure.`,
  );
  if (ours.size === 0) notes.push(`No test of this file is in the ${count(runs.length, 'run')} of historical_data.`);
  return { suggestions, notes };
}

/** Runners put the suite before a name, and the browser or the example after it. */
function isNamed(reported: string, { name }: Span): boolean {
  const bare = reported.replace(/ ?(\[[^[\]]*\]|-- @.*|\([^()]*\))$/, '');
  return [reported, bare].some(
    (one) => one === name || (one.endsWith(name) && /([›>:.]) ?$/.test(one.slice(0, -name.length))),
  );
}

function fromNotes(notes: string, review: Review): Learnt {
  const sentences = notes.slice(0, 20_000).split(/\n|(?<=[.;]) /);
  const suggestions = sentences.flatMap((sentence): Suggestion[] => {
    const named = best(review.tests, ({ name }) =>
      sentence.toLowerCase().includes(name.toLowerCase()) ? name.length : 0,
    );
    const line = Number(/\bline (\d{1,6})\b/i.exec(sentence)?.[1]) || named?.line;
    if (!line || !TROUBLE.test(sentence) || /\b(never|not|no longer) (fail|flak|time)/i.test(sentence)) return [];
    const reason = `The notes say: "${masked(oneLine(sentence))}"`;
    return [{ type: TIMEOUT.test(sentence) ? 'add_wait' : 'fix_flaky', line, reason, code: review.waitCode() }];
  });
  const unused = 'historical_data was read as notes, and they name no failing line or test of this file.';
  return { suggestions, notes: suggestions.length > 0 ? [] : [unused] };
}
