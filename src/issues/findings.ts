import { digest } from '../core/digest.js';
import { groupBy } from '../core/lists.js';
import type { Rerun } from '../findings/again.js';
import { withoutIdentifiers } from '../findings/identity.js';
import { bareToolName } from '../mcp/tools.js';
import type { Plan, Severity } from '../plan/types.js';
import { testsIn } from '../plan/wiring.js';
import { type Alias, aliasesOf } from '../results/aliases.js';
import { appearanceOf, groupFailures, likenessOf } from '../results/fingerprint.js';
import type { IssueDraft, RunMetadata, RunResults } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import { issueDrafter } from './draft.js';
import { keyOf, MARKER_VERSION, type Marker } from './marker.js';

/** One failure, ready for any tracker. */
export interface Filing {
  draft: IssueDraft;
  marker: Marker;
  /** The server and scope, for people. */
  about?: string;
  /** What it may be known as by an issue from before one of its secrets was hidden. */
  aliases?: Alias[];
  /** When it was seen, if that was not just now. */
  seenAt?: string;
}

/** A plan's tests by what they test. Issues know tests by these keys, so renumbering a plan changes nothing. */
export class TestKeys {
  readonly #keys: Map<string, string>;
  readonly #ids: Map<string, string[]>;

  constructor(plan: Plan) {
    const tests = testsIn(plan).map(({ id, tool, name, mode }) => {
      return { id, key: keyOf(digest([bareToolName(tool), withoutIdentifiers(name), mode ?? 'happy_path'])) };
    });
    this.#keys = new Map(tests.map(({ id, key }) => [id, key]));
    this.#ids = new Map([...groupBy(tests, ({ key }) => key)].map(([key, alike]) => [key, alike.map(({ id }) => id)]));
  }

  of(ids: readonly string[]): string[] {
    return [...new Set(ids.flatMap((id) => this.#keys.get(id) ?? []))];
  }

  idsIn({ tests }: Marker): string[] {
    return tests.flatMap((key) => this.#ids.get(key) ?? []);
  }

  /**
   * How many of an issue's tests a run would still have to pass, so 0 when it shows that the issue is fixed. There is
   * no answer when the run passed none of them, or failed one.
   */
  proof(results: RunResults): (marker: Marker) => number | undefined {
    const subject = subjectOf(results.metadata);
    const statuses = new Map(testsOf(results).map(({ id, status }) => [id, status]));
    const hasPassed = (key: string) => this.#ids.get(key)?.every((id) => statuses.get(id) === 'pass');
    return (marker) => {
      const passed = marker.tests.filter(hasPassed).length;
      const fails = this.idsIn(marker).some((id) => statuses.get(id) === 'fail');
      return marker.subject !== subject || marker.partial || passed === 0 || fails
        ? undefined
        : marker.tests.length - passed;
    };
  }
}

export function subjectOf({ server_name, scope }: Pick<RunMetadata, 'server_name' | 'scope'>): string {
  return keyOf(digest([server_name, scope ?? '']));
}

export function lookOf(severity: Severity, appearance: string): string {
  return keyOf(digest([severity, appearance]));
}

/** A run's failures by cause, each with the tests that it broke. */
export function findingsOf(results: RunResults, keys: TestKeys, rerun: Rerun): (Filing & { test_ids: string[] })[] {
  const draftFor = issueDrafter(results, rerun);
  return groupFailures(results).map((group) => {
    const draft = draftFor(group);
    const test_ids = group.tests.map(({ id }) => id);
    const marker: Marker = {
      version: MARKER_VERSION,
      fingerprint: group.fingerprint,
      likeness: likenessOf(group.tests[0], results.metadata.run_id),
      subject: subjectOf(results.metadata),
      severity: draft.severity,
      tests: keys.of(test_ids),
      looks: [lookOf(draft.severity, appearanceOf(group.tests[0], results.metadata.run_id))],
      said: 0,
    };
    const { server_name, scope } = results.metadata;
    const aliases = aliasesOf(group.tests[0], results.metadata);
    return { draft, marker, aliases, test_ids, about: scope ? `${server_name}, ${scope}` : server_name };
  });
}
