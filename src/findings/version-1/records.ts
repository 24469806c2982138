import { groupBy, indexBy } from '../../core/lists.js';
import { escapeRegExp } from '../../core/text.js';
import type { Finding } from '../../results/finding.js';
import type { FailureKind, KnownFailure, RunMetadata, RunResults, TestResult } from '../../results/types.js';
import { isPartOfPlan, testsOf } from '../../results/verdict.js';
import { isOfData, unmetOf } from '../identity.js';
import { kindBehind } from './fingerprints.js';

/** What an issue or a known failure of version 1 says of its fault. It is all there is once its test has left the plan. */
export interface OldRecord {
  name: string;
  /** The tool that was called, which need not be the one at fault. */
  tool: string;
  kind?: FailureKind;
  /** The tools that were called before it, in order. Only an issue has them. */
  earlier?: string[];
  unmet: string[];
}

const KINDS_BY_MESSAGE: [RegExp, FailureKind][] = [
  [/^Unmet/, 'criteria'],
  [/^The call was refused/, 'unexpected_error'],
  [/^The call succeeded, but/, 'accepted_bad_input'],
  [/^The server broke with an internal error/, 'internal_error'],
  [/^The server reported a failure without isError/, 'unflagged_error'],
  [/outputSchema/, 'output_schema'],
  [/^The server (exited|was killed)/, 'crash'],
];
/** How version 1 named the tests of what a write must not touch. */
const OF_SIDE_EFFECT = /\b(alone|not two)\b/;

