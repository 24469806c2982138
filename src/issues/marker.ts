import { textAt } from '../core/fields.js';
import { field } from '../core/json.js';
import { tryParseJson } from '../core/json-text.js';
import { fit } from '../core/markdown/fit.js';
import { EXECUTION_MODES, type ExecutionMode, SEVERITIES, type Severity } from '../plan/types.js';

export const MARKER_VERSION = 2;

/** All that the lifecycle remembers of an issue. It is a hidden line in the body, so any tracker can keep it. */
export interface Marker {
  version: number;
  /** That of its finding. In version 1, that of one way in which a test failed. */
  fingerprint: string;
  /** In an issue that version 1 filed, the fingerprint of the finding that it has turned out to be. */
  finding?: string;
  /** A looser digest, which finds the issue again when its message has a new id in it. */
  likeness?: string;
  /** A digest of the server and the scope. */
  subject: string;
  severity: Severity;
  /** A key for each test that has failed in this way. */
  tests: string[];
  /** A key for each law, tool and subject among those tests. They outlive a plan that is generated afresh. */
  claims?: string[];
  /** The lowest mode that has one of those tests. */
  mode?: ExecutionMode;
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
  /** In a local copy, the fingerprints that an issue of version 1 may have for the same fault. */
  was?: string[];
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
  const list = (key: string) => textAt(data, key).split(' ').filter(Boolean);
  const listIfAny = (key: string) => (field(data, key) === undefined ? undefined : list(key));
  const fingerprint = textAt(data, 'fingerprint');
  if (!fingerprint) return undefined;
  const pending = field(data, 'pending');
  return {
    version: Number(field(data, 'version')),
    fingerprint,
    finding: textAt(data, 'finding') || undefined,
    likeness: textAt(data, 'likeness') || undefined,
    subject: textAt(data, 'subject'),
    severity: SEVERITIES.find((level) => level === field(data, 'severity')) ?? 'medium',
    tests: list('tests'),
    claims: listIfAny('claims'),
    mode: EXECUTION_MODES.find((mode) => mode === field(data, 'mode')),
    was: listIfAny('was'),
    looks: list('looks'),
    said: Number(field(data, 'said')) || 0,
    partial: field(data, 'partial') === true || undefined,
    holds: listIfAny('holds'),
    pending: pending ? { to: textAt(pending, 'to'), at: textAt(pending, 'at') } : undefined,
  };
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, '').trimEnd();
}

/** `text` with the marker as its last line, in at most `limit` characters. */
export function marked(text: string, marker: Marker, limit: number): string {
  // The lists take little more than half of the room.
  const most = Math.min(MOST_KEYS, Math.floor(limit / 40));
  const { tests, looks, holds, claims, was } = marker;
  const lists = {
    tests: tests.slice(0, most).join(' '),
    claims: claims?.slice(0, most / 8).join(' ') || undefined,
    was: was?.slice(0, most / 16).join(' '),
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
