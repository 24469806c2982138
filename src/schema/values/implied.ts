import { limits } from '../../core/limits.js';
import { words } from '../../core/text.js';
import type { Shape } from '../types.js';

/** Formats that a description states. The first match wins. */
const STATED: [RegExp, string][] = [
  [/\b(YYYY|\d{4})-(MM|\d\d)-(DD|\d\d)[T ](HH|\d\d):(mm|\d\d)/i, 'date-time'],
  [/\bYYYY-MM-DD\b|(e\.g\.|example|like)[\s,:("'`]{1,4}\d{4}-\d\d-\d\d\b/i, 'date'],
  [/\bHH:mm\b/i, 'time'],
  [/\bISO[ -]?8601 duration|\bduration\b.{0,20}\bISO[ -]?8601/i, 'duration'],
  [/\bIANA time ?zone/i, 'timezone'],
  [/\bISO[ -]?8601 date\b(?![ /-]?(and |or )?time)/i, 'date'],
  [/\b(ISO[ -]?8601|RFC[ -]?3339)\b/i, 'date-time'],
  [/^(an? |the )?(valid )?[UG]UID\b|\([UG]UID\)|\b[UG]UID format/i, 'uuid'],
  [/^(an? |the )?(valid |full |absolute )?(URL|URI)\b(?![ -](path|pattern|slug|encod|safe|friendly))/i, 'uri'],
  [/^(an? |the )?(valid )?e-?mail address/i, 'email'],
];

/** Formats that a name implies, by how its words end. */
const NAMED: [RegExp, string][] = [
  [/\be ?mails?( address(es)?)?$|^b?cc$/, 'email'],
  [/\b(ur[li]|href|endpoint|webhook|website|homepage)s?$|^(links?|proxy)$/, 'uri'],
  [/\b(host|host ?name|domain|domain name|fqdn)s?$/, 'hostname'],
  [/\bipv6( address)?$/, 'ipv6'],
  [/\b(ips?|ipv4)( addr(ess)?)?$/, 'ipv4'],
  [/\b[ug]uids?$/, 'uuid'],
  [/\b(time ?zone|tz)s?$/, 'timezone'],
  [/\b(date ?time|timestamp)s?$|(ed|due|starts?|ends?|expires) at$/, 'date-time'],
  [/\b(dates?|birthday|dob|date of birth)$|^date (from|to)$/, 'date'],
];

/** The declared format; else one that the description states; else one that the name plainly implies. */
export function impliedFormat(shape: Shape, name: string): string | undefined {
  return shape.format ?? (shape.type === 'string' || shape.type === 'any' ? undeclaredFormat(shape, name) : undefined);
}

export function undeclaredFormat(shape: Shape, name: string): string | undefined {
  const description = descriptionOf(shape);
  return STATED.find(([stated]) => stated.test(description))?.[1] ?? formatOfName(name);
}

export function formatOfName(name: string): string | undefined {
  return byName(NAMED, name);
}

/** The first entry whose pattern matches the words of a name, joined by spaces. */
export function byName<T>(table: readonly [RegExp, T][], name: string): T | undefined {
  const spaced = words(name.slice(-200)).join(' ');
  return table.find(([pattern]) => pattern.test(spaced))?.[1];
}

/** The values that a description gives as examples: `e.g. Asia/Shanghai`, `for example "v1.2.0"`. */
export function describedExamples(shape: Shape): string[] {
  const example =
    /\b(?:e\.g\.?|for example|examples?:|such as)[\s,:]{0,4}(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|(\d{4}-\d\d-\d\d \d[\d:.]*\d)|([^\s,;()"'`]+)(?=[,;)]|\s*$|\s+or\s|(?<=\.)\s))/gi;
  return [...descriptionOf(shape).matchAll(example)]
    .map(([, double, single, ticked, moment, bare]) => double ?? single ?? ticked ?? moment ?? bare?.replace(/\.$/, ''))
    .filter((text) => text !== undefined)
    .filter((text) => !/<[\w -]+>|\.\.\.|YYYY|HH:mm/i.test(text));
}

/** A moment, given in ISO 8601, written in the template that the description has, such as `DD/MM/YYYY HH:mm`. */
export function describedMoment(shape: Shape, iso: string): string | undefined {
  const templates =
    /\b(?:(?:YYYY|MM|DD)(?:[-/.]?(?:YYYY|YY|MM|DD)){1,2}(?:[T ](?=HH))?|(?=HH:MM))(HH:MM(?::SS(?:\.SSS)?)?Z?)?/i;
  const [template, clock = ''] = templates.exec(descriptionOf(shape)) ?? [];
  if (!template) return undefined;
  const day = template
    .slice(0, template.length - clock.length)
    .replace(/YYYY/i, iso.slice(0, 4))
    .replace(/YY/i, iso.slice(2, 4))
    .replace(/MM/i, iso.slice(5, 7))
    .replace(/DD/i, iso.slice(8, 10));
  const zone = /z$/i.test(clock) ? 'Z' : '';
  return day + iso.slice(11, 11 + clock.length - zone.length) + zone;
}

function descriptionOf(shape: Shape): string {
  return shape.description?.slice(0, limits.descriptionChars) ?? '';
}