/** Reads the body of an issue. There is no record when people have edited out its heading or its tool. */
export function recordInIssue(body: string, fingerprint: string, metadata: RunMetadata): OldRecord | undefined {
  const text = body.replaceAll('\r\n', '\n');
  const plain = (pattern: RegExp) =>
    pattern
      .exec(text)?.[1]
      ?.replace(/\\(.)|`/g, '$1')
      .trim();
  const [name, tool] = [plain(/^## UAT Failure: \S+ — (.*)/m), plain(/^\*\*MCP Tool\*\*: (.*)/m)];
  if (!name || !tool) return undefined;
  const details = /^### Error Details\s+`{3,}\s+(.*)/m.exec(text)?.[1] ?? '';
  const calls = /^First make these calls.*\s+(`{3,})\n([\s\S]*?)\n\1/m.exec(text)?.[2]?.split('\n') ?? [];
  return {
    name,
    tool,
    kind:
      kindBehind(fingerprint, { name, tool }, metadata) ?? KINDS_BY_MESSAGE.find(([sign]) => sign.test(details))?.[1],
    earlier: calls.map((line) => line.split(' ')[0] ?? ''),
    unmet: [...text.matchAll(/^- \*\*Unmet\*\*: `+ ?(.*?)`+, saw /gm)].map(([, criterion = '']) => criterion),
  };
}

/** An entry does not say how its test failed. Unless its fingerprint does, it is taken for a wrong answer. */
export function recordInEntry(entry: KnownFailure, metadata: RunMetadata): OldRecord | undefined {
  const { test: name, tool, fingerprint } = entry;
  if (!name || !tool || !fingerprint) return undefined;
  return { name, tool, kind: kindBehind(fingerprint, { name, tool }, metadata) ?? 'criteria', unmet: [] };
}

/** Holds old records against one run. */
export class Resemblance {
  readonly #results: RunResults;
  readonly #tests: Map<string, TestResult>;
  readonly #testsByTool: Map<string, TestResult[]>;
  readonly #findingsByTool: Map<string, Finding[]>;

  constructor(results: RunResults) {
    this.#results = results;
    this.#tests = new Map(testsOf(results).map((test) => [test.id, test]));
    this.#testsByTool = groupBy(this.#tests.values(), ({ tool }) => tool);
    this.#findingsByTool = indexBy(results.findings ?? [], ({ tool, tools = [tool] }) => tools);
  }

  /** The findings that may be the record's fault, or a wider one that includes it. The likeliest is first. */
  likely(record: OldRecord): Finding[] {
    const named = record.earlier ? [] : [...this.#findingsByTool.keys()].filter((tool) => mentions(record.name, tool));
    const suspects = new Set([...(record.earlier?.slice(-1) ?? named), record.tool]);
    const found = [...suspects].flatMap((tool) => this.#findingsByTool.get(tool) ?? []);
    const fitting = [...new Set(found)].filter((finding) => this.#fits(record, finding));
    return fitting.sort((a, b) => Number(!a.subject) - Number(!b.subject));
  }

  /** The one finding that is the record's fault and no wider, if there is no doubt. Only that may be accepted. */
  certain(record: OldRecord): Finding | undefined {
    const [finding, other] = this.likely(record);
    const alike = finding && this.#failed(finding).find((test) => isAlike(record, test) && test.law);
    if (!finding || other || !alike || finding.tools || !isOfData(alike) || OF_SIDE_EFFECT.test(record.name))
      return undefined;
    if (alike.failure_kind === 'unexpected_error') return undefined;
    if (finding.subject) return finding;
    const isOfField = sentTo(finding).some((name) => mentions(record.name, name));
    const wantsAbsence =
      alike.mode === 'negative' || unmetOf(alike).some(({ criterion }) => /\bno(t|ne)?\b/i.test(criterion));
    // With no field to go by, only a write that had no effect at all can be told from its neighbours.
    return alike.checks && !isOfField && wantsAbsence === /\bno longer\b/.test(record.name) ? finding : undefined;
  }

  /** The tests that show the record's fault to be gone: in a whole run, all those of its tools, if each passed. */
  cleared({ tool, earlier = [] }: OldRecord): string[] | undefined {
    const { metadata } = this.#results;
    const tools = [...new Set([...earlier, tool])];
    const testsFor = (each: string) => this.#testsByTool.get(each) ?? [];
    const isClear = (each: string) =>
      !this.#findingsByTool.has(each) &&
      testsFor(each).some(({ mode }) => mode !== 'negative') &&
      testsFor(each).every(({ status }) => status === 'pass');
    return !isPartOfPlan(metadata) && tools.every(isClear) ? tools.flatMap(testsFor).map(({ id }) => id) : undefined;
  }

  #fits(record: OldRecord, finding: Finding): boolean {
    const { name, tool, kind, earlier, unmet } = record;
    const failed = this.#failed(finding);
    const isOfWrite = finding.tool !== tool && !finding.tools;
    // An issue names the write, so any reader may show its fault now.
    const isShown = isOfWrite && earlier && kind ? isOfData({ failure_kind: kind }) && failed.some(isOfData) : false;
    if (!isShown && !failed.some((test) => isAlike(record, test))) return false;
    if (!finding.subject) return true;
    const isSent = sentTo(finding).includes(finding.subject);
    if (isOfWrite && OF_SIDE_EFFECT.test(name)) return unmet.some((text) => mentions(text, finding.subject)) && !isSent;
    return (!isOfWrite || isSent) && [name, ...unmet].some((text) => mentions(text, finding.subject));
  }

  #failed({ tests }: Finding): TestResult[] {
    return tests.flatMap((id) => this.#tests.get(id) ?? []);
  }
}

/** A record that should be gone was a wrong answer to version 1, and may be a missing refusal now. */
const isAlike = ({ tool, kind }: OldRecord, { tool: called, failure_kind, checks }: TestResult) =>
  called === tool &&
  (kind === failure_kind || (kind === 'criteria' && failure_kind === 'accepted_bad_input' && checks !== undefined));

/** The parameters that the tool at fault was given. */
const sentTo = ({ steps, tool }: Finding) =>
  Object.keys(steps.findLast((step) => step.tool === tool)?.parameters ?? {});

const mentions = (text: string, word = '') =>
  new RegExp(`(?<![\\p{L}\\p{N}_-])${escapeRegExp(word)}(?![\\p{L}\\p{N}_-])`, 'u').test(text);
