import { checked } from '../../../contract/file.js';
import { aboutRecord, readMoves } from '../../../contract/notation.js';
import {
  type Call,
  type Contract,
  type ContractResource,
  callsOf,
  operationOf,
  type Resource,
  resourceFrom,
  unlessEmpty,
} from '../../../contract/types.js';
import type { Problem } from '../../../core/documents/problems.js';
import { UatError } from '../../../core/errors.js';
import { compact, deepEqual, field, type Json, pick } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { groupBy, uniqueBy } from '../../../core/lists.js';
import { shorten } from '../../../core/text.js';
import type { Stated } from '../confirm/key-owners.js';
import type { AnyStudy } from '../confirm/study.js';
import { tamed } from '../guest/reach.js';
import type { Model } from '../model.js';
import { checkSpelling } from '../spelling.js';
import { contractOf, statedIn } from '../stated.js';
import { type Adviser, misfit, serverSays } from './adviser.js';
import { CONTRACT_FORM, CONTRACT_SYSTEM } from './contract-form.js';

const MOST_TURNS = 3;
const MOST_CHARS = { tools: 200_000, draft: 60_000, feedback: 8000 };

/** Has Claude propose what the draft lacks. `confirm` tries bindings afresh, and the study in which most tools work is kept. */
export async function draftWithClaude(
  adviser: Adviser,
  first: AnyStudy,
  confirm: (bindings: Stated[]) => Promise<AnyStudy>,
): Promise<AnyStudy> {
  let [study, bindings, proposals] = [first, [] as Stated[], [] as Contract[]];
  const score = (each: AnyStudy) => each.open.filter((op) => each.isSettled(op)).length;

  async function review(answer: Json): Promise<string[]> {
    const problems: string[] = [];
    const proposal = tamed(readProposal(answer, study.model), study.model, (why) => problems.push(why));
    const own = statedIn(proposal).filter(({ call }) => study.open.includes(study.model.op(call)));
    proposals = [...proposals, proposal];
    if (study.prober && own.some((each) => !isConfirmed(each, study))) {
      const hints = own.map((each) => ({ ...each, call: { ...each.call, promises: undefined } }));
      const wanted = uniqueBy([...hints, ...bindings], ({ call, role }) => `${role} ${operationOf(call)}`);
      const next = await confirm(wanted);
      for (const each of own.filter((stated) => !isConfirmed(stated, next))) problems.push(whyUnconfirmed(each, next));
      if (score(next) >= score(study)) [study, bindings] = [next, wanted];
      else problems.push('Fewer tools worked with these bindings, so the earlier draft stays');
    }
    addPromises(proposal, study, adviser, (why) => problems.push(why), { isTrial: true });
    return problems;
  }

  const say = adviser.open({ system: CONTRACT_SYSTEM, tools: [CONTRACT_FORM] });
  let said = adviser.preamble + describe(study, adviser);
  let fault: string | undefined;
  for (let turn = 0; turn < MOST_TURNS && said && !study.prober?.exhausted; turn++) {
    const move = await say(said, { isError: turn > 0 });
    if (!move || move.kind === 'text') break;
    const answer = move.kind === 'call' && move.name === CONTRACT_FORM.name ? move.input : undefined;
    fault = answer === undefined ? `${CONTRACT_FORM.name} was not called once` : misfit(CONTRACT_FORM, answer);
    const problems = fault ? [`Not usable: ${fault}`] : await review(answer ?? null).catch(asProblem);
    said = shorten(adviser.redactor.text(problems.map((each) => `${each}.`).join('\n')), MOST_CHARS.feedback);
  }
  if (fault && !adviser.isGone) adviser.failed(`Its last answer was not usable: ${fault}.`);
  for (const proposal of proposals) addPromises(proposal, study, adviser, () => undefined);
  return study;
}

function asProblem(thrown: unknown): string[] {
  if (thrown instanceof UatError && thrown.code !== 'INTERRUPTED') return [`Nothing was taken: ${thrown.message}`];
  throw thrown;
}

function readProposal(answer: Json, model: Model): Contract {
  const problems: Problem[] = [];
  const proposal = checked(answer, problems);
  const unknown = statedIn(proposal).filter(({ call }) => !model.operations.has(operationOf(call)));
  const [first] = [
    ...problems.map(({ message, path }) => `${path.join('.')}: ${message}`),
    ...unknown.map(({ call }) => `${operationOf(call)} is no operation of the server`),
  ];
  if (first) throw new UatError('INVALID_CONFIG', first, { suggestion: '' });
  checkSpelling(model, proposal);
  return proposal;
}

function learntFor({ call, role }: Stated, { model }: AnyStudy): Call | undefined {
  return model.allCalls.find(
    (each) => operationOf(each) === operationOf(call) && (!role || model.placeOf(each)?.role === role),
  );
}

function isConfirmed(stated: Stated, study: AnyStudy): boolean {
  const learnt = learntFor(stated, study);
  const isSame = ([key, value]: [string, unknown]) => deepEqual(field(learnt, key), value as Json);
  return learnt !== undefined && Object.entries(compact(pick(stated.call, ['key', 'id']))).every(isSame);
}

