import { mkdirSync, writeFileSync } from 'node:fs';
import { readdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { compact, type Json } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { shorten } from '../core/text.js';
import type { TestResult } from '../results/types.js';

const FOLDER = 'bodies';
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
      writeFileSync(join(this.#directory, body_file), stringifyJson(bodies));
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
  const folder = join(directory, FOLDER);
  for (const name of await readdir(folder).catch(() => []))
    if (/^P\d\d-\d{3}\.json$/.test(name)) await rm(join(folder, name));
  await rmdir(folder).catch(() => undefined);
}

/** A slice of a string keeps all of that string alive, so this is a copy. */
function startOf(value: Json, most: number): Json {
  if (sizeOf(value) <= most) return value;
  return Buffer.from(shorten(typeof value === 'string' ? value : stringifyJson(value), most)).toString();
}

/** About the length of a value as JSON, without making that text. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 4;
  let size = 2;
  for (const key in value) size += key.length + sizeOf((value as Record<string, unknown>)[key]);
  return size;
}
