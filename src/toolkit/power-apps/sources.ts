import { messageOf } from '../../core/errors.js';
import { entriesOf, textAt, textOf } from '../../core/fields.js';
import { field, isObject, type Json, nestsDeeperThan } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { ToolError } from '../errors.js';
import { type ExportedApp, MOST_DEPTH, type Part } from './analysis.js';
import { serviceNamed, typeNamed } from './names.js';

export const MOST_SOURCE_BYTES = 20 * 2 ** 20;

/** Reads `.pa.yaml` texts, by file name: today's form with `Screens:`, and the earlier one with `Control: Screen`. */
export async function readSources(files: [name: string, text: string][]): Promise<ExportedApp> {
  if (files.reduce((sum, [, text]) => sum + text.length, 0) > MOST_SOURCE_BYTES) throw tooMuchSource();
  const found: ExportedApp = { source: 'pa.yaml', screens: [], dataSources: [], notes: [] };
  let order: Json[] = [];
  for (const [file, text] of files) {
    for (const [key, body] of entriesOf(await parse(text, oneLine(file)))) {
      if (field(body, 'Control') === 'Screen') found.screens.push(partOf(key, body, file));
      else if (key === 'Screens') found.screens.push(...entriesOf(body).map(([name, one]) => partOf(name, one, file)));
      else if (key === 'App') found.app = partOf(key, body, file);
      else if (key === 'EditorState') order = [field(body, 'ScreensOrder') ?? []].flat();
      else if (key === 'DataSources') found.dataSources.push(...entriesOf(body).map(dataSourceOf));
    }
  }
  const place = ({ name }: Part) => (order.includes(name) ? order.indexOf(name) : order.length);
  found.screens.sort((a, b) => place(a) - place(b));
  if (order.length === 0 && found.screens.length > 1 && !found.app?.formulas.get('StartScreen'))
    found.notes.push('The sources name no start screen and no order of screens, so the first one read is taken.');
  if (found.dataSources.length === 0)
    found.notes.push('These sources declare no data source. The .msapp lists them all.');
  return found;
}

export function tooMuchSource(): ToolError {
  return new ToolError('LIMIT_EXCEEDED', 'The .pa.yaml sources are larger than 20 MiB.', 'Give fewer screens at once.');
}

async function parse(text: string, file: string): Promise<unknown> {
  const yaml = await import('yaml');
  const { checkYamlBulk } = await import('../../core/documents/yaml-tree.js');
  try {
    checkYamlBulk(text);
    // Every value is a formula or a name, so none may become a number or a boolean.
    const value: unknown = yaml.parse(text, { schema: 'failsafe', logLevel: 'error', merge: true });
    if (nestsDeeperThan(value, MOST_DEPTH)) throw new Error('It nests too deeply');
    return value;
  } catch (thrown) {
    const why = oneLine(messageOf(thrown).split(/:?\n/)[0] ?? '');
    const fix = 'Indent with spaces, and write a formula that holds ": " or "#" as a block, after "|-".';
    throw new ToolError('INVALID_FILE', `${file} is not valid YAML. ${why}.`, fix);
  }
}

function partOf(name: string, body: Json, file: string): Part {
  const formulas = entriesOf(field(body, 'Properties')).map(
    ([property, formula]) => [property, textOf(formula).trim().replace(/^=/, '')] as const,
  );
  const listed = [field(body, 'Children') || []].flat();
  if (!listed.every(isObject)) {
    const message = `The Children of ${oneLine(name)} in ${oneLine(file)} are not controls.`;
    throw new ToolError('INVALID_FILE', message, 'Write each as "- Name:", with its Control and Properties below.');
  }
  return {
    name,
    type: typeNamed(textAt(body, 'Control')),
    formulas: new Map(formulas),
    children: listed.flatMap(entriesOf).map(([child, one]) => partOf(child, one, file)),
  };
}

function dataSourceOf([name, body]: [string, Json]) {
  const connector = field(body, 'ConnectorId');
  if (typeof connector === 'string') return { name, service: serviceNamed(connector) };
  return { name, service: field(field(body, 'Parameters'), 'TableLogicalName') ? 'Dataverse' : undefined };
}
