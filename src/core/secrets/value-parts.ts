import { isObject, type Json } from '../json.js';
import { asText, tryParseJson } from '../json-text.js';

/** A value, or something inside one that a server may repeat by itself. */
export interface Part {
  /** What it is called where it stands. It may be empty. */
  name: string;
  text: string;
  /** `prose` is a message or a title inside JSON, and a `word` was only cut out of a longer text. */
  kind: 'json' | 'url' | 'value' | 'prose' | 'word';
}

/** A URL as it was typed. `new URL` refuses many connection strings, and rewrites others. */
export interface UrlParts {
  scheme: string;
  credentials?: string;
  host: string;
  path: string;
  /** The query, the fragment, or settings after a semicolon. */
  rest: string;
}

const MOST_DEPTH = 8;
/** People leave `@`, `/` and `#` unescaped in a password. After a user and a colon, the last `@` ends it. */
const USER = String.raw`[^/?#:[@]*:(?!\d+[/?#;,])`;
const URL_PARTS = new RegExp(
  String.raw`^((?:jdbc:)?[a-z][\w+.-]*://)(?:(${USER}[^?]*|[^/?#]*|${USER}.*)@)?([^/?#;\s]*)([^?#;\s]*)([?#;].*)?$`,
  'i',
);
/** A longer step of a URL's path may be a token, however it is spelt. */
const LONGEST_PLAIN_STEP = 11;
const AUTHORIZATION = /\b(bearer|basic|token) +([^\s"',;]+)/gi;
const LOGIN = /^(?!mailto:|npm:)[^\s:/@]+:(\S+)@(?!sha256:)[^\s@]+$/;
/** `--name value`, `name=value` or `name: value`. */
const PAIR =
  /(?<![\w-])(?:(--[\w-]+) +(?!-)|([a-zA-Z_][\w.-]*)["']?(?: ?= ?|: ?(?!\/\/)))(?:"([^"]*)"|'([^']*)'|([^\s;&"']+))/g;

export function urlParts(text: string): UrlParts | undefined {
  const [, scheme, credentials, host = '', path = '', rest = ''] = URL_PARTS.exec(text) ?? [];
  return scheme === undefined ? undefined : { scheme, credentials, host, path, rest };
}

/** The value and all that is in it: the fields of JSON, the pieces of a URL, a header's token, named values, words. */
export function partsOf(name: string, text: string, depth = 0): Part[] {
  const inner = (label: string, piece: string) =>
    depth < MOST_DEPTH && piece !== '' ? partsOf(label, piece, depth + 1) : [];
  const json = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
  const url = urlParts(text);
  const parts = json ? inJson(name, json, inner) : url && inUrl(url, inner);
  if (parts) return [{ name, text, kind: json ? 'json' : 'url' }, ...parts];
  return [{ name, text, kind: 'value' }, ...inText(name, text, inner)];
}

type Inner = (name: string, text: string) => Part[];

/** An item of a list goes by the flag before it. A field is also a word of what holds it, as in `{ tokens: { ann } }`. */
function inJson(name: string, value: Json, inner: Inner, holders = ''): Part[] {
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => inJson(key, item, inner, `${holders} ${name}`));
  if (!Array.isArray(value)) {
    const text = asText(value);
    const isProse = /^\p{Lu}\p{Ll}+$|\s/u.test(text);
    const parts = inner(name, text).map((part, i): Part => (i === 0 && isProse ? { ...part, kind: 'prose' } : part));
    return [...parts, ...(isProse ? [] : [word(text, `${holders} ${name}`)])];
  }
  const isFlag = (item: Json | undefined): item is string => typeof item === 'string' && /^--[\w-]+$/.test(item);
  return value.flatMap((item, i) => {
    const before = value[i - 1];
    return isFlag(item) ? [] : inJson(isFlag(before) ? before : name, item, inner, holders);
  });
}

const word = (text: string, name = ''): Part => ({ name, text, kind: 'word' });

function inUrl({ credentials, host, path, rest }: UrlParts, inner: Inner): Part[] {
  const spellings = (text: string) => [...new Set([text, percentDecoded(text)])];
  const [user = '', password = ''] = credentials?.split(/:(.*)/s) ?? [];
  const steps = path.split('/').flatMap(spellings);
  const settings = rest.split(/[?#;&]/).map((pair) => pair.split(/=(.*)/s));
  return [
    ...spellings(password || user).flatMap((text) => inner('password', text)),
    ...[user, ...host.split(/[.:,]/)].flatMap(spellings).map((text) => word(text)),
    ...steps.flatMap((step) => (step.length > LONGEST_PLAIN_STEP ? inner('', step) : word(step))),
    ...settings.flatMap(([key = '', value]) =>
      spellings(value ?? key).flatMap((text) => inner(value === undefined ? '' : key, text)),
    ),
  ];
}

function inText(name: string, text: string, inner: Inner): Part[] {
  const named: [name: string, text: string][] = [];
  for (const [, scheme = '', token = ''] of text.matchAll(AUTHORIZATION)) {
    // `Basic plan` and `token expired` are prose.
    const isProse = /^[A-Z]?[a-z]+\W?$/.test(token) && !/bearer|auth/i.test(scheme + name);
    if (!isProse) named.push(['auth', token]);
  }
  for (const [, flag, key = flag ?? '', ...values] of text.matchAll(PAIR)) named.push([key, values.join('')]);
  // In a connection string, only a semicolon ends a value.
  for (const [, key = '', value = ''] of text.matchAll(/(?:^|;) ?([\w ]+)=([^;=]+)(?=;|$)/g)) named.push([key, value]);
  for (const [embedded] of text.matchAll(/(?<![\w+.-])[a-z][\w+.-]*:\/\/[^\s"']+|\{".*\}/gis))
    named.push(['', embedded]);
  const login = LOGIN.exec(text) ?? (/user|auth|login|cred/i.test(name) ? /^[^\s:]+:(?!\/\/)(\S+)$/.exec(text) : null);
  named.push(['password', login?.[1] ?? ''], [name, base64Decoded(text)]);
  const pieces = text
    .split(/[\s,;:|&"'`()[\]{}<>]+|=(?!=|$)/)
    .filter((piece) => piece !== text && !piece.startsWith('--'));
  return [
    ...named.flatMap(([key, value]) => (value === text ? [] : inner(key, value))),
    ...[...new Set(pieces)].map((piece) => word(piece, name)),
  ];
}

export function percentDecoded(text: string): string {
  return new URLSearchParams(`v=${text.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('v') ?? text;
}

/** The `user:password` or the JSON behind Base64, or nothing. */
function base64Decoded(text: string): string {
  const decoded = /^[\w+/-]{8,}={0,2}$/.test(text) ? Buffer.from(text, 'base64').toString() : '';
  return /^[^\p{Cc}\ufffd]*$/u.test(decoded.replace(/\s/g, '')) && decoded.includes(':') ? decoded : '';
}
