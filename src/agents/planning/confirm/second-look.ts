import { isPlace, mayCreate } from '../../../contract/draft/leads.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import { createOf, type Resource } from '../../../contract/types.js';
import { words } from '../../../core/text.js';
import { chosenBy } from '../model.js';
import { canTake, isUnrepeatable } from './creates/keys.js';
import { keyShaped } from './key-owners.js';
import type { Study } from './study.js';

/** `sheetIds` and `Sheet` name the same thing. A bare `id` names nothing. */
const subjectOf = (name: string) =>
  words(name)
    .filter((word) => !/^ids?$/.test(word))
    .join();

/**
 * Words may have sent a tool to the wrong kind of record, or to none. So each that has yet to be tried gets the keys
 * that calls have since shown to go by the names of its parameters.
 */
export function rebindKeys(study: Study): void {
  const { model, keys } = study;
  const names = [
    ...[...keys.names].flatMap(([name, resources]) => [...resources].map((resource) => ({ name, resource }))),
    ...[...keys.called].map(([resource, name]) => ({ name, resource })),
  ].filter(({ resource }) => model.resources.get(resource.name) === resource && resource.create[0]?.id);
  // A small number is also the key of other things, so its name has to say whose it is.
  const isTelling = (resource: Resource, op: Operation, parameter: Parameter) => {
    const example = model.examples.get(resource) ?? '';
    const isBare = /^(|key|name|slug|code|ref|n(o|r|um\w*))$/.test(subjectOf(parameter.name));
    // A create may choose a key of its own under the same name.
    const isChosen = chosenBy(createOf(resource)) !== undefined;
    return canTake(parameter, example) && (isChosen ? !isBare && !mayCreate(op) : !isBare || isUnrepeatable(example));
  };
  const isUntried = (op: Operation) =>
    !model.standings.has(op.name) && !op.tool.http && !study.statedOf(op) && !study.keys.waits(op);
  for (const op of study.open.filter(isUntried))
    for (const parameter of keyShaped(op).filter((each) => each.required && !isPlace(each))) {
      const alike = names.filter(({ name }) => name !== '' && subjectOf(name) === subjectOf(parameter.name));
      const [only, other] = new Set(alike.map(({ resource }) => resource));
      const known = study.keys.ownerOf(op, parameter);
      if (only && !other && !known?.create[0]?.id && isTelling(only, op, parameter))
        study.keys.settle(op, parameter, only);
      else if (known?.create[0]?.id && known === only) study.keys.settle(op, parameter, known);
    }
}
