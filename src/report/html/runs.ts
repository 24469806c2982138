import { oneLine } from '../../core/text.js';
import { runNote, runTools } from '../sections/runs.js';
import type { ReportData } from '../types.js';
import { VERDICT_STATUS } from '../wording.js';
import { marks, type Section, table, tag } from './parts.js';
import { html } from './template.js';

/** Every run of merged results, however many there are. */
export function runsSection({ runs }: ReportData): Section | undefined {
  if (!runs) return undefined;
  const rows = table(
    ['Run', 'Verdict', 'Tests', 'Tools tested', 'Note'],
    runs,
    (run) => [
      html`<b class="toned">${oneLine(run.name)}</b>`,
      tag(run.verdict, VERDICT_STATUS[run.verdict]),
      marks(run.summary).map((each) => html`${each} `),
      runTools(run),
      runNote(run),
    ],
    runs.length,
  );
  const aside = `${runs.filter(({ verdict }) => verdict === 'PASS').length} of ${runs.length} passed`;
  return { id: 'runs', title: 'Runs', link: 'Runs', aside, body: html`<div class="panel">${rows}</div>` };
}
