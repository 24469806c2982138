import { digest } from '../core/digest.js';
import { groupBy } from '../core/lists.js';
import { withoutIdentifiers } from '../findings/identity.js';
import { bareToolName } from '../mcp/tools.js';
import { EXECUTION_MODES, type ExecutionMode, type Plan } from '../plan/types.js';
import { testsIn } from '../plan/wiring.js';
import type { RunMetadata } from '../results/types.js';
import { keyOf, type Marker } from './marker.js';

interface Keyed {
  id: string;
  /** For its tool, name and mode. */
  key: string;
  /** For its law, tool and subject, and the write that it looks at. Only a test of a law has one. */
  claim?: string;
  mode: ExecutionMode;
}

/** A plan's tests by what they test. Issues know tests by these keys, so renumbering a plan changes nothing. */
export class TestKeys {
  readonly #byId: Map<string, Keyed>;
  readonly #byKey: Map<string, Keyed[]>;
  readonly #byClaim: Map<string | undefined, Keyed[]>;

  constructor(plan: Plan) {
    const tools = new Map(testsIn(plan).map(({ id, tool }) => [id, bareToolName(tool)]));
    const tests = testsIn(plan).map(({ id, name, mode, law, subject, checks = '', execution_mode = 'quick' }) => ({
      id,
      key: keyOf(digest([tools.get(id), withoutIdentifiers(name), mode ?? 'happy_path'])),
      claim: law && keyOf(digest([law, tools.get(id), subject, tools.get(checks)])),
      mode: execution_mode,
    }));
    this.#byId = new Map(tests.map((test) => [test.id, test]));
    this.#byKey = groupBy(tests, ({ key }) => key);
    this.#byClaim = groupBy(tests, ({ claim }) => claim);
  }

  /** What a marker remembers of these tests. */
  of(ids: readonly string[]): Pick<Marker, 'tests' | 'claims' | 'mode'> {
    const tests = ids.flatMap((id) => this.#byId.get(id) ?? []);
    const claims = [...new Set(tests.flatMap(({ claim }) => claim ?? []))];
    const mode = EXECUTION_MODES.find((each) => tests.some((test) => test.mode === each));
    return { tests: [...new Set(tests.map(({ key }) => key))], ...(claims.length > 0 && { claims, mode }) };
  }

  idsIn({ tests }: Pick<Marker, 'tests'>): string[] {
    return tests.flatMap((key) => this.#byKey.get(key) ?? []).map(({ id }) => id);
  }

  /** The tests that make the same claims, whatever they are called now. */
  claimantsOf({ claims = [] }: Marker): string[] {
    return claims.flatMap((claim) => this.#byClaim.get(claim) ?? []).map(({ id }) => id);
  }

  /** Whether the plan has lost any of an issue's tests. */
  lacksSome({ tests }: Marker): boolean {
    return tests.some((key) => !this.#byKey.has(key));
  }
}

export function subjectOf({ server_name, scope }: Pick<RunMetadata, 'server_name' | 'scope'>): string {
  return keyOf(digest([server_name, scope ?? '']));
}
