import type { Json } from '../core/json.js';
import { preview, stringifyJson } from '../core/json-text.js';
import { count, shorten } from '../core/text.js';
import type { CallRecord } from '../results/types.js';
import type { FailedTest } from './types.js';

const MOST_CHARACTERS = 4000;
const MOST_CALLS = 20;
const MOST_TURNS = 40;

/** A piece of raw evidence, cut to a size that a person can read. */
export interface Exhibit {
  label: string;
  text: string;
  language: 'json' | 'text' | 'sh';
}

/** The exhibits of a failed test, and what went wrong in it where that is more than its finding says in a line. */
export function evidenceOf(test: FailedTest, most = MOST_CHARACTERS): Exhibit[] {
  const { unmet, error_details: details = '' } = test;
  const criteria = unmet.map(({ expected, actual = 'not recorded' }) => `${expected}\n  actual: ${actual}`);
  const text = unmet.length > 1 ? criteria.join('\n') : (details.includes('\n') || details.length > 600) && details;
  const failure: Exhibit[] = text ? [{ label: 'Failure', text: cut(text, most), language: 'text' }] : [];
  return [...failure, ...exhibitsOf(test, most)];
}

/** What a failed test sent, and what came back. */
export function exhibitsOf(test: FailedTest, most = MOST_CHARACTERS): Exhibit[] {
  const { tool, parameters, response, output, calls = [], follow_ups = [], stderr } = test;
  // The `tool` of a goal test is not one that was called.
  const logged = calls.length > 1 || calls.some((call) => call.tool !== tool);
  const values: [string, Json | undefined][] = [
    ['Call', logged || !parameters ? undefined : { name: tool, arguments: parameters }],
    ['Calls', logged ? callLog(calls) : undefined],
    ['Reply', response],
    ['Reply text', output || undefined],
    ['Follow-up calls by Claude', follow_ups.length > 0 ? callLog(follow_ups) : undefined],
    ['Server stderr', stderr ? end(stderr, most) : undefined],
  ];
  return values.flatMap(([label, value]): Exhibit | [] => {
    if (value === undefined) return [];
    const isText = typeof value === 'string' && value !== '';
    return { label, text: cut(isText ? value : stringifyJson(value, 2), most), language: isText ? 'text' : 'json' };
  });
}

/** What Claude said and called during a test. */
export function turnsOf({ turns = [] }: Pick<FailedTest, 'turns'>): Exhibit[] {
  const lines = turns
    .slice(0, MOST_TURNS)
    .map(({ role, tool, text }) => `${role}${tool ? ` calls ${tool}` : ''}: ${shorten(text, 1000)}`);
  return turns.length > 0
    ? [{ label: `Claude’s turns (${turns.length})`, text: lines.join('\n'), language: 'text' }]
    : [];
}

function callLog(calls: CallRecord[]): string {
  const lines = calls.slice(0, MOST_CALLS).map(({ tool, parameters, response, error }) => {
    const answer = error === undefined ? preview(response ?? null) : shorten(error, 200);
    return `${tool} ${preview(parameters)}\n  → ${answer}`;
  });
  if (calls.length > MOST_CALLS) lines.push(`… and ${count(calls.length - MOST_CALLS, 'more call')}`);
  return lines.join('\n');
}

function cut(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${shorten(text, most)}\n(cut from ${count(text.length, 'character')})`;
}

/** A dying server says why at the end. */
function end(stderr: string, most: number): string {
  return stderr.length > most ? `…${stderr.slice(1 - most)}` : stderr;
}
