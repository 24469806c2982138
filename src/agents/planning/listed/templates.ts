import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../../core/json.js';
import { escapeTemplate, parseTemplate, type TemplatePart } from '../../../core/template.js';
import { oneLine, shellWord } from '../../../core/text.js';
import type { ListedResource, ListedTemplate } from '../../../mcp/client/listing.js';
import { READ_RESOURCE } from '../../../mcp/requests.js';
import type { ToolServer } from '../../../mcp/types.js';
import { expandTemplate, fitsTemplate, requiredVariables, templateVariables } from '../../../mcp/uri-template.js';
import type { Sketch } from '../scripts/sketch.js';
import { isOnTheWeb, listedRead, mayRead, promises, whyNot } from './resources.js';
import { type Survey, served } from './survey.js';

interface Sources {
  /** The listed resources that last. */
  resources: readonly ListedResource[];
  /** The URIs that the plan reads already. */
  read: readonly string[];
  /** Another session, in which a suggested URI must work too. */
  witness?: ToolServer;
}

/** A test that reads one URI of a template. Its values come from the user or the server, and are never invented. */
export async function templateTest(
  survey: Survey,
  template: ListedTemplate,
  { resources, read, witness }: Sources,
): Promise<Sketch | undefined> {
  const { uri_template, name, mime_type } = template;
  const title = `Template ${uri_template} can be read`;
  if (survey.options.known.some((test) => test.name === title) || !mayRead(survey, uri_template, name))
    return undefined;
  const variables = templateVariables(uri_template);
  if (variables.every((variable) => survey.given(name, variable) === undefined)) {
    if (read.some((uri) => fitsTemplate(uri_template, uri))) return undefined;
    const listed = resources.find(
      (each) => fitsTemplate(uri_template, each.uri) && !whyNot(survey, each.uri, each.name),
    );
    if (listed) return listedRead(survey, listed);
  }
  const flags = (names: string[]) =>
    names.map((each) => `--value ${shellWord(name ? `${name}.${each}` : each)}=…`).join(' ');
  const omit = (why: string, names = variables) =>
    survey.omit('resource', uri_template, `${why}. Give ${flags(names)}`);
  const { values, missing, suggested } = await valuesFor(survey, template);
  if (missing.length > 0) return omit('no value was found', missing);
  const uri = uriFrom(uri_template, values);
  const forbidden = suggested && whyNot(survey, uri, name);
  if (forbidden) return survey.omit('resource', uri_template, forbidden);
  const sketch = served(title, READ_RESOURCE, { uri });
  const trial = await survey.attempt(sketch);
  if (suggested && (trial.kind === 'refused' || trial.kind === 'unknown'))
    return omit(`${uri} did not work (${oneLine(trial.message)})`);
  if (suggested && trial.kind === 'works' && witness) {
    const again = await witness.request(READ_RESOURCE, { uri: survey.prober?.filled(uri) ?? uri }, survey.options);
    if (again.kind === 'rpc-error') return omit('its values differ between sessions');
  }
  const criteria = promises(uri.includes('${') ? undefined : uri, mime_type, trial);
  return { ...sketch, pass_criteria: [...sketch.pass_criteria, ...criteria] };
}

async function valuesFor(survey: Survey, { uri_template, name: owner }: ListedTemplate) {
  const required = requiredVariables(uri_template);
  const values = new Map<string, string>();
  const missing: string[] = [];
  let suggested = false;
  for (const name of templateVariables(uri_template)) {
    const given = survey.given(owner, name);
    const value = given ?? (await suggestion(survey, uri_template, name, Object.fromEntries(values)));
    if (value !== undefined) values.set(name, value);
    else if (required.includes(name)) missing.push(name);
    suggested ||= given === undefined;
  }
  return { values, missing, suggested };
}

async function suggestion(survey: Survey, uri: string, name: string, earlier: JsonObject): Promise<string | undefined> {
  // Some servers suggest nothing until an id has been begun. One that only echoes must not be handed a path.
  for (const value of /(id|number|index)$/i.test(name) ? ['', '1'] : ['']) {
    const offered = await survey.complete({ type: 'ref/resource', uri }, { name, value }, earlier);
    const usable = offered.find((each) => !isOnTheWeb(each));
    if (usable) return escapeTemplate(usable);
  }
  return undefined;
}

/** A `${NAME}` in the user's value stays, for the run to fill in. */
function uriFrom(template: string, values: ReadonlyMap<string, string>): string {
  // Until it is encoded, each is a plain word that no value holds.
  const [word, references] = [randomUUID(), [] as string[]];
  const plain = (part: TemplatePart) =>
    typeof part === 'string' ? Buffer.from(part).toString() : `${word}${references.push(part.reference) - 1}_`;
  const uri = expandTemplate(template, (name) => {
    const value = values.get(name);
    return value && parseTemplate(value).map(plain).join('');
  });
  return uri.replace(new RegExp(`${word}(\\d+)_`, 'g'), (_, at) => `\${${references[Number(at)]}}`);
}
