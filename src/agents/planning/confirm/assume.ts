import { isAimed, mayCreate } from '../../../contract/draft/leads.js';
import { operationsOf } from '../../../contract/draft/operations.js';
import { callsOf, type Resource } from '../../../contract/types.js';
import { field } from '../../../core/json.js';
import type { Tool } from '../../../mcp/types.js';
import type { Bindings } from '../../../plan/bindings.js';
import type { Permissions } from '../../../run/guard/permissions.js';
import { bindingsOf } from '../bindings.js';
import { Model, parameterSource } from '../model.js';
import { isLicensed } from '../permissions.js';
import { draftCreator, isAbout, isSettable, settersFor } from './creates/creators.js';
import { isWorthTrying } from './creates/first-record.js';
import { type AnyStudy, Study } from './study.js';

/** With no calls, the bindings are what words support. The tests that are built on them are marked as guessed. */
export function assume(study: AnyStudy): void {
  const { model } = study;
  const pending = study.open.filter((op) => op.guess && mayCreate(op) && isWorthTrying(study, op));
  for (const op of study.open) if (!pending.includes(op)) study.made.set(op, undefined);
  while (pending.length > 0) {
    const op = study.keys.takeNext(pending);
    const { call, resource } = draftCreator(study, op);
    const takers = study.keys.strongTakersOf(op);
    const named = op.parameters.find(
      ({ name, required }) =>
        required && takers.some(({ parameter }) => parameter.name === name) && field(call.with, name) === undefined,
    );
    call.id ??= named
      ? parameterSource(named.label)
      : takers.length > 0 || !call.marker
        ? 'response.id'
        : parameterSource(call.marker);
    model.assume(call, resource, 'create');
    study.made.set(op, resource);
  }
  for (const [creator, resource] of study.made) {
    const { list } = (resource && model.hunches.get(resource)) ?? {};
    if (!resource) continue;
    if (list && !study.isSettled(model.op(list))) model.assume(list, resource, 'list');
    for (const { op, parameter, strong } of study.keys.takersOf(creator)) {
      const isLast =
        study.keys.ownerOf(op, parameter) === resource &&
        !op.parameters.some(
          (other) =>
            other !== parameter &&
            other.required &&
            model.childrenOf(resource).includes(study.keys.ownerOf(op, other) as Resource),
        );
      if (!strong || study.isSettled(op) || !isLast) continue;
      const role =
        op.sounds === 'reads'
          ? 'read'
          : op.guess === 'delete' && isAbout(study, op, creator)
            ? 'delete'
            : op.guess === 'update'
              ? 'update'
              : 'actions';
      const call = study.keys.callFor(op, parameter);
      if (role === 'read' && isAbout(study, op, creator)) call.shows = [];
      if (role === 'update')
        call.sets = settersFor(
          op.parameters.filter((each) => each !== parameter && each.kind === 'text' && isSettable(each)),
        );
      model.assume(call, resource, role);
    }
    model.hunches.delete(resource);
  }
  for (const op of study.open)
    if (!study.isSettled(op) && (isLicensed(op, model.permissions) || isAimed(op)))
      model.assume(study.keys.callFor(op));
}

/** Guesses for tools that no planner has tried, such as those of a person's plan. */
export function draftBindings(tools: readonly Tool[], permissions: Permissions): Bindings {
  const model = new Model(operationsOf(tools), { ...permissions, allowWrites: true });
  assume(new Study(model, undefined, 1));
  const resources = [...model.resources.values()];
  return bindingsOf(model, resources, resources.flatMap(callsOf));
}
