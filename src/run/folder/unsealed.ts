import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { contentOf, endsInSeal, hasSeal } from '../../core/seal.js';

/** From making a plan to starting its run, and from the end of a run to its last file. */
const [PLANNING_MS, WRITING_MS] = [5000, 15_000];
const HEAD_BYTES = 100_000;
const RESULTS_HEAD = /^\{\n {2}"version": "[\d.]+",\n {2}"format_version": \d+,/;

/** What a run writes when it ends, in that order. */
const VERDICTS: [name: string, isOurs: (text: string) => boolean][] = [
  ['results.json', (text) => RESULTS_HEAD.test(text) && text.endsWith('\n}\n')],
  ['report.md', (text) => text.startsWith('# Acceptance report: ')],
  ['report.html', (text) => text.includes('<footer>Made by mcp-uat</footer>') && text.endsWith('</html>\n')],
];

/**
 * The files of a run that has no seals, as mcp-uat 0.1.0 and `saveResults` leave it, that are known to be unedited:
 * they were last written in their turn, at the time that the run itself states. Of a copied folder nothing is known.
 */
export async function unsealedOutputs(directory: string): Promise<string[]> {
  if (endsInSeal(join(directory, 'results.json'))) return [];
  const read = async (name: string, maxBytes?: number) => ({
    text: await contentOf(join(directory, name), maxBytes),
    written: (await stat(join(directory, name)).catch(() => undefined))?.mtimeMs ?? Number.NaN,
  });
  const results = await read('results.json');
  if (hasSeal(results.text)) return [];

  const names: string[] = [];
  let before = timeIn(results.text, 'completed_at') + WRITING_MS;
  for (const [name, isOurs] of VERDICTS.toReversed()) {
    const { text, written } = name === 'results.json' ? results : await read(name);
    if (hasSeal(text)) return [];
    if (!isOurs(text) || !(written <= before)) continue;
    names.push(name);
    before = written;
  }

  const started = timeIn((await read('journal.jsonl', HEAD_BYTES)).text || results.text, 'started_at');
  const { text, written } = await read('plan.yaml');
  const generated = timeIn(text, 'generated_at');
  const isOfRun = started >= generated && started - generated <= PLANNING_MS && text.includes('generated_by: mcp-uat ');
  return isOfRun && !hasSeal(text) && Math.floor(written) <= started ? [...names, 'plan.yaml'] : names;
}

function timeIn(text: string, key: string): number {
  return Date.parse(new RegExp(`\\b${key}"?: ?"([^"]+)"`).exec(text)?.[1] ?? '');
}
