import { chosenPathOf, isPlace, makesFolders, mayBeKey } from '../../../../contract/draft/leads.js';
import { hasSameForm, leadsElsewhere } from '../../../../contract/draft/parameters.js';
import { endingFor, rootsIn, withGoverning } from '../../../../contract/draft/repairs.js';
import { readName, stemOf } from '../../../../contract/draft/verbs.js';
import { lastName, literal, writeSetter } from '../../../../contract/notation.js';
import { isOpen, type Operation, type Parameter } from '../../../../contract/operations.js';
import type { Call, Resource, Role } from '../../../../contract/types.js';
import { compact, field, type JsonObject, pick } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { best } from '../../../../core/lists.js';
import { folded, words } from '../../../../core/text.js';
import { fits } from '../../../../schema/fits.js';
import { isChoice } from '../../../../schema/shape.js';
import { parameterSource } from '../../model.js';
import { keyShaped } from '../key-owners.js';
import type { AnyStudy } from '../study.js';

/** A first guess at how an operation makes a record, with what else words say about that kind of record. */
export function draftCreator(
  study: AnyStudy,
  op: Operation,
  under: JsonObject = {},
): { call: Call; resource: Resource } {
  const { model } = study;
  const call = study.keys.callFor(op);
  if (Object.keys(under).length > 0) call.with = { ...call.with, ...under };
  // What its parent's create takes from a reader, such as a vault, it takes too.
  for (const [, parent] of model.parentsOf(call))
    for (const [label, source] of Object.entries(parent.create[0]?.takes ?? {}))
      if (model.parameter(call, label)?.required && !call.with?.[label])
        call.takes = { [label]: source, ...call.takes };
  Object.assign(call, compact({ with: withGoverning(op, call.with) }));
  const takers = study.keys.strongTakersOf(op);
  const isAsked = (parameter: Parameter) =>
    takers.some(
      (taker) =>
        stemOf(folded(taker.parameter.name)) === stemOf(folded(parameter.name)) ||
        hasSameForm(taker.parameter, parameter),
    );
  const path =
    op.guess === 'append' || field(call.with, chosenPathOf(op)?.label ?? '') !== undefined
      ? undefined
      : chosenPathOf(op);
  const own = op.parameters.filter((parameter) => parameter.required && !parameter.refers && isOpen(call, parameter));
  // A number that a parent was made with is one of its fields, which this call sets again.
  const isOfParent = ({ kind, name }: Parameter) =>
    kind === 'number' && model.parentsOf(call).some(([, parent]) => model.fieldsOf(parent).has(name));
  const chosen =
    own.find(({ label }) => label === op.chooses) ??
    path ??
    own.find((parameter) => parameter.sense === 'key' && (isAsked(parameter) || parameter.kind === 'text')) ??
    own.find(
      (parameter) =>
        (parameter.kind !== 'text' || parameter.item.pattern) &&
        mayBeKey(parameter) &&
        isAsked(parameter) &&
        !isOfParent(parameter),
    );
  const texts = op.parameters.filter(
    (parameter) =>
      isOpen(call, parameter) &&
      (parameter.kind === 'text' || parameter.format === 'email') &&
      !['control', 'secret', 'key', 'path', 'folder', 'query', 'cursor', 'revision'].includes(parameter.sense ?? ''),
  );
  const marker =
    chosen?.kind === 'text' || path
      ? chosen
      : best(
          texts,
          ({ required, sense, kind, list }) =>
            1 + Number(required) * 8 + Number(kind === 'text') * 4 + Number(!list) * 2 + Number(sense === 'label'),
        );
  const stated = compact(pick(study.statedOf(op)?.call ?? call, ['id', 'id_from', 'marker']));
  Object.assign(call, compact({ id: chosen && parameterSource(chosen.label), marker: marker?.label, ...stated }));
  call.sets = settersFor(
    op.parameters.filter(
      (parameter) =>
        parameter === path ||
        (isOpen(call, parameter) && isSettable(parameter) && (parameter.needed || !isChoice(parameter.shape))),
    ),
  );
  const kin = [...study.made].find(
    ([other, made]) => made && op.guess !== 'append' && !study.unrelated.has(op) && isKin(study, op, other),
  )?.[1];
  const resource = kin ?? study.newResource(op);
  model.place(call, resource, 'create');
  if (path && !study.statedOf(op)?.call.with?.[path.label]) draftPath(study, call, path);
  if (!kin) model.hunches.set(resource, hunchesOf(study, call, resource));
  return { call, resource };
}

function isKin(study: AnyStudy, op: Operation, other: Operation): boolean {
  const [stated, its] = [study.statedOf(op)?.resource, study.statedOf(other)?.resource];
  if (stated || its) return stated === its;
  if (chosenPathOf(op) && chosenPathOf(other))
    return makesFolders(op) === makesFolders(other) && other.guess !== 'append';
  return (
    op.guess !== undefined &&
    other.guess !== undefined &&
    other.guess !== 'append' &&
    op.noun !== '' &&
    op.noun === other.noun
  );
}

/** Whether a parameter may be given a fresh value without that meaning more than a field's value. */
export function isSettable(parameter: Parameter): boolean {
  const { kind, sense, required, format, item } = parameter;
  const isPlain =
    !leadsElsewhere(parameter) &&
    !['control', 'key', 'path', 'folder', 'revision', 'cursor', 'size', 'offset', 'page', 'query'].includes(
      sense ?? '',
    ) &&
    format !== 'uuid';
  return kind !== 'other' && (required || (isPlain && item.type !== 'any'));
}

