import { stat } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, UatError } from '../../core/errors.js';
import { readText } from '../../core/files.js';
import { compact, field, type Json } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import { faultIn, ToolError } from '../errors.js';
import type { Root } from '../root.js';
import { RECORDING, RECORDING_FORMAT_VERSION, type Recording } from './format.js';

const FOLDER = '.uat/recordings';
const ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** Where a new recording goes. */
export async function placeFor(root: Root, id: string, savePath: string | undefined): Promise<string> {
  const own = await root.resolve(join(FOLDER, `${id}.json`));
  if (savePath === undefined) return own;
  const given = await root.resolve(savePath);
  const isFolder = /[/\\]$/.test(savePath) || (await stat(given).catch(() => undefined))?.isDirectory();
  const file = isFolder ? await root.resolve(join(given, `${id}.json`)) : given;
  await root.checkReplaceable(file, 'a recording', 'save_path', (text) =>
    Array.isArray(field(tryParseJson(text), 'actions')),
  );
  return file;
}

/** One that is saved elsewhere leaves a note under its id, by which it is found again. */
export async function saveRecording(root: Root, recording: Recording, file: string): Promise<void> {
  const own = await root.resolve(join(FOLDER, `${recording.id}.json`));
  const portable = withPaths(recording, (path) => relative(dirname(file), path).replaceAll(sep, '/'));
  await root.write(file, `${JSON.stringify(portable, undefined, 2)}\n`);
  if (own !== file)
    await root.write(
      own,
      `${JSON.stringify({ format_version: RECORDING_FORMAT_VERSION, saved_at: root.relative(file) })}\n`,
    );
}

/** A recording by its id, or by the path of its file. Its paths are absolute. */
export async function findRecording(root: Root, idOrPath: string): Promise<{ recording: Recording; file: string }> {
  const notFound = (why: string) =>
    new ToolError(
      'RECORDING_NOT_FOUND',
      why,
      'Give the recording_id that start_recording returned, or the path of a saved recording.',
    );
  const read = async (path: string) => {
    const file = await root.resolve(path);
    if (!(await stat(file).catch(() => undefined))?.isFile())
      throw notFound(`There is no recording with the recording_id ${oneLine(idOrPath)}: it was not found.`);
    return { file, text: await root.readText(file, 'recording') };
  };
  const isId = ID.test(idOrPath);
  const first = await read(isId ? join(FOLDER, `${idOrPath}.json`) : idOrPath);
  const savedAt = field(tryParseJson(first.text), 'saved_at');
  const { file, text } = typeof savedAt === 'string' ? await read(savedAt) : first;
  const recording = parseRecording(text, root.relative(file));
  if (isId && recording.id !== idOrPath)
    throw notFound(`A later recording has replaced ${idOrPath} in ${root.relative(file)}.`);
  return { recording: withPaths(recording, (path) => resolve(dirname(file), path)), file };
}

/**
 * Reads a recording's file, of this format or an earlier one. Its paths then start from the current folder.
 *
 * @throws UatError when it cannot be read, or is not a recording.
 */
export async function loadRecording(file: string): Promise<Recording> {
  const recording = parseRecording(await readText(file, 'recording', limits.planBytes), file);
  return withPaths(recording, (path) => relative('.', resolve(dirname(file), path)).replaceAll(sep, '/'));
}

/** A recording with each of its paths rewritten. */
export function withPaths<T extends Pick<Recording, 'storage_state' | 'screenshots' | 'actions'>>(
  recording: T,
  rewrite: (path: string) => string,
): T {
  const { storage_state, screenshots, actions } = recording;
  return compact({
    ...recording,
    storage_state: storage_state && rewrite(storage_state),
    screenshots: screenshots.map((path) => rewrite(path)),
    actions: actions.map(({ screenshot, files, ...action }) =>
      compact({ ...action, files: files?.map((path) => rewrite(path)), screenshot: screenshot && rewrite(screenshot) }),
    ),
  });
}

/** Version 1 only warned of what it left out, and not where. So that becomes a last step. */
function upgraded(value: Json): unknown {
  const [actions, warnings] = [field(value, 'actions'), field(value, 'warnings')];
  if (field(value, 'format_version') !== 1 || !Array.isArray(actions)) return value;
  const lost = [warnings]
    .flat()
    .flatMap((warning) => /^(.+?) (is not recorded|were left out)/.exec(String(warning))?.[1] ?? []);
  const steps = lost.map((what) => ({ type: 'unrecorded', value: `${what}, at some point` }));
  return { ...(value as object), format_version: RECORDING_FORMAT_VERSION, actions: [...actions, ...steps] };
}

function parseRecording(text: string, name: string): Recording {
  const invalid = (why: string, fix = 'Restore the file, or record again.') =>
    new UatError('INVALID_RECORDING', `${name} ${why}.`, { suggestion: fix });
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (thrown) {
    throw invalid(text.trim() === '' ? 'is empty' : `is not valid JSON: ${oneLine(messageOf(thrown))}`);
  }
  if (Number(field(value, 'format_version')) > RECORDING_FORMAT_VERSION)
    throw invalid('was recorded by a later mcp-uat', 'Upgrade mcp-uat.');
  const { data, error } = RECORDING.safeParse(upgraded(value));
  if (data) return data;
  throw invalid(`is not a recording: ${faultIn(error)}`);
}
