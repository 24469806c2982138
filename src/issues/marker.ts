import { field } from '../core/json.js';
import { tryParseJson } from '../core/json-text.js';
import { fit } from '../core/markdown-fit.js';
import { SEVERITIES, type Severity } from '../plan/types.js';

export const MARKER_VERSION = 1;

/** All that the lifecycle remembers of an issue. It is a hidden line in the body, so any tracker can keep it. */
export interface Marker {
  version: number;
  fingerprint: string;
  /** A looser digest, which finds the issue again when its message has a new id in it. */
  likeness?: string;
  /** A digest of the server and the scope. */
  subject: string;
  severity: Severity;
  /** A key for each test that has failed in this way. All must pass to close the issue. */
  tests: string[];
  /** A digest of each way in which it has looked. */
  looks: string[];
  /** How many comments we have made. */
  said: number;
  /** A list was too long to keep whole, so no run can prove that the issue is fixed. */
  partial?: boolean;
  /** In a summary issue, the keys of the failures that it stands for. */
  holds?: string[];
  /** In a local copy, the tracker that it is meant for, and when the failure was last seen. */
  pending?: { to: string; at: string };
}

export const MOST_KEYS = 800;

const OPENING = '<!-- mcp-uat';
const MARKER = /^<!-- mcp-uat (\{.*\}) -->[ \t]*$/gm;
const TAG = /^<!-- mcp-uat said (\S+) -->[ \t]*$/m;

/** The short form in which a marker lists a digest. */
export const keyOf = (digest: string) => digest.slice(0, 8);

/** Text in which nothing can pass for one of our hidden lines. */
export function defused(text: string): string {
  return text.replaceAll(OPENING, OPENING.replace(' ', '\u00a0'));
}

/** The marker in an issue's body, if it is one of ours. */
export function markerIn(body: string): Marker | undefined {
  const data = tryParseJson([...body.matchAll(MARKER)].at(-1)?.[1] ?? '');
  const text = (value: unknown) => (typeof value === 'string' ? value : '');
  const list = (key: string) => text(field(data, key)).split(' ').filter(Boolean);
  const fingerprint = text(field(data, 'fingerprint'));
  if (!fingerprint) return undefined;
  const pending = field(data, 'pending');
  return {
    version: Number(field(data, 'version')),
    fingerprint,
    likeness: text(field(data, 'likeness')) || undefined,
    subject: text(field(data, 'subject')),
    severity: SEVERITIES.find((level) => level === field(data, 'severity')) ?? 'medium',
    tests: list('tests'),
    looks: list('looks'),
    said: Number(field(data, 'said')) || 0,
    partial: field(data, 'partial') === true || undefined,
    holds: field(data, 'holds') === undefined ? undefined : list('holds'),
    pending: pending ? { to: text(field(pending, 'to')), at: text(field(pending, 'at')) } : undefined,
  };
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, '').trimEnd();
}

/** `text` with the marker as its last line, in at most `limit` characters. */
export function marked(text: string, marker: Marker, limit: number): string {
  // The lists take at most half of the room.
  const most = Math.min(MOST_KEYS, Math.floor(limit / 40));
  const { tests, looks, holds } = marker;
  const lists = {
    tests: tests.slice(0, most).join(' '),
    looks: looks.join(' '),
    holds: holds?.slice(0, most).join(' '),
    partial: marker.partial || Math.max(tests.length, holds?.length ?? 0) > most || undefined,
  };
  const line = `${OPENING} ${JSON.stringify({ ...marker, ...lists }).replaceAll('>', '\\u003e')} -->`;
  return endingIn(line, withoutMarker(text), limit);
}

/** A comment of ours. The tag keeps it from being made twice, and from being taken for a person's guidance. */
export function tagged(text: string, tag: string, limit: number): string {
  return endingIn(`${OPENING} said ${tag} -->`, text, limit);
}

export function tagIn(comment: string): string | undefined {
  return TAG.exec(comment)?.[1];
}

function endingIn(line: string, text: string, limit: number): string {
  return `${fit(text.trimEnd(), limit - line.length - 2)}\n\n${line}`;
}