/** A field goes by its parameter's last name, unless two have the same. */
export function settersFor(parameters: readonly Parameter[]): string[] {
  const clashes = (name: string) => parameters.filter((other) => other.name === name).length > 1;
  return parameters.map(({ label, name, path }) =>
    writeSetter(label, clashes(name) && path.length > 1 ? label.replace(/\W+/g, '_') : lastName(label)),
  );
}

/** A new file goes into a folder of ours, unless that would be all that is left behind. */
function draftPath(study: AnyStudy, call: Call, path: Parameter): void {
  const op = study.model.op(call);
  const name = `$new${makesFolders(op) ? '' : endingFor(op, path)}`;
  const ending = path.item.pattern && !fits(path.item, name.replace('$new', 'uat-abc1')) ? '$new' : name;
  const [, folder] =
    [...study.made].find(([other, made]) => made && chosenPathOf(other) && makesFolders(other) && !makesFolders(op)) ??
    [];
  const mayDelete = study.open.some((other) => other.guess === 'delete' && other.parameters.some(isPlace));
  const [root] = rootsIn(study.offers);
  const start =
    folder && (folder.delete.length > 0 || !mayDelete || !root)
      ? `$${folder.name}`
      : path.given !== undefined
        ? asText(literal(path.given)).replaceAll('$${', '${')
        : root && '$found';
  call.with = { ...call.with, [path.label]: start ? `${start.replace(/\/$/, '')}/${ending}` : ending };
  if (start === '$found' && root) call.takes = { ...call.takes, [path.label]: root };
}

/** The reader, the list and the delete that words support. With them, cleanup works from the first write on. */
function hunchesOf(study: AnyStudy, create: Call, resource: Resource): Partial<Record<Role, Call>> {
  const { model } = study;
  const creator = model.op(create);
  const takers = study.keys
    .strongTakersOf(creator)
    .filter(({ op }) => !study.keys.waits(op, creator) && isAbout(study, op, creator));
  const hunch = (role: Role, found: { op: Operation; parameter?: Parameter } | undefined) =>
    found && model.place(study.keys.callFor(found.op, found.parameter), resource, role);
  const list = likelyListOf(study, creator);
  // With no text of ours, a child is proved by its parent's record from before and after it.
  const [[, parent] = []] = create.marker ? [] : model.parentsOf(create);
  const view = parent && model.closeUpOf(parent);
  const inParent = view?.key && view.at ? readerOfParent(view, parent as Resource) : undefined;
  const reader = takers.find(({ op }) => op.guess === 'read' && op.sounds === 'reads');
  const deleters = takers.filter(({ op }) => op.guess === 'delete');
  return compact({
    read: hunch('read', reader),
    list: hunch('list', list && { op: list }) ?? (inParent && model.place(inParent, resource, 'list')),
    delete: hunch('delete', deleters.sort((a, b) => keyShaped(a.op).length - keyShaped(b.op).length)[0]),
  });
}

/** Whether an operation's noun is that of a creator, or says nothing. */
export function isAbout(study: AnyStudy, op: Operation, creator: Operation): boolean {
  const [stated, its] = [study.statedOf(op)?.resource, study.statedOf(creator)?.resource];
  if (stated) return stated === its;
  return (
    op.noun === '' ||
    op.noun === creator.noun ||
    (chosenPathOf(creator) !== undefined &&
      study.keys.leads.about(op).every(chosenPathOf) &&
      !study.open.some((other) => other.guess === 'delete' && op.guess === 'delete' && other.noun === creator.noun) &&
      !op.parameters.some((each) => each.kind === 'text' && each.list && !isPlace(each)))
  );
}

/** The one operation that may be called as a resource's plain list, though nothing says that it only reads. */
export function likelyListOf(study: AnyStudy, creator: Operation): Operation | undefined {
  const lists = study
    .listersOf(creator)
    .filter(
      (op) =>
        op.sounds === 'reads' &&
        (op.noun === creator.noun || study.statedOf(op)?.role === 'list' || (op.noun === '' && op.guess === 'list')) &&
        isAbout(study, op, creator) &&
        !op.parameters.some(({ required, sense }) => required && sense === 'query'),
    );
  // A list may go by a name of its own, such as "watchlist", if it is the only one.
  const [only, other] = study.listers.filter(
    ({ guess, sounds, parameters }) =>
      guess === 'list' && sounds === 'reads' && !parameters.some(({ required }) => required),
  );
  const isAlone =
    only && !other && study.open.filter(({ guess }) => guess === 'create' || guess === 'put').length === 1;
  if (
    lists.length === 0 &&
    isAlone &&
    readName(words(only.name)).guess === 'list' &&
    creator.guess &&
    words(only.name).length < 3
  )
    return only;
  return best(
    lists,
    ({ guess, noun, parameters, name }) =>
      1 +
      Number(readName(words(name)).guess === 'list') / 2 +
      Number(guess === 'list') * 4 +
      Number(noun !== '') * 2 +
      Number(!parameters.some(({ sense }) => sense === 'query')),
  );
}

/** A parent's own reader, as a list of its children. */
export const readerOfParent = ({ tool, action, key = '', with: rest, takes, after }: Call, { name }: Resource): Call =>
  compact({ tool, action, with: { ...rest, [key]: `$${name}` }, takes, after });
