import { itemsAt, textAt } from '../../core/fields.js';
import { field, isObject, type Json, nestsDeeperThan } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import { ToolError } from '../errors.js';
import { type DataSource, type ExportedApp, MOST_DEPTH, type Part } from './analysis.js';
import { unpack } from './archive.js';
import { serviceNamed, typeNamed } from './names.js';
import { readSources } from './sources.js';

const WANTED = /^(Controls\/[^/]+\.json|Src\/.+\.pa\.yaml|References\/DataSources\.json|Properties\.json)$/i;
const REAL_SOURCES = /DataSourceInfo$|^ServiceInfo$/;

/** Reads an exported app from its `Controls` files, or from its sources when it has only those. */
export async function readMsapp(zip: Uint8Array, file: string): Promise<ExportedApp> {
  const entries = [...(await unpack(zip, file, WANTED))];
  const documents = (pattern: RegExp) =>
    entries
      .filter(([name]) => pattern.test(name))
      .map(([name, text]) => {
        const json = tryParseJson(text);
        if (json !== undefined && !nestsDeeperThan(json, MOST_DEPTH)) return json;
        const message = `${oneLine(name)} in ${file} is not JSON, or nests too deeply.`;
        throw new ToolError('INVALID_FILE', message, 'Export the app again.');
      });
  const dataSources = dataSourcesIn(documents(/^References/i)[0], documents(/^Properties/i)[0]);
  const parts = documents(/^Controls/i)
    .map((document) => field(document, 'TopParent'))
    .sort((a, b) => Number(field(a, 'Index') ?? 0) - Number(field(b, 'Index') ?? 0))
    .flatMap(partOf);
  const screens = parts.filter(({ type }) => type === 'screen');
  if (screens.length > 0)
    return { source: 'msapp', app: parts.find(({ type }) => type === 'appinfo'), screens, dataSources, notes: [] };
  const fromSources = await readSources(entries.filter(([name]) => /^Src/i.test(name)));
  return dataSources.length > 0 ? { ...fromSources, dataSources } : fromSources;
}

function partOf(control: Json | undefined): Part[] {
  const name = textAt(control, 'Name');
  if (!name) return [];
  const template = field(control, 'Template');
  const kind = textAt(template, 'Name');
  // Here `text` is the classic input, which in sources is the modern label. A component has a generated name.
  const type = textAt(template, 'Id').endsWith('/Component')
    ? 'component'
    : kind === 'text'
      ? 'textinput'
      : typeNamed(kind);
  const rules = itemsAt(control, 'Rules').map(
    (rule) => [textAt(rule, 'Property'), textAt(rule, 'InvariantScript')] as const,
  );
  return [{ name, type, formulas: new Map(rules), children: itemsAt(control, 'Children').flatMap(partOf) }];
}

function dataSourcesIn(references: Json | undefined, properties: Json | undefined): DataSource[] {
  const connections = tryParseJson(textAt(properties, 'LocalConnectionReferences'));
  const connectors = Object.values(isObject(connections) ? connections : {});
  return itemsAt(references, 'DataSources')
    .filter((row) => REAL_SOURCES.test(textAt(row, 'Type')) && !textAt(row, 'Type').startsWith('Collection'))
    .map((row) => {
      const name = textAt(row, 'Name');
      if (field(row, 'IsSampleData') === true) return { name, is_sample: true };
      if (textAt(row, 'Type').startsWith('NativeCDS')) return { name, service: 'Dataverse' };
      const connector = connectors.find((one) => itemsAt(one, 'dataSources').includes(name));
      const service = textAt(field(connector, 'connectionRef'), 'displayName') || serviceNamed(textAt(row, 'ApiId'));
      return { name, service: service || undefined };
    });
}