function whyUnconfirmed({ call, role }: Stated, { model }: AnyStudy): string {
  const standing = model.standings.get(operationOf(call));
  const why =
    standing && 'reason' in standing ? standing.reason : `no call showed it to be a ${role ?? 'tool'} of that kind`;
  return `${operationOf(call)}: ${why}`;
}

/** A promise is firm only with words that code has found. With `isTrial`, the model stays as it is. */
function addPromises(
  proposal: Contract,
  study: AnyStudy,
  adviser: Adviser,
  object: (why: string) => void,
  { isTrial = false } = {},
): void {
  const { model } = study;
  for (const stated of statedIn(proposal)) {
    const learnt = learntFor(stated, study);
    for (const [name, words] of Object.entries((learnt && stated.call.promises) ?? {})) {
      const quote = adviser.quote(words, [model.op(stated.call).tool]);
      if (!quote)
        object(`The words for "${name}" of ${stated.call.tool} are in no requirement and not in its description`);
      else if (learnt && !isTrial) learnt.promises = { ...learnt.promises, [name]: quote };
    }
  }
  for (const [name, written] of Object.entries(proposal.resources ?? {})) {
    const [create] = resourceFrom(name, written).create;
    const made = create && learntFor({ call: create, role: 'create' }, study);
    const resource = made ? model.placeOf(made)?.resource : model.resources.get(name);
    const rules = resource && rulesOf(written, resource, study, adviser, object);
    if (resource && !isTrial) Object.assign(resource, rules);
  }
}

function rulesOf(
  written: ContractResource,
  resource: Resource,
  { model, prober }: AnyStudy,
  adviser: Adviser,
  object: (why: string) => void,
) {
  const tools = [resource, ...model.childrenOf(resource)].flatMap(callsOf).map((call) => model.op(call).tool);
  const view = model.closeUpOf(resource);
  const sample = (view && prober?.samples.get(operationOf(view))?.toLowerCase()) ?? '';
  const isShown = (name: string) => {
    const isThere = sample.includes(name.toLowerCase());
    if (!isThere) object(`No reply has shown "${name}" in a ${resource.name}`);
    return isThere;
  };
  const always = (written.always ?? []).filter((rule) =>
    [...aboutRecord(rule, '@').matchAll(/@\.(\w+)/g)].every(([, name = '']) => isShown(name)),
  );
  const movers = [...groupBy(readMoves(written.states), ({ call }) => call).keys()];
  const quotes = [...always, ...movers].flatMap((key) => {
    const quote = adviser.quote(written.quotes?.[key], tools);
    if (!quote && written.quotes?.[key]) object(`The words for "${key}" are in no requirement or description`);
    return quote ? [[key, quote] as const] : [];
  });
  const isQuoted = (key: string) => quotes.some(([own]) => own === key);
  const isFirm = movers.length > 0 && movers.every(isQuoted);
  const place = {
    ...pick(written.states ?? {}, ['field', 'start']),
    ...pick(resource.states ?? {}, ['field', 'start']),
  };
  // Calls have shown the moves that the draft has. Only a promise overrules those.
  const takesStates =
    movers.length > 0 &&
    (isFirm || !resource.states) &&
    place.start &&
    (resource.states || isShown(asText(place.field ?? 'status')));
  const guessed = [...(resource.guessed ?? []), ...always.filter((rule) => !resource.always?.includes(rule))]
    .filter((entry) => !isQuoted(entry) && !(takesStates && entry === 'states'))
    .concat(takesStates && !isFirm ? ['states'] : []);
  return {
    always: unlessEmpty([...new Set([...(resource.always ?? []), ...always])]),
    states: takesStates ? { ...written.states, ...place, field: place.field ?? 'status' } : resource.states,
    guessed: unlessEmpty(guessed),
    quotes: unlessEmpty({ ...resource.quotes, ...Object.fromEntries(quotes) }),
  };
}

/** Each tool whole, with how calling it went, and the draft. The tools share a bounded text equally. */
function describe(study: AnyStudy, { redactor }: Adviser): string {
  const { model, prober, open } = study;
  const byTool = groupBy(open, ({ tool }) => tool);
  const tools = [...byTool].map(([tool, own]) => {
    const tried = own.map(({ name, action }) => {
      const standing = model.standings.get(name);
      return compact({
        action,
        reply: prober?.samples.get(name),
        failed: standing && 'reason' in standing ? standing.reason : undefined,
      });
    });
    const entry = { ...pick(tool, ['name', 'description', 'inputSchema', 'annotations']), tried };
    return shorten(serverSays(redactor.data(compact(entry) as Json)), Math.floor(MOST_CHARS.tools / byTool.size));
  });
  const draft = redactor.data(compact(pick(contractOf(model, ''), ['resources', 'calls'])) as Json);
  return `The tools:\n${tools.join('')}\nThe draft:\n${shorten(serverSays(draft), MOST_CHARS.draft)}`;
}
