import { defaultsToUrl } from '../../../../contract/draft/hazards.js';
import { isPlace } from '../../../../contract/draft/leads.js';
import { isUrlLike } from '../../../../contract/draft/parameters.js';
import { concrete, daysFrom, farNumber, templated, valueFor } from '../../../../contract/draft/values.js';
import { placeholdersIn } from '../../../../contract/notation.js';
import { batchOf, type Parameter } from '../../../../contract/operations.js';
import type { Call } from '../../../../contract/types.js';
import { field, type Json } from '../../../../core/json.js';
import { asText, preview, tryParseJson } from '../../../../core/json-text.js';
import { uniqueBy } from '../../../../core/lists.js';
import { NEXT_LINK } from '../../../../mcp/http/facts.js';
import { fits } from '../../../../schema/fits.js';
import { violations } from '../../../../schema/violations.js';
import { chosenBy } from '../../model.js';
import { snapshot } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, FLAGGED, refusedOr, type Sketch } from '../../scripts/sketch.js';
import { isInferred } from '../../undeclared.js';
import { everything, type Law, subjectFor } from '../law.js';
import { SANE } from '../working-call.js';

interface Breach {
  parameter: Parameter;
  what: string;
  value?: Json;
  because: string;
  /** Accepting it is a fault, and no harmless leniency. */
  isFirm: boolean;
}

/** A tool refuses what its own schema rules out, and a refused call changes nothing. */
export const schema: Law = {
  phase: 'Bad Input',
  spoils: true,
  wordings: {
    schema: {
      fault: '{tool} does not check [{subject}|its arguments] against the schema',
      because: "clients and models rely on a tool's inputSchema",
      wholesale: true,
    },
    'refusal-writes': {
      fault: '{tool} writes although it refuses the call',
      because: 'a refused call changes nothing',
    },
  },
  ofCall(call, scenario, model) {
    const op = model.op(call);
    const { resource, role } = model.placeOf(call) ?? {};
    if (isInferred(op.tool) || op.guess === 'wipe') return;
    scenario('refuses bad input', (script) => badInput(script, call));
    const isOptionalNumber = ({ kind, required, list, given, label, sense }: Parameter) =>
      kind === 'number' && !required && !list && given === undefined && sense !== 'size' && !call.with?.[label];
    for (const { label, item } of role === 'read' || role === 'list'
      ? op.parameters.filter(isOptionalNumber).slice(0, 3)
      : [])
      scenario(`copes with a far ${label}`, (script) => {
        const values = { [label]: farNumber(item, 0) };
        const test = copesWith(`a ${label} that is far off`, { isolation: true });
        script.send(call, { on: subjectFor(script, call), values }, test);
      });
    if (!resource) scenario('copes with nonsense', (script) => nonsense(script, call));
  },
};

function badInput(script: Script, call: Call): void {
  const { model } = script;
  const role = model.placeOf(call)?.role;
  const breaches = breachesOf(script, call);
  if (breaches.length === 0) return;
  const on = call.key ? subjectFor(script, call) : undefined;
  const parents = role === 'create' ? model.parentsOf(call) : [];
  const under = parents.map(([, parent], i) => script.record(parent, { fill: 'plain' }, 10 + i));
  const before = on && role === 'update' ? snapshot(script, on) : undefined;
  // The marker has to stay in a call that lacks its usual place.
  const texts = [...model.settersOf(call).values()].filter(({ kind }) => kind === 'text').map(({ label }) => label);
  const how = { on, under: call.after?.length ? [] : under, fill: role === 'create' ? texts : texts.slice(0, 1) };
  const send = ({ parameter, what, value, because, isFirm }: Breach) => {
    const values = { ...everything(call), [parameter.label]: value };
    const owed: Partial<Sketch> = isFirm
      ? { name: `refuses ${what}`, mode: 'negative', pass_criteria: FLAGGED }
      : copesWith(what);
    return script.send(
      call,
      { ...how, values },
      { law: 'schema', subject: parameter.name, isolation: true, because, ...owed },
    );
  };
  const refusals = breaches.filter(({ isFirm }) => isFirm).map(send);
  const last = refusals.at(-1);
  if (last) before?.keptBy(last, { if_refused: undefined, needs: refusals });
  for (const breach of breaches.filter(({ isFirm }) => !isFirm && role !== 'update' && role !== 'create')) send(breach);
}

