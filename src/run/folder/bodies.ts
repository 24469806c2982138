import { mkdirSync, writeFileSync } from 'node:fs';
import { readdir, rm, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { compact, type Json, sizeOf } from '../../core/json.js';
import { asText, stringifyJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { checkReplaceable, contentOf, type FileKind, sealed } from '../../core/seal.js';
import { shorten } from '../../core/text.js';
import { JOURNAL_FILE } from '../../results/files/journal.js';
import type { TestResult } from '../../results/types.js';

export const ANOTHER_FOLDER = 'give the run another folder';

const FOLDER = 'bodies';
const BODY: FileKind = { name: 'body', syntax: 'json' };
/** What stays in the results of a body that is on disk. */
const PREVIEW = { pass: 200, other: 2000 };

/** Keeps a run's memory bounded: once the results hold many large calls and replies, later ones go to files. */
export class Bodies {
  readonly #directory: string;
  #room: number = limits.keptBodyChars;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** The result, or one with the start of its bodies and the name of their file. */
  lighten(result: TestResult): TestResult {
    const { id, status, parameters, response, output, calls } = result;
    const bodies = { parameters, response, output, calls };
    const size = sizeOf(bodies);
    if (size <= limits.smallBodyChars) return result;
    this.#room -= size;
    if (this.#room >= 0) return result;
    const body_file = `${FOLDER}/${id}.json`;
    try {
      mkdirSync(join(this.#directory, FOLDER), { recursive: true });
      writeFileSync(join(this.#directory, body_file), sealed(stringifyJson(bodies), BODY));
    } catch {
      return result; // Memory is then the only place for it.
    }
    const most = status === 'pass' ? PREVIEW.pass : PREVIEW.other;
    const start = (value: Json | undefined) => (value === undefined ? undefined : startOf(value, most));
    return compact({
      ...result,
      parameters:
        parameters &&
        Object.fromEntries(
          Object.entries(parameters)
            .slice(0, 50)
            .map(([key, value]) => [key, startOf(value, most)]),
        ),
      response: start(response),
      output: start(output) as string | undefined,
      calls: calls?.map((call) => compact({ ...call, parameters: {}, response: undefined })),
      body_file,
    });
  }
}

/** Removes the bodies of an earlier run in the folder, and nothing else. */
export async function removeBodies(directory: string): Promise<void> {
  const files = await bodiesIn(directory);
  for (const file of files) await rm(file);
  if (files.length > 0) await rmdir(join(directory, FOLDER)).catch(() => undefined);
}

/** The files that have the name of a body. It throws if one is somebody's own. */
export async function bodiesIn(directory: string): Promise<string[]> {
  const names = (await readdir(join(directory, FOLDER)).catch(() => [])).filter((name) =>
    /^P\d\d-\d{3}\.json$/.test(name),
  );
  const journal = join(directory, JOURNAL_FILE);
  const journalled = new Set(names.length > 0 ? (await contentOf(journal)).match(/(?<="body_file":")[^"]+/g) : []);
  for (const name of names) {
    const file = join(directory, FOLDER, name);
    await checkReplaceable(file, BODY, ANOTHER_FOLDER).catch(async (refusal) => {
      // mcp-uat 0.1.0 sealed nothing. It wrote a body just before the line of the journal that names it.
      if (!journalled.has(`${FOLDER}/${name}`) || (await stat(file)).mtimeMs > (await stat(journal)).mtimeMs)
        throw refusal;
    });
  }
  return names.map((name) => join(directory, FOLDER, name));
}

/** A slice of a string keeps all of that string alive, so this is a copy. */
function startOf(value: Json, most: number): Json {
  if (sizeOf(value) <= most) return value;
  return Buffer.from(shorten(asText(value), most)).toString();
}
