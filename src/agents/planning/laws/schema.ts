import { defaultsToUrl } from '../../../contract/draft/hazards.js';
import { isPlace } from '../../../contract/draft/leads.js';
import { isUrlLike } from '../../../contract/draft/parameters.js';
import { concrete, daysFrom, farNumber, templated, valueFor } from '../../../contract/draft/values.js';
import { placeholdersIn } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import { batchOf } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { field } from '../../../core/json.js';
import { asText, preview, tryParseJson } from '../../../core/json-text.js';
import { uniqueBy } from '../../../core/lists.js';
import { NEXT_LINK } from '../../../mcp/http/facts.js';
import { fits } from '../../../schema/fits.js';
import { violations } from '../../../schema/violations.js';
import { chosenBy } from '../model.js';
import { snapshot } from '../scripts/expectations.js';
import type { Script } from '../scripts/script.js';
import { FLAGGED, LENIENT, REFUSED } from '../scripts/sketch.js';
import { isInferred } from '../undeclared.js';
import type { Law } from './law.js';
import { subjectFor } from './law.js';
import { SANE } from './working-call.js';

interface Breach {
  parameter: Parameter;
  name: string;
  value: Json | undefined;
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
    if (model.isBroken(call) || isInferred(op.tool) || op.guess === 'wipe') return;
    scenario('refuses bad input', 'standard', (script) => {
      const breaches = breachesOf(script, call);
      const on = breaches.length > 0 && call.key ? subjectFor(script, call) : undefined;
      const under =
        role === 'create' && breaches.length > 0
          ? model.parentsOf(call).map(([, parent], i) => script.record(parent, { fill: 'plain' }, 10 + i))
          : [];
      const before = on && role === 'update' ? snapshot(script, on) : undefined;
      // The marker has to stay in a call that lacks its usual place.
      const texts = [...model.settersOf(call).values()].filter(({ kind }) => kind === 'text').map(({ label }) => label);
      const send = ({ parameter, name, value, because, isFirm }: Breach) => {
        const values = {
          [parameter.label]: value,
          ...(call.query && parameter.label !== call.query && { [call.query]: '${RUN_ID}' }),
        };
        const test = { law: 'schema', subject: parameter.name, name, isolation: true, because };
        const fill = role === 'create' ? texts : texts.slice(0, 1);
        return script.send(
          call,
          { on, under: call.after?.length ? [] : under, values, fill },
          {
            ...test,
            ...(isFirm
              ? { mode: 'negative', pass_criteria: FLAGGED }
              : { ...LENIENT, name: name.replace('refuses', 'copes with') }),
          },
        );
      };
      const refusals = breaches.filter(({ isFirm }) => isFirm).map(send);
      const [last] = refusals.slice(-1);
      if (last) before?.keptBy(last, { if_refused: undefined, needs: refusals });
      for (const breach of breaches.filter(({ isFirm }) => !isFirm && role !== 'update' && role !== 'create'))
        send(breach);
    });
    const isOpen = ({ kind, required, list, given, label, sense }: Parameter) =>
      kind === 'number' && !required && !list && given === undefined && sense !== 'size' && !call.with?.[label];
    for (const { label, item } of role === 'read' || role === 'list' ? op.parameters.filter(isOpen).slice(0, 3) : [])
      scenario(`copes with a far ${label}`, 'standard', (script) => {
        const values = { [label]: farNumber(item, 0) };
        script.send(
          call,
          { on: subjectFor(script, call), values },
          { ...LENIENT, name: `copes with a ${label} that is far off`, isolation: true },
        );
      });
    if (resource) return;
    scenario('copes with nonsense', 'standard', (script) => {
      const isVague = ({ required, kind, item, label }: Parameter) =>
        required &&
        item.type === 'string' &&
        !item.format &&
        !item.pattern &&
        kind !== 'choice' &&
        !call.takes?.[label];
      for (const parameter of op.sounds === 'writes'
        ? []
        : op.parameters
            .filter((each) => isVague(each) && each.given === undefined && !isPlace(each) && !isUrlLike(each))
            .slice(0, 4)) {
        const test = {
          ...LENIENT,
          law: 'sane-reply',
          subject: '',
          name: `copes with a ${parameter.label} that means nothing`,
          pass_criteria: [`${REFUSED} or ${SANE}`],
        };
        script.send(
          call,
          { values: { [parameter.label]: parameter.list ? ['qzx-${RUN_ID}'] : 'qzx-${RUN_ID}' } },
          test,
        );
      }
      const filter =
        op.sounds === 'reads'
          ? op.parameters.find(({ kind, required, sense }) => kind === 'moment' && !required && sense === 'low')
          : undefined;
      const never = filter && daysFrom(asText(valueFor(filter, 0, script.draw('argument'))), 20_000);
      if (filter && never)
        script.send(
          call,
          { values: { [filter.label]: never } },
          {
            ...LENIENT,
            law: 'sane-reply',
            subject: '',
            name: 'copes with nothing to show',
            pass_criteria: [`${REFUSED} or ${SANE}`],
          },
        );
    });
  },
};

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
      const missing = {
        parameter,
        name: `refuses a call without ${label}`,
        value: undefined,
        because: `the schema requires ${name}`,
        isFirm: isOwed,
      };
      const absent =
        parameter.place !== 'path' &&
        required &&
        needed &&
        shape.default === undefined &&
        !(shape.nullable && reads) &&
        !defaultsToUrl(parameter)
          ? [missing]
          : [];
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
        (typeof value === 'string' && model.closeUpOf(model.placeOf(call)?.resource as Resource) !== undefined);
      const breaches = all.filter(isSendable).map(({ keyword, label: what, value }): Breach => {
        const isHarmless =
          (reads && list && Array.isArray(value) && keyword === 'type') ||
          (!required && (kind === 'flag' || (reads && (keyword === 'type' || /^(max|min|excl)/.test(keyword)))));
        const rule = field(list && !(keyword in shape) ? item : shape, keyword);
        const because = `the schema of ${name} says ${keyword}${rule === undefined ? '' : `: ${preview(rule, 100)}`}`;
        return {
          parameter,
          name: `refuses ${label}: ${what}`,
          value: templated(value),
          because,
          isFirm: isOwed && !isHarmless,
        };
      });
      return [...absent, ...breaches];
    });
}