/** A text that means nothing, and a date after which there is nothing, are refused or get a sane answer. */
function nonsense(script: Script, call: Call): void {
  const { sounds, parameters } = script.model.op(call);
  const send = (values: How['values'], what: string) =>
    script.send(call, { values }, { law: 'sane-reply', subject: '', name: `copes with ${what}`, ...refusedOr(SANE) });
  const isVague = ({ required, kind, item }: Parameter) =>
    required && item.type === 'string' && !item.format && !item.pattern && kind !== 'choice';
  const texts = parameters.filter(
    (each) =>
      isVague(each) && !call.takes?.[each.label] && each.given === undefined && !isPlace(each) && !isUrlLike(each),
  );
  for (const { label, list } of sounds === 'writes' ? [] : texts.slice(0, 4))
    send({ [label]: list ? ['qzx-${RUN_ID}'] : 'qzx-${RUN_ID}' }, `a ${label} that means nothing`);
  const since = parameters.find(({ kind, required, sense }) => kind === 'moment' && !required && sense === 'low');
  const never = sounds === 'reads' && since && daysFrom(asText(valueFor(since, 0, script.draw('argument'))), 20_000);
  if (never) send({ [since.label]: never }, 'nothing to show');
}

/** In a URL, a header or a form, 7 is also "7", one value is also a list, and what is empty is not there. */
function survivesAsText({ place, item }: Parameter, { keyword, value }: { keyword: string; value: Json }): boolean {
  const [text = null] = [value].flat();
  if (!place) return true;
  if (text === '' || typeof text === 'object' || (place === 'header' && /[^!-~]/.test(`${text}`))) return false;
  return keyword !== 'type' || (item.type !== 'string' && !fits(item, tryParseJson(`${text}`) ?? text));
}

function breachesOf(script: Script, call: Call): Breach[] {
  const { model } = script;
  const op = model.op(call);
  const role = model.placeOf(call)?.role;
  const reads = role === 'read' || role === 'list' || (role === undefined && op.sounds !== 'writes');
  const draw = script.draw();
  const isKey = ({ label }: Parameter) =>
    label === call.key || placeholdersIn(field(call.with, label)).some((name) => name !== 'new');
  // A tool with several actions ignores the parameters of the others.
  const isUsed = ({ label, required }: Parameter) =>
    op.action === undefined ||
    op.isSwitched ||
    required ||
    label === call.paging?.size ||
    [...model.settersOf(call).values()].some((each) => each.label === label);
  return op.parameters
    .filter((parameter) => isUsed(parameter) && !op.isSwitched && parameter.name !== NEXT_LINK)
    .flatMap((parameter, place): Breach[] => {
      const { label, name, shape, item, list, required, needed, kind, given } = parameter;
      // A batch may answer that one of its items has failed.
      const isOwed = !batchOf(parameter) || role === 'create';
      const isMissed = parameter.place !== 'path' && required && needed && shape.default === undefined;
      const missing = { parameter, what: `a call without ${label}`, because: `the schema requires ${name}` };
      const absent =
        isMissed && !(shape.nullable && reads) && !defaultsToUrl(parameter) ? [{ ...missing, isFirm: isOwed }] : [];
      if ((isKey(parameter) || given !== undefined || call.takes?.[label]) && (!reads || given !== undefined))
        return absent;
      const base = concrete(valueFor(parameter, place, draw));
      const ofItem = list
        ? violations(item, [base].flat()[0] ?? null, name).map((each) => ({ ...each, value: [each.value] }))
        : [];
      const all = uniqueBy(
        [...violations(shape, base, name), ...ofItem].filter(
          (each) => !each.lenient && survivesAsText(parameter, each),
        ),
        ({ keyword, label: what, value }) =>
          keyword === 'type' && !list && typeof value !== 'number' ? keyword : what,
      );
      // The guard sends a key that we choose only if a reader shows that no record has it.
      const isSendable = ({ value }: { value: Json }) =>
        label !== chosenBy(call) ||
        model.permissions.disposable ||
        (typeof value === 'string' && model.closeUpOf(model.resourceOf(call)) !== undefined);
      const breaches = all.filter(isSendable).map(({ keyword, label: what, value }): Breach => {
        const isHarmless =
          (reads && list && Array.isArray(value) && keyword === 'type') ||
          (!required && (kind === 'flag' || (reads && (keyword === 'type' || /^(max|min|excl)/.test(keyword)))));
        const rule = field(list && !(keyword in shape) ? item : shape, keyword);
        const because = `the schema of ${name} says ${keyword}${rule === undefined ? '' : `: ${preview(rule, 100)}`}`;
        return {
          parameter,
          what: `${label}: ${what}`,
          value: templated(value),
          because,
          isFirm: isOwed && !isHarmless,
        };
      });
      return [...absent, ...breaches];
    });
}
