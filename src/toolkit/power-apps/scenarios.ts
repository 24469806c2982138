import { oneLine } from '../../core/text.js';
import type { GherkinStep } from '../bdd/feature/draft.js';
import { quoted } from '../bdd/quoting.js';
import type { Analysis } from './analysis.js';
import { act, clausesOf, readClause } from './flow.js';
import type { Interpreter } from './interpreter.js';
import { type Action, Journey } from './journey.js';
import { ANY_CONTROL } from './selectors.js';

export interface Scenario {
  name: string;
  steps: GherkinStep[];
  notes: string[];
}

/** A scenario for each screen that something leads to, and the names of the others. */
export function smokeScenarios(app: Analysis): { scenarios: Scenario[]; unreachable: string[] } {
  const names = app.screens.map(({ name }) => name);
  const reached = new Set(app.start_screen ? [app.start_screen] : names);
  for (const screen of reached) for (const { from, to } of app.navigation) if (from === screen && to) reached.add(to);
  // Without formulas, nothing says that a screen cannot be reached.
  const hasFormulas = app.source === 'msapp' || app.source === 'pa.yaml';
  const isReachable = (name: string) => reached.has(name) || !hasFormulas;
  const scenarios = names.filter(isReachable).map((name) => {
    const journey = new Journey(app);
    const fault = journey.take([act('open', name)]);
    if (fault) journey.leavePending(`open ${name} and check that it shows`, fault, 'Then');
    return { name: `${name} opens`, steps: journey.steps, notes: [] };
  });
  // Even when no screen can be told from another, an app that does not start can be caught.
  if (scenarios.every(({ steps }) => steps.some(({ pending }) => pending))) {
    const text = `I should see the element ${quoted(ANY_CONTROL)}`;
    scenarios.unshift({ name: 'The app starts', steps: [{ keyword: 'Then', text }], notes: [] });
  }
  return { scenarios, unreachable: names.filter((name) => !isReachable(name)) };
}

/** The scenario of a flow in words. It always ends in a check, or in a pending step. */
export async function flowScenario(flow: string, app: Analysis, interpret: Interpreter): Promise<Scenario> {
  const journey = new Journey(app);
  const name = oneLine(flow, 120);
  const notes: string[] = [];
  let last: Action | undefined;
  for (const clause of clausesOf(flow)) {
    const reading = readClause(clause, journey);
    const fault = typeof reading === 'string' ? reading : journey.take(reading);
    const actions = fault || typeof reading === 'string' ? await interpret(clause, flow, journey) : reading;
    const isPending = fault && (actions.length === 0 || journey.take(actions));
    if (isPending) journey.leavePending(clause, fault);
    else if (fault) notes.push(`Claude worked out "${oneLine(clause)}". Review its steps.`);
    last = isPending ? undefined : actions.at(-1);
  }
  if (journey.steps.length === 0) journey.leavePending(flow, 'It names nothing to do.');
  if (last && journey.steps.at(-1)?.keyword === 'When') {
    const { target, text } = last;
    const gallery = last.do === 'enter' && journey.controlsOn(journey.at).find((one) => one.name === target)?.filters;
    const fault = gallery ? journey.take([act('contains', gallery, text)]) : journey.confirmScreen();
    if (fault) journey.leavePending('check the outcome', fault, 'Then');
    else if (!gallery) notes.push(`"${name}" names no outcome, so it only checks which screen shows at the end.`);
  }
  return { name, steps: journey.steps, notes };
}
