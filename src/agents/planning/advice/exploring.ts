import type { Move } from '../../../claude/conversation.js';
import type { ModelTool } from '../../../claude/model.js';
import type { Json, JsonObject } from '../../../core/json.js';
import { asText, preview } from '../../../core/json-text.js';
import { parseSource, readSource } from '../../../plan/source.js';
import type { TestResult } from '../../../results/types.js';
import { Exhibits } from '../../../run/claude/exhibits.js';
import { Toolbox } from '../../../run/claude/toolbox.js';
import type { Guest } from '../guest/guest.js';
import { Objection, STEP_GUIDE, STEPS_SCHEMA } from '../guest/scenario.js';
import type { Sketch } from '../scripts/sketch.js';
import { type Adviser, misfit } from './adviser.js';
import { decideOn, type Suspicion } from './suspicions.js';

const MOST = { turns: 40, mistakes: 5, repeats: 3, scenarios: 40, resources: 5 };

const STORE: ModelTool = {
  name: 'uat_store',
  description: 'Keeps a value of the last reply, for later calls to write as ${NAME}.',
  input_schema: {
    type: 'object',
    required: ['name', 'from'],
    properties: {
      name: { type: 'string' },
      from: { type: 'string', description: 'A path such as response.id, or a /pattern/.' },
    },
  },
};
const REPORT: ModelTool = {
  name: 'uat_report',
  description: 'Has code run these steps on fresh records. The criteria say what a correct server does.',
  input_schema: {
    type: 'object',
    required: ['name', 'steps'],
    properties: {
      name: { type: 'string', minLength: 1, maxLength: 100, description: 'What should hold, in a few words.' },
      promise: {
        type: 'string',
        description: 'The words of a requirement, the instructions or a description that promise it, copied exactly.',
      },
      steps: STEPS_SCHEMA,
    },
  },
};

const SYSTEM = `You explore an MCP server to find what is wrong with it. Follow the charter, with one tool call a turn.
Rules already test single calls, read-backs, schema violations and unknown ids. Look for what takes knowledge of the domain: business rules, computed values, and flows over several tools.
When you suspect a fault, or have checked a requirement, call ${REPORT.name} with the fewest steps that show it. Code decides, and tells you.
It is a finding only if it fails again and rests on a promise that you quote. Otherwise it is a question.
${STEP_GUIDE}
You have ${MOST.turns} turns. When you are done, answer in a few words and call no tool.`;

/** What Claude is sent to find out when the user does not say. */
export function chartersFor({ hasRequirements }: Adviser, resources: readonly string[]): string[] {
  if (hasRequirements) return ['Check each of the requirements, and report a scenario for each.'];
  const some = resources.slice(0, MOST.resources).map((name) => `Find what is wrong with the resource "${name}".`);
  return resources.length > 0 && resources.length <= MOST.resources ? some : [...some, 'Find what is wrong.'];
}

/** Lets Claude call tools turn by turn, and gives the scenarios that code has tried and kept. */
export async function explore(adviser: Adviser, guest: Guest, charters: readonly string[]): Promise<Sketch[]> {
  const kept = new Map<string, Sketch[]>();
  const toolbox = new Toolbox(guest.tools.filter(({ name }) => name !== STORE.name && name !== REPORT.name));
  const exhibits = new Exhibits(adviser.redactor);
  const quoted = (text: string) => [exhibits.quotable('reply', text)];
  let last: TestResult | undefined;
  let number = 0;

  /** @throws Objection */
  async function answer(move: Move): Promise<JsonObject[]> {
    const form = [STORE, REPORT].find(({ name }) => move.kind === 'call' && move.name === name);
    const input = move.kind === 'call' ? move.input : null;
    const fault = form && misfit(form, input);
    if (fault) throw new Objection(fault);
    if (form === REPORT) {
      const suspicion = input as unknown as Suspicion;
      if (kept.size >= MOST.scenarios && !kept.has(suspicion.name)) throw new Objection('there are too many scenarios');
      const { sketches, outcome } = await decideOn(suspicion, ++number, guest, adviser);
      if (sketches) kept.set(suspicion.name, sketches);
      return quoted(outcome);
    }
    if (form === STORE) {
      const { name, from } = input as Record<'name' | 'from', string>;
      const value = last && valueIn(last, from);
      if (value === undefined) throw new Objection(`the last reply has nothing at ${from}`);
      guest.store(name, value);
      return quoted(`${name} is ${preview(value)}.`);
    }
    const call = toolbox.resolve(move);
    if (typeof call === 'string') throw new Objection(call);
    last = await guest.call({ tool: call.tool.name, parameters: call.parameters }, adviser.signal);
    if (last.status !== 'fail' && last.response === undefined)
      throw new Objection(last.error_details?.replace(/\.$/, '') ?? 'the run was interrupted');
    const said = [last.refused ? '[error]' : '', last.error_details, last.output, asText(last.response ?? '')];
    return quoted(said.filter(Boolean).join('\n') || '[empty reply]');
  }

  for (const charter of toolbox.definitions.length > 0 ? charters : []) {
    const say = adviser.open({ system: SYSTEM, tools: [...toolbox.definitions, STORE, REPORT] });
    const moves: string[] = [];
    let mistakes = 0;
    let move = await say(
      [adviser.preamble, `Charter: ${charter}`].flatMap((text) => (text ? { type: 'text', text } : [])),
    );
    while (move && move.kind !== 'text') {
      moves.push(JSON.stringify(move));
      const isLoop = moves.length >= MOST.repeats && new Set(moves.slice(-MOST.repeats)).size === 1;
      const why = isLoop
        ? 'it kept making the same call'
        : mistakes >= MOST.mistakes
          ? 'too many of its calls could not be sent'
          : undefined;
      if (why || moves.length > MOST.turns) {
        adviser.warn(
          'exploring_cut',
          `Claude was stopped, since ${why ?? `its ${MOST.turns} turns were used`}. Its charter: ${charter}`,
        );
        break;
      }
      move = await answer(move).then(
        (said) => {
          mistakes = 0;
          return say(said);
        },
        (thrown) => {
          if (!(thrown instanceof Objection)) throw thrown;
          mistakes++;
          return say(`Not done: ${thrown.message}.`, { isError: true });
        },
      );
    }
    await guest.leave();
    last = undefined;
  }
  return [...kept.values()].flat();
}

function valueIn({ parameters = {}, response = null, output }: TestResult, from: string): Json | undefined {
  const source = parseSource(from);
  if (typeof source === 'string') throw new Objection(source.replace(/\.$/, ''));
  return readSource(source, { parameters, reply: { response, text: output ?? asText(response) } }, new Map());
}
