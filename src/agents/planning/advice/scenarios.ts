import type { Call } from '../../../contract/types.js';
import { compact } from '../../../core/json.js';
import { count } from '../../../core/text.js';
import { parseCriterion } from '../../../criteria/parse.js';
import type { ExecutionMode } from '../../../plan/types.js';
import type { Compiler, Section } from '../compile.js';
import type { Study } from '../confirm/study.js';
import type { Model } from '../model.js';
import type { Sketch } from '../sketch.js';
import type { Adviser } from './adviser.js';
import { catalogue, type Entry } from './catalogue.js';
import { isOpen, scenarioCalls } from './reach.js';
import { MOST_SCENARIOS, SCENARIO_FORM, SCENARIO_SYSTEM, type Scenario } from './scenario-form.js';
import { Objection, ruleFor, writeSteps } from './steps.js';

const MOST_OPERATIONS = 60;
/** Anything shorter is found in almost any text. */
const SHORTEST_QUOTATION = 10;

/** The phase of the scenarios that Claude writes and that pass the planner's rules. */
export async function writeScenarios(
  adviser: Adviser,
  study: Study,
  compiler: Compiler,
  mode: ExecutionMode,
): Promise<Section> {
  const { model } = study;
  const calls = offered(adviser, model);
  const accepted = new Map<string, Sketch[]>();
  const refused = new Map<string, string>();
  let askedToReword = false;

  /** @throws Objection */
  function sketchesOf({ name, steps, requirement: words = '' }: Scenario): Sketch[] {
    const requirement = adviser.requirements ? quotation(words, adviser.requirements) : undefined;
    let written: Sketch[] = [];
    const sketches = compiler.add(sectionOf([]), name, mode === 'quick' ? 'quick' : 'standard', (script) => {
      written = writeSteps(script, calls, steps, (step) => compact({ name: `${name}: ${step.name}`, requirement }));
    });
    const withheld = written.find((sketch) => !sketches.includes(sketch));
    if (withheld)
      throw new Objection(`the guard would not send "${withheld.name}": it needs \${RUN_ID} in a text, and no switch`);
    return sketches;
  }

  function review(scenarios: Scenario[]): string[] {
    const problems: string[] = [];
    for (const scenario of scenarios) {
      const { name } = scenario;
      try {
        if (accepted.size >= MOST_SCENARIOS && !accepted.has(name)) throw new Objection('there are too many scenarios');
        accepted.set(name, sketchesOf(scenario));
        refused.delete(name);
        for (const criterion of askedToReword ? [] : needingJudgement(scenario.steps.flatMap((s) => s.criteria ?? [])))
          problems.push(`"${name}": no rule reads the criterion ${criterion}. Reword it in a listed form if you can.`);
      } catch (thrown) {
        if (!(thrown instanceof Objection)) throw thrown;
        if (!accepted.has(name)) refused.set(name, thrown.message);
        problems.push(`"${name}" was refused: ${thrown.message}.`);
      }
    }
    askedToReword = true;
    return problems.length > 0 ? ['Submit only these again, mended, under the same names.', ...problems] : [];
  }

  if (calls.length > 0) {
    await adviser.ask({
      system: SCENARIO_SYSTEM,
      form: SCENARIO_FORM,
      text: catalogue(
        calls.map((call) => entryFor(study, call)),
        adviser.redactor,
      ),
      review: (answer) => review((answer as { scenarios: Scenario[] }).scenarios),
    });
  }
  for (const [name, why] of refused)
    adviser.warn('scenario_refused', `Claude's scenario "${name}" is left out: ${why}.`);
  const sketches = [...accepted.values()].flat();
  const judged = needingJudgement(sketches.flatMap((sketch) => sketch.pass_criteria));
  if (judged.length > 0) {
    const amount = count(judged.length, 'criterion', 'criteria');
    adviser.warn('needs_model', `No rule decides ${amount}, so run this plan with --claude: ${judged.join('; ')}`);
  }
  return sectionOf(sketches);
}

const sectionOf = (sketches: Sketch[]): Section => ({
  name: 'Scenarios',
  purpose: 'The server follows the rules of its domain. Claude wrote these tests.',
  sketches,
});

const needingJudgement = (criteria: string[]) => criteria.filter((criterion) => !parseCriterion(criterion));

/** Where there are too many, those that the requirements name go first. */
function offered(adviser: Adviser, model: Model): Call[] {
  const all = scenarioCalls(model);
  if (all.length === 0) adviser.warn('scenarios_limited', 'Claude wrote no scenarios, since they could call no tool.');
  if (all.length <= MOST_OPERATIONS) return all;
  adviser.warn('scenarios_limited', `Claude was shown ${MOST_OPERATIONS} of ${all.length} operations for scenarios.`);
  const text = adviser.requirements.toLowerCase();
  const named = (call: Call) => Number(text.includes(model.op(call).noun));
  return all.toSorted((x, y) => named(y) - named(x)).slice(0, MOST_OPERATIONS);
}

/** A real reply shows Claude which fields a criterion can name. */
function entryFor({ model, prober }: Study, call: Call): Entry {
  const op = model.op(call);
  const parameters = op.parameters.flatMap((parameter): Entry['parameters'] => {
    const rule = ruleFor(model, call, parameter);
    return rule || isOpen(model, op, parameter, call) ? [[parameter, rule]] : [];
  });
  const { resource, role } = model.placeOf(call) ?? {};
  return {
    op,
    parameters,
    notes: { creates: role === 'create' ? resource?.name : undefined, example_reply: prober?.samples.get(op.name) },
  };
}

function quotation(quoted: string, requirements: string): string {
  const flat = (text: string) => text.replace(/\s+/g, ' ').trim();
  // Whoever copies a sentence from a README straightens its quotes and leaves its Markdown behind.
  const plain = (text: string) => flat(text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[*`]/g, ''));
  if (plain(quoted).length >= SHORTEST_QUOTATION && plain(requirements).includes(plain(quoted))) return flat(quoted);
  throw new Objection('its requirement is not a sentence quoted from the requirements');
}
