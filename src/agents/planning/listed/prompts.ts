import { escapeTemplate } from '../../../core/template.js';
import { oneLine, shellWord, words } from '../../../core/text.js';
import type { ListedPrompt } from '../../../mcp/client/listing.js';
import { GET_PROMPT } from '../../../mcp/requests.js';
import { holdsAddress, LOOPBACK } from '../../../schema/values/addresses.js';
import type { Sketch } from '../scripts/sketch.js';
import { isOnTheWeb } from './resources.js';
import { EXCLUDED, refused, type Survey, served } from './survey.js';

type Argument = ListedPrompt['arguments'][number];
type Values = Record<string, string>;

const MOST_TRIES = 6;

/** A prompt with its required arguments, then with all of them, then with each required one left out. */
export async function promptTests(survey: Survey, prompt: ListedPrompt): Promise<Sketch[]> {
  const { name } = prompt;
  if (survey.asked(GET_PROMPT, 'name').includes(escapeTemplate(name))) return [];
  if (survey.names('exclude', name)) return survey.omit('prompt', name, EXCLUDED) ?? [];
  const required = prompt.arguments.filter((argument) => argument.required);
  const optional = prompt.arguments.filter((argument) => !argument.required);
  const least = await findCall(survey, name, `Prompt ${name} gives its messages`, required, {});
  if (typeof least === 'string') {
    const open = required.filter((argument) => survey.given(name, argument.name) === undefined);
    const flags = open.map((argument) => `--value ${shellWord(`${name}.${argument.name}`)}=…`);
    return survey.omit('prompt', name, `${least}. Give ${flags.join(' ')}`) ?? [];
  }
  const sketches = [least.sketch];
  if (survey.options.executionMode === 'quick') return sketches;
  const most =
    optional.length > 0 &&
    (await findCall(survey, name, `Prompt ${name} takes all its arguments`, optional, least.values));
  if (typeof most === 'object') {
    const guessed = least.sketch.guessed ? { guessed: true } : {};
    sketches.push({ ...most.sketch, ...guessed, execution_mode: 'standard', needs: [least.sketch] });
  }
  for (const argument of required) {
    const { [argument.name]: _left, ...rest } = least.values;
    sketches.push(refused(`Prompt ${name} is refused without ${argument.name}`, GET_PROMPT, parametersOf(name, rest)));
  }
  return sketches;
}

const parametersOf = (name: string, values: Values) => ({ name: escapeTemplate(name), arguments: values });

/** A call that adds `wanted` to `base` and is fair to hold the server to, or why there is none. */
async function findCall(
  survey: Survey,
  prompt: string,
  title: string,
  wanted: readonly Argument[],
  base: Values,
): Promise<{ sketch: Sketch; values: Values } | string> {
  const values = { ...base };
  /** For each argument that the user did not give, the values that are still to be tried. */
  const spare = new Map<string, string[]>();
  for (const argument of wanted) {
    const given = survey.given(prompt, argument.name);
    const [first, ...others] = given === undefined ? await candidates(survey, prompt, argument, values) : [given];
    if (first === undefined && argument.required) return `${argument.name} names a path, which is never invented`;
    if (first === undefined) continue;
    values[argument.name] = first;
    if (given === undefined) spare.set(argument.name, others);
  }
  if (wanted.length > 0 && wanted.every(({ name }) => !Object.hasOwn(values, name))) return 'no value was found';
  const tried = new Set<string>();
  for (let tries = 1; ; tries++) {
    const sketch = served(title, GET_PROMPT, parametersOf(prompt, { ...values }), ['response.messages is not empty']);
    const trial = await survey.attempt(sketch);
    if (spare.size === 0 || trial.kind === 'broken') return { sketch, values };
    if (trial.kind === 'unknown') return { sketch: { ...sketch, guessed: true }, values };
    // A guess may well match nothing, and then no messages is a fair answer.
    if (trial.kind === 'works' && survey.prober?.confirms(sketch.pass_criteria.at(-1), trial.reply))
      return { sketch, values };
    const said = trial.kind === 'works' ? 'it gave no messages' : trial.message;
    if (tries === MOST_TRIES || !moveOn(values, spare, said, tried))
      return `no arguments were found that work (${oneLine(said)})`;
  }
}

/** Changes the arguments that a refusal names, or else all that were guessed. False when none has a value left. */
function moveOn(values: Values, spare: ReadonlyMap<string, string[]>, refusal: string, tried: Set<string>): boolean {
  const named = [...spare].filter(([name]) => refusal.includes(name));
  let moved = false;
  for (const [name, others] of named.length > 0 ? named : spare) {
    tried.add(`${name} ${values[name]}`);
    const hints = isPath(name) ? [] : choicesIn(refusal).filter((hint) => !spare.has(hint));
    const next = [...hints, ...others].find((value) => !tried.has(`${name} ${value}`));
    if (next !== undefined) values[name] = next;
    moved ||= next !== undefined;
  }
  return moved;
}

async function candidates(survey: Survey, prompt: string, argument: Argument, earlier: Values): Promise<string[]> {
  const { name, description = '' } = argument;
  const offered = await survey.complete({ type: 'ref/prompt', name: prompt }, { name, value: '' }, earlier);
  const suggested = offered
    .filter((value) => !isOnTheWeb(value))
    .slice(0, 2)
    .map(escapeTemplate);
  if (isPath(name)) return suggested;
  const noun = nounOf(name);
  if (/^(url|uri|link|endpoint|website|site|host|domain)s?$/.test(noun))
    return [...suggested, `${LOOPBACK.origin}/uat`];
  const usual = USUAL.find(([nouns]) => nouns.test(noun))?.[1] ?? [];
  return [...new Set([...suggested, ...choicesIn(description).slice(0, 2), ...usual, 'example', '1'])];
}

const USUAL: [nouns: RegExp, values: string[]][] = [
  [/^(id|number|count|limit|days|size|amount)$/, ['1']],
  [/^(date|day|since|until)$/, ['2001-02-14']],
  [/^e?mail$/, ['uat@example.com']],
];

const nounOf = (name: string) => words(name).at(-1)?.toLowerCase() ?? '';
const isPath = (name: string) => /^((file)?path|file(name)?|dir|directory|folder|cwd)s?$/.test(nounOf(name));

/** The words that a description or a refusal offers: `one of a, b`, `e.g. a`, or any in quotes. */
function choicesIn(text: string): string[] {
  const head = text.slice(0, 2000);
  const introduced = head.matchAll(/(?:\bone of|\bmust be(?! one of| an? )|\be\.g\.)[:,\s[(]*["'`]?([\w-]+)/gi);
  const quoted = head.matchAll(/["'`]([\w-]{1,40})["'`]/g);
  return [...introduced, ...quoted].flatMap(([, word]) => (word && !holdsAddress(word) ? [word] : []));
}
