import type { Feature, Rule, Scenario, Step } from '@cucumber/messages';
import { count } from '../../../core/text.js';
import { type Parsed, rulesOf, scenariosOf } from '../gherkin.js';
import { attachmentOf, type Edits, kindsOf, usual } from './edits.js';

/** Moves the Given steps with which all the scenarios of a feature, or of a rule, begin into its background. */
export function extractBackground(parsed: Parsed, edits: Edits): void {
  const rules = rulesOf(parsed.feature);
  // A feature's background would also run before the scenarios of its rules.
  for (const group of rules.length > 0 ? rules : [parsed.feature]) extractIn(group, parsed, edits);
}

function extractIn(group: Feature | Rule, { dialect }: Parsed, edits: Edits): void {
  const scenarios = scenariosOf(group);
  const [first] = scenarios;
  if (!first || scenarios.length < 2) return;
  const size = first.steps.findIndex((step, at) => !scenarios.every((scenario) => canGiveUp(scenario, at, step)));
  const shared = first.steps.slice(0, Math.max(size, 0));
  const [lead] = shared;
  if (!lead) return;

  const background = group.children.find((child) => child.background)?.background;
  const moved = shared.flatMap((step) => edits.linesOf(step)).filter((line) => !edits.isComment(line));
  const lines = moved.map((line) => edits.line(line));
  const last = background?.steps.at(-1);
  if (background && last) {
    if (kindsOf(background.steps).at(-1) === 'Context') lines[0] = edits.reworded(lead, usual(dialect.and));
    edits.insertBefore((edits.linesOf(last).at(-1) ?? 0) + 1, lines);
  } else {
    const heading = background ? [] : [`${edits.indent(first.location.line)}${dialect.background[0]}:`];
    edits.insertBefore(edits.startOf(first), [...heading, ...lines, '']);
  }
  for (const { steps } of scenarios) {
    for (const step of steps.slice(0, size)) edits.remove(step);
    const next = steps[size];
    if (next?.keywordType === 'Conjunction') edits.replace(next.location.line, edits.reworded(next, lead.keyword));
  }
  edits.changes.push(
    `Moved ${count(size, 'step')} from ${count(scenarios.length, 'scenario')} to the background of "${group.name}".`,
  );
}

/** A scenario keeps its last step, and those that its examples fill in. */
function canGiveUp({ steps, examples }: Scenario, at: number, wanted: Step): boolean {
  const step = steps[at];
  if (!step || at === steps.length - 1 || kindsOf(steps)[at] !== 'Context') return false;
  const whole = step.text + attachmentOf(step);
  const columns = examples.flatMap(({ tableHeader }) => tableHeader?.cells ?? []);
  return whole === wanted.text + attachmentOf(wanted) && !columns.some(({ value }) => whole.includes(`<${value}>`));
}
