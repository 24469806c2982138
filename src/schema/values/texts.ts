import { limits } from '../../core/limits.js';
import { between, type Random, rotated } from '../../core/random.js';
import { codePoints } from '../constraints.js';
import type { Shape } from '../types.js';
import { holdsAddress, LOOPBACK } from './addresses.js';
import { byName, describedExamples, describedMoment, formatOfName, undeclaredFormat } from './implied.js';
import { textsFor } from './pattern.js';
import { resizedTexts } from './resize.js';

/** The random parts that a text is made from. */
interface Draw {
  word: string;
  /** A moment in ISO 8601, with milliseconds. */
  iso: string;
  hex: string;
}

const WORDS =
  'amber birch cedar delta ember fjord grove harbor indigo juniper lagoon maple orchid pebble quartz willow'.split(' ');

/** Formats that name somewhere to connect or write to. Their values come from here and nowhere else. */
const ADDRESSES: [RegExp, (draw: Draw) => string[]][] = [
  [
    /^(ur[li]|iri)(-reference|-template)?$/,
    ({ word }) => [`${LOOPBACK.origin}/${word}`, `https://${LOOPBACK.host}:${LOOPBACK.port}/${word}`],
  ],
  [/^(idn-)?email$/, ({ word }) => [`${word}@example.com`]],
  [/^(idn-)?hostname$/, () => [LOOPBACK.host, 'localhost']],
  [/^(ipv4|ipvanyaddress)$/, () => [LOOPBACK.host]],
  [/^ipv6$/, () => ['::1']],
];

const FORMATS: [RegExp, (draw: Draw) => string[]][] = [
  [/^date$/, ({ iso }) => [iso.slice(0, 10)]],
  [/^(iso-)?date-?time$/, ({ iso }) => [`${iso.slice(0, 19)}Z`, iso, iso.slice(0, 19)]],
  [/^(iso-)?time$/, ({ iso }) => [iso.slice(11, 19), `${iso.slice(11, 19)}Z`, iso.slice(11, 16)]],
  [/^duration$/, () => ['PT1S']],
  [/^([ug]uid|uuid4)$/, ({ hex }) => [hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-')]],
  [/^timezone$/, () => ['Europe/London', 'UTC']],
  [/^(byte|base64(url)?)$/, ({ hex }) => [btoa(hex.slice(0, 6))]],
  [/^json-pointer$/, ({ word }) => [`/${word}`]],
  [/^json-pointer-uri-fragment$/, ({ word }) => [`#/${word}`]],
  [/^relative-json-pointer$/, ({ word }) => [`0/${word}`]],
  [/^int(32|64)$/, () => ['1']],
];

const NAMES: [RegExp, (draw: Draw) => string[]][] = [
  // 555-01xx is reserved for fiction.
  [/\b(phone|mobile|tel)( number)?$/, () => ['+12025550123']],
  [/\bcolou?r$/, ({ hex }) => [`#${hex.slice(0, 6)}`]],
  [/\bcurrency( code)?$/, () => ['USD']],
  [/\b(lang|language)( code)?$/, () => ['en']],
  [/\blocale$/, () => ['en-US']],
  [/\bcountry( code)?$/, () => ['US']],
  [/\b(city|location)$/, () => ['London']],
  [/\b(zip|postal|post) ?code$/, () => ['10001']],
  [/\b(lat|latitude)$/, () => ['51.5']],
  [/\b(lon|lng|longitude)$/, () => ['-0.12']],
  [/\b(version|semver)$/, () => ['1.0.0']],
  [/\b(mime|media|content) ?type$/, () => ['text/plain']],
  [/\bfile ?name$/, ({ word }) => [`${word}.txt`]],
  [/\bport$/, () => [String(LOOPBACK.port)]],
  [/\bpassword$/, ({ word, hex }) => [`${word}-Q7!${hex.slice(0, 6)}`]],
  [/\b(description|content|body|text|message|comment|notes?|summary)$/, ({ word }) => [`A short note about ${word}.`]],
];

/** The two ends of a period are sampled apart, so each keeps to its own half of the year. */
const MONTHS: [RegExp, [number, number]][] = [
  [/\b(starts?|begin|from|since|after|min|check ?in|departure)\b/, [0, 5]],
  [/\b(ends?|to|until|before|max|check ?out|return)\b/, [6, 11]],
];

const ROUNDS = 40;

/** Whether a value with this name and shape says where to connect or write to. */
export function isAddress(shape: Shape, name: string): boolean {
  const formats = [shape.format, undeclaredFormat(shape, name), formatOfName(name)];
  return formats.some((format) => entry(ADDRESSES, format) !== undefined);
}

/** Texts to try for a shape, the most plausible first. The caller checks each one. */
export function* textsOf(shape: Shape, name: string, random: Random): Generator<string> {
  const address = isAddress(shape, name);
  if (!address) yield* describedExamples(shape).filter((text) => !holdsAddress(text));
  const length = Math.min(
    Math.max(8, shape.minLength ?? 0),
    shape.maxLength ?? limits.generatedChars,
    limits.generatedChars,
  );
  for (let round = 0; round < ROUNDS; round++) {
    const draw = drawn(random, name);
    const plausible = plausibleTexts(shape, name, draw);
    const patterned = shape.pattern === undefined || round > 3 ? [] : [...textsFor(shape.pattern, length, random)];
    const made = address ? patterned.flatMap((text) => loopbackLike(text, draw)) : patterned;
    for (const texts of [plausible, made, address ? [] : [draw.word, draw.hex.slice(0, 8)]]) {
      yield* texts;
      for (const text of texts) yield* withinLengths(shape, text);
    }
  }
}

function plausibleTexts(shape: Shape, name: string, draw: Draw): string[] {
  const moment = describedMoment(shape, draw.iso);
  const formats = [shape.format, undeclaredFormat(shape, name)];
  const formatted = formats.flatMap((format) => entry([...ADDRESSES, ...FORMATS], format)?.(draw) ?? []);
  return [...(moment ? [moment] : []), ...formatted, ...(byName(NAMES, name)?.(draw) ?? [])];
}

/** What is safe of an address made from a pattern: its scheme, with our own host. A made-up host might exist. */
function loopbackLike(text: string, { word }: Draw): string[] {
  const [, scheme, path = word] = /^([\w+.-]+):\/\/[^/]*(?:\/(.+))?/.exec(text) ?? [];
  if (scheme !== undefined) return [`${scheme}://${LOOPBACK.host}:${LOOPBACK.port}/${path}`];
  return /^\/(?!\/)|@example\.com$/.test(text) ? [text] : [];
}

function withinLengths({ minLength = 0, maxLength = Number.POSITIVE_INFINITY }: Shape, text: string): string[] {
  const length = codePoints(text);
  return length < minLength || length > maxLength ? resizedTexts(text, length < minLength ? minLength : maxLength) : [];
}

function drawn(random: Random, name: string): Draw {
  const hex = Array.from({ length: 32 }, () => between(random, 0, 15).toString(16)).join('');
  // A day up to the 28th and a whole hour are valid in every month and easy to read.
  const [earliest, latest] = byName(MONTHS, name) ?? [0, 11];
  const moment = Date.UTC(2025, between(random, earliest, latest), between(random, 1, 28), between(random, 9, 17));
  const [word] = rotated(random, WORDS);
  return { word: `${word}${between(random, 10, 99)}`, iso: new Date(moment).toISOString(), hex };
}

function entry<T>(table: [RegExp, T][], format: string | undefined): T | undefined {
  return table.find(([pattern]) => pattern.test(format ?? ''))?.[1];
}
