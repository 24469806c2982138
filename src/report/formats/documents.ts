import { knownFailuresOf } from '../../findings/known.js';
import { coverageDocument } from '../../results/analysis/coverage.js';
import { KNOWN_FAILURES_FORMAT_VERSION } from '../../results/files/known-failures.js';
import type { Renderer } from '../rendering.js';
import { withoutControls } from './json.js';

/** The results themselves, which `loadResults` reads back. */
export const renderResults: Renderer = ({ requirements }, _options, results) => yaml({ ...results, requirements });

/** The coverage document, with a point for each run when the report has a history. */
export const renderCoverage: Renderer = ({ history, requirements }, _options, results) => {
  const points = history?.runs.flatMap(({ started_at, tools_tested, tools, coverage, pass_rate }) => {
    const date = /^\d{4}-\d\d-\d\d/.exec(started_at)?.[0];
    return date ? { date, tested: tools_tested, total: tools, percentage: coverage, pass_rate } : [];
  });
  return yaml({ ...coverageDocument(results), history: points, requirements });
};

/** A list that accepts every failure of this run. */
export const renderKnownFailures: Renderer = async (_report, _options, results) => {
  const list = await yaml({ format_version: KNOWN_FAILURES_FORMAT_VERSION, known_failures: knownFailuresOf(results) });
  return `# Failures that do not change the verdict. Give each a reason, and remove it once it passes.\n${list}`;
};

async function yaml(value: object): Promise<string> {
  const { Document, visit } = await import('yaml');
  const { exactIntegers, WRITING } = await import('../../core/documents/edit.js');
  const document = new Document(value, exactIntegers, WRITING);
  visit(document, {
    Scalar(_key, scalar) {
      // Only in double quotes can a character be escaped.
      if (typeof scalar.value === 'string' && withoutControls(scalar.value) !== scalar.value)
        scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return withoutControls(document.toString(WRITING));
}
