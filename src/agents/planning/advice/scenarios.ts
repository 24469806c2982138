import { compact } from '../../../core/json.js';
import { uniqueBy } from '../../../core/lists.js';
import { isError } from '../../../core/problems.js';
import { count } from '../../../core/text.js';
import { parseCriterion } from '../../../criteria/parse.js';
import { checkPlan } from '../../../plan/check.js';
import { assemble } from '../assemble.js';
import { planDocument } from '../document.js';
import type { Draft } from '../drafts.js';
import { inventoryEntry } from '../inventory.js';
import type { Operation } from '../model/types.js';
import type { Desk } from '../write/desk.js';
import type { Section } from '../write/write.js';
import type { Adviser } from './adviser.js';
import { catalogue, type Entry } from './catalogue.js';
import { isOpen, suitsScenarios } from './reach.js';
import { MOST_SCENARIOS, SCENARIO_FORM, SCENARIO_SYSTEM, type Scenario } from './scenario-form.js';
import { Objection, ruleFor, StepWriter } from './steps.js';

const MOST_OPERATIONS = 60;
/** Anything shorter is found in almost any text. */
const SHORTEST_QUOTATION = 10;

/** The phase of the scenarios that Claude writes and that pass the planner's rules. */
export async function writeScenarios(adviser: Adviser, desk: Desk): Promise<Section> {
  const operations = offered(adviser, desk);
  const accepted = new Map<string, Draft[]>();
  const refused = new Map<string, string>();
  let askedToReword = false;

  function review(scenarios: Scenario[]): string[] {
    const problems: string[] = [];
    for (const scenario of scenarios) {
      const { name } = scenario;
      try {
        if (accepted.size >= MOST_SCENARIOS && !accepted.has(name)) throw new Objection('there are too many scenarios');
        const drafts = draftsOf(scenario, operations, adviser, desk);
        accepted.set(name, drafts);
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

  if (operations.length > 0) {
    const entries: Entry[] = [];
    for (const op of operations) entries.push(await entryFor(op, desk));
    await adviser.ask({
      system: SCENARIO_SYSTEM,
      form: SCENARIO_FORM,
      text: catalogue(entries, adviser.redactor),
      review: (answer) => review((answer as { scenarios: Scenario[] }).scenarios),
    });
  }
  for (const [name, why] of refused)
    adviser.warn('scenario_refused', `Claude's scenario "${name}" is left out: ${why}.`);
  const drafts = [...accepted.values()].flat();
  const judged = needingJudgement(drafts.flatMap((draft) => draft.pass_criteria));
  if (judged.length > 0) {
    const amount = count(judged.length, 'criterion', 'criteria');
    adviser.warn('needs_model', `No rule decides ${amount}, so run this plan with --claude: ${judged.join('; ')}`);
  }
  return sectionOf(drafts);
}

const sectionOf = (drafts: Draft[]): Section => ({
  name: 'Scenarios',
  purpose: 'The server follows the rules of its domain. Claude wrote these tests.',
  drafts,
});

const needingJudgement = (criteria: string[]) => criteria.filter((criterion) => !parseCriterion(criterion));

/** Where there are too many, those that the requirements name go first. */
function offered(adviser: Adviser, { knowledge }: Desk): Operation[] {
  const all = knowledge.operations.filter((op) => suitsScenarios(op, knowledge));
  if (all.length === 0) adviser.warn('scenarios_limited', 'Claude wrote no scenarios, since they could call no tool.');
  if (all.length <= MOST_OPERATIONS) return all;
  adviser.warn('scenarios_limited', `Claude was shown ${MOST_OPERATIONS} of ${all.length} operations for scenarios.`);
  const text = adviser.requirements.toLowerCase();
  const named = (op: Operation) => Number(op.noun.every((word) => text.includes(word)));
  return all.toSorted((x, y) => named(y) - named(x)).slice(0, MOST_OPERATIONS);
}

/** A real reply shows Claude which fields a criterion can name. */
async function entryFor(op: Operation, desk: Desk): Promise<Entry> {
  const slots = op.slots.flatMap((slot): Entry['slots'] => {
    const rule = ruleFor(slot, desk.knowledge);
    return rule || isOpen(slot, op, desk.knowledge) ? [[slot, rule]] : [];
  });
  const creates = op.role === 'create' ? op.resource?.name : undefined;
  return { op, slots, notes: { creates, example_reply: (await desk.reply(op))?.text } };
}

/** @throws Objection */
function draftsOf(scenario: Scenario, operations: Operation[], adviser: Adviser, desk: Desk): Draft[] {
  const requirement = adviser.requirements ? quotation(scenario.requirement ?? '', adviser.requirements) : undefined;
  const execution_mode = desk.wants('standard') ? 'standard' : 'quick';
  const drafts: Draft[] = [];
  desk.script.section = drafts;
  const writer = new StepWriter(desk.script, operations);
  for (const step of scenario.steps)
    writer.write(step, compact({ name: `${scenario.name}: ${step.name}`, requirement, execution_mode }));
  const withheld = drafts.find((draft) => draft.withheld);
  if (withheld)
    throw new Objection(
      `the guard would not send "${withheld.name}": it needs ${'${RUN_ID}'} in a text, and no switch`,
    );
  lint(drafts, adviser, desk);
  return drafts;
}

function quotation(quoted: string, requirements: string): string {
  const flat = (text: string) => text.replace(/\s+/g, ' ').trim();
  // Whoever copies a sentence from a README straightens its quotes and leaves its Markdown behind.
  const plain = (text: string) => flat(text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/[*`]/g, ''));
  if (plain(quoted).length >= SHORTEST_QUOTATION && plain(requirements).includes(plain(quoted))) return flat(quoted);
  throw new Objection('its requirement is not a sentence quoted from the requirements');
}

function lint(drafts: Draft[], { redactor }: Adviser, { script, knowledge }: Desk): void {
  const tools = uniqueBy(knowledge.operations, (op) => op.tool.name).map(({ tool }) => inventoryEntry(tool, 'Tools'));
  const phases = assemble(script, [sectionOf(drafts)], 'full');
  const parts = { tool_inventory: tools, phases, untested: [], warnings: [] };
  const { problems } = checkPlan(planDocument({ server_name: 'server', execution_mode: 'full' }, parts, redactor));
  const errors = problems.filter(isError).map(({ message }) => message);
  if (errors.length > 0) throw new Objection(errors.join(' '));
}
