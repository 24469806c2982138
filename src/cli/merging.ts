import { basename, dirname, relative, resolve, sep } from 'node:path';
import { uniqueBy } from '../core/lists.js';
import { loadResults } from '../findings/load.js';
import { mergeResults } from '../findings/merge.js';
import { fileAmong, runFilesAt, runFilesBelow } from '../results/files/locate.js';
import type { RunResults } from '../results/types.js';

/** The runs at `paths` as one. A folder of runs gives its newest, or with `all` every one. None is left out in silence. */
export async function loadMerged(paths: readonly string[], all = false): Promise<RunResults> {
  const places: string[] = [];
  for (const path of paths) {
    const files = all ? await runFilesBelow(path) : (await runFilesAt(path)).slice(-1);
    // Loading a path that holds no run says why. Given a run's folder, loading can fall back on the journal.
    places.push(
      ...(files.length > 0 ? files : [path]).map((file) => (fileAmong([basename(file)]) ? dirname(file) : file)),
    );
  }
  const distinct = uniqueBy(places, (place) => resolve(place));
  const runs: RunResults[] = [];
  for (const place of distinct) runs.push(await loadResults(place));
  // Runs of different servers are best known by those. The jobs of a matrix differ only in where they lie.
  const servers = runs
    .flatMap((run) => run.runs?.map(({ metadata }) => metadata) ?? run.metadata)
    .map(({ fleet_name, server_name }) => fleet_name ?? server_name);
  if (new Set(servers).size === servers.length) return mergeResults(runs);
  const names = namesOf(distinct);
  return mergeResults(Object.fromEntries(runs.map((run, i) => [names[i] ?? '', run])));
}

/** What tells the places apart: `linux` and `macos`, from `artifacts/linux/out` and `artifacts/macos/out`. */
function namesOf(places: string[]): string[] {
  let steps = places.map((place) => relative('.', place).split(sep));
  const areAlikeAt = (at: number) => steps.every((own) => own.length > 1 && own.at(at) === steps[0]?.at(at));
  while (areAlikeAt(0)) steps = steps.map((own) => own.slice(1));
  while (areAlikeAt(-1)) steps = steps.map((own) => own.slice(0, -1));
  const whole = steps.map((own) => own.join('/'));
  const short = whole.map((name) => name.replace(/\.(jsonl?|ya?ml)$/i, ''));
  return new Set(short).size === short.length ? short : whole;
}
