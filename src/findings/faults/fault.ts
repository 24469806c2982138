import { groupBy } from '../../core/lists.js';
import type { Finding } from '../../results/finding.js';
import type { TestResult } from '../../results/types.js';
import { isOfData, keyOf } from '../identity.js';
import type { Blame } from './blame.js';

/** The failed tests that one fault explains. The first is the one to describe. */
export interface Fault {
  identity: Blame;
  tests: [TestResult, ...TestResult[]];
  /** The fewest calls that showed it again, the failing one last. */
  steps?: TestResult[];
  tries?: Finding['tries'];
}

/** A law's test names the calls that it needs. A person's does not, nor does one that finds a reader stale or sums up many. */
export const mayRestOnMore = ({ identity, tests: [first] }: Fault) =>
  isOfData(first) && (first.law === undefined || identity.stale === true || first.wording?.rank === 'broad');

/** Joins the faults that have one identity. */
export function united(faults: readonly Fault[]): Fault[] {
  return [...groupBy(faults, ({ identity }) => keyOf(identity)).values()].map((alike) => ({
    ...alike[0],
    tests: alike.flatMap(({ tests }) => tests) as Fault['tests'],
  }));
}
