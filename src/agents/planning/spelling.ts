import { aboutRecord, readFilter, readMoves, readSetter } from '../../contract/notation.js';
import { parameterOf } from '../../contract/operations.js';
import type { Contract } from '../../contract/types.js';
import { nameOf, operationOf } from '../../contract/types.js';
import { UatError } from '../../core/errors.js';
import { nodesOf } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { didYouMean } from '../../core/suggest.js';
import { parseCriterion } from '../../criteria/parse.js';
import type { Study } from './confirm/study.js';
import type { Model } from './model.js';
import { hasChanged, statedIn } from './stated.js';

const PROMISES =
  'cascades counts_all has_effect has_limit hides hides_deleted honest ignores_case inclusive is_exact keeps_existing keeps_others keeps_text ordered parent_exists readable refuses_unknown restores shares_parent'.split(
    ' ',
  );

function refuse(where: string, what: string, name: string, known: Iterable<string>): never {
  throw new UatError('INVALID_CONFIG', `The contract has "${name}" in ${where}, which is no ${what}.`, {
    suggestion: `${didYouMean(name, known)}Mend it, or take it out to have it drafted again.`,
  });
}

/** A misspelt name would cost its tests without a word, so it is refused before any call. */
export function checkSpelling({ operations }: Model, contract: Contract | undefined): void {
  for (const { call } of statedIn(contract)) {
    const op = operations.get(operationOf(call));
    if (!op) continue;
    const drafted = hasChanged(call, op)
      ? []
      : [...(call.sets ?? []).map(readSetter), ...(call.filters ?? []).map(readFilter)];
    const { size, offset, page, cursor } = call.paging ?? {};
    const labels = [
      call.key,
      call.marker,
      call.query,
      size,
      offset,
      page,
      cursor,
      call.sort?.by,
      call.sort?.order,
      ...Object.keys({ ...call.with, ...call.takes }),
      ...drafted.map(({ parameter }) => parameter),
    ];
    const stray = labels.find((label) => label !== undefined && !parameterOf(op, label));
    if (stray)
      refuse(
        nameOf(call),
        'parameter of that tool',
        stray,
        op.parameters.map(({ label }) => label),
      );
    const promise = Object.keys(call.promises ?? {}).find(
      (name) => !PROMISES.includes(name) && !/^(unique|searches|refused when) ./.test(name),
    );
    if (promise) refuse(nameOf(call), 'promise', promise, PROMISES);
  }
  const names = new Set([...operations.keys(), ...statedIn(contract).map(({ call }) => nameOf(call))]);
  for (const [name, { states, always = [] }] of Object.entries(contract?.resources ?? {})) {
    const stray = readMoves(states).find(
      ({ call }) => !names.has(call) && !names.has(call.replace(/ (to .*|in full)$/, '')),
    );
    if (stray) refuse(`the states of ${name}`, 'call', stray.call, names);
    const vague = always.find((rule) => !parseCriterion(aboutRecord(rule, 'response')));
    if (vague) refuse(`"always" of ${name}`, 'rule such as "total equals subtotal + tax"', vague, []);
  }
}

/** The names that only calls can check: those of resources, and of the fields in their rules. */
export function checkConfirmed({ model, prober }: Study, contract: Contract | undefined): void {
  for (const [name, written] of Object.entries(contract?.resources ?? {})) {
    const resource = model.resources.get(name);
    if (!resource && !written.create && model.resources.size > 0)
      refuse('resources', 'resource of this server, and has no create', name, model.resources.keys());
    const view = resource && model.closeUpOf(resource);
    const sample = view?.at && tryParseJson(prober?.samples.get(operationOf(view)) ?? '');
    const fields = nodesOf(sample || null).map(({ path }) => String(path.at(-1)));
    for (const rule of sample ? (written.always ?? []) : []) {
      const stray = [...aboutRecord(rule, '@').matchAll(/@\.(\w+)/g)].find(
        ([, own = '']) => !fields.includes(own) && didYouMean(own, fields),
      );
      if (stray) refuse(`"always" of ${name}`, 'field of such a record', stray[1] ?? '', fields);
    }
  }
}
