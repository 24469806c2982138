import { objectsIn } from '../../../core/fields.js';
import { escapeTemplate } from '../../../core/template.js';
import { words } from '../../../core/text.js';
import type { ListedResource } from '../../../mcp/client/listing.js';
import { isJsonType, mediaType, READ_RESOURCE } from '../../../mcp/requests.js';
import { holdsRemoteAddress } from '../../../schema/values/addresses.js';
import type { Trial } from '../prober.js';
import type { Sketch } from '../scripts/sketch.js';
import { EXCLUDED, type Survey, served } from './survey.js';

export const MOST_RESOURCES = 200;

/** A test for each resource, or for an even spread of them when there are too many. */
export async function resourceTests(survey: Survey, resources: readonly ListedResource[]): Promise<Sketch[]> {
  const known = new Set(survey.asked(READ_RESOURCE, 'uri'));
  const open = resources.filter(({ uri, name }) => !known.has(escapeTemplate(uri)) && mayRead(survey, uri, name));
  const room = Math.min(open.length, Math.max(0, MOST_RESOURCES - known.size));
  const places = new Set(Array.from({ length: room }, (_, i) => Math.round((i * (open.length - 1)) / (room - 1 || 1))));
  const sketches: Sketch[] = [];
  for (const [place, resource] of open.entries()) {
    if (places.has(place) || survey.names('include', resource.uri, resource.name))
      sketches.push(await listedRead(survey, resource));
    else survey.omit('resource', resource.uri, `a plan reads ${MOST_RESOURCES}, evenly spread. Add one with --include`);
  }
  return sketches;
}

export async function listedRead(survey: Survey, { uri, mime_type }: ListedResource): Promise<Sketch> {
  const sketch = served(`Resource ${uri} can be read`, READ_RESOURCE, { uri: escapeTemplate(uri) });
  const criteria = promises(uri, mime_type, await survey.attempt(sketch));
  return { ...sketch, pass_criteria: [...sketch.pass_criteria, ...criteria], if_listed: true };
}

/** Whether a resource or a template may be read. If not, the survey is told why. */
export function mayRead(survey: Survey, uri: string, name: string | undefined): boolean {
  const reason = whyNot(survey, uri, name);
  if (reason) survey.omit('resource', uri, reason);
  return !reason;
}

export function whyNot(survey: Survey, uri: string, name = ''): string | undefined {
  if (survey.names('exclude', uri, name)) return EXCLUDED;
  if (survey.options.holdsSecret(uri)) return 'the URI holds a secret';
  if (survey.names('include', uri, name)) return undefined;
  if (isOnTheWeb(uri)) return 'reading may make the server fetch a URL. Allow it with --include';
  const last = [uri.replace(/\/+$/, '').split('/').at(-1) ?? '', name].map((text) => words(text).join(' '));
  const secretive = last.some((text) => /^(env(ironment)?( var(iable)?s)?|secrets?|credentials?)$/i.test(text));
  return secretive ? 'reading may put secrets in the results. Allow it with --include' : undefined;
}

export function isOnTheWeb(text: string): boolean {
  return (text.match(/\b(?:https?|wss?|ftp):\/\/[^\s/]+/gi) ?? []).some(holdsRemoteAddress);
}

/**
 * Criteria for what the listing promises. The protocol lets a reply leave out the type, spell the URI another way, or
 * give the parts of a folder, so a promise is not checked when exploring has seen that.
 */
export function promises(uri: string | undefined, mimeType: string | undefined, trial: Trial): string[] {
  // `application/octet-stream` and `image/*` say that the type is not known.
  const type = mimeType && !/octet-stream|\*/i.test(mimeType) ? mediaType(mimeType) : undefined;
  if (type === 'inode/directory') return [];
  const literal = (text: string) => JSON.stringify(escapeTemplate(text));
  const json = type && isJsonType(type) ? ['Output is valid JSON'] : [];
  const filled = 'response.contents is not empty';
  if (trial.kind !== 'works') {
    const at = 'response.contents[0].mimeType';
    return [filled, ...(type ? [`${at} does not exist or ${at} starts with ${literal(type)}`] : []), ...json];
  }
  const contents = objectsIn(Object(trial.reply.response).contents);
  // The protocol allows that, as for an empty folder. A declared type promises something.
  if (contents.length === 0 && !type) return [];
  if (contents.length > 1) {
    const own = uri !== undefined && contents.some((item) => item.uri === uri);
    return [own ? `response.contents[*].uri contains ${literal(uri)}` : filled];
  }
  const { uri: seenUri = uri, mimeType: seenType } = contents[0] ?? {};
  const respelt = uri === undefined || (seenUri !== uri && isSameOrPart(String(seenUri), uri));
  const sameType = typeof seenType === 'string' && mediaType(seenType) === type;
  const typed = mimeType && type && typeof seenType === 'string';
  return [
    respelt ? filled : `response.contents[0].uri equals ${literal(uri)}`,
    ...(typed ? [`response.contents[0].mimeType equals ${literal(sameType ? seenType : mimeType)}`] : []),
    ...json,
  ];
}

function isSameOrPart(seen: string, uri: string): boolean {
  return `${plain(seen)}/`.startsWith(`${plain(uri)}/`) || /^[?#]/.test(plain(seen).replace(plain(uri), ''));
}

const plain = (uri: string) => (URL.canParse(uri) ? new URL(uri).href : uri).replace(/\/$/, '');
