import type { Parameter } from '../../../contract/operations.js';
import type { Resource } from '../../../contract/types.js';
import { words } from '../../../core/text.js';
import { chosenBy } from '../model.js';
import { canTake, isUnrepeatable } from './keys.js';
import type { Study } from './study.js';
import { keyShaped } from './study.js';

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
  const { model, keyNames, called } = study;
  const names = [
    ...[...keyNames].flatMap(([name, resources]) => [...resources].map((resource) => ({ name, resource }))),
    ...[...called].map(([resource, name]) => ({ name, resource })),
  ].filter(({ resource }) => model.resources.get(resource.name) === resource && resource.create[0]?.id);
  // A small number is also the key of other things, so its name has to say whose it is.
  const isTelling = (resource: Resource, parameter: Parameter) => {
    const example = model.examples.get(resource) ?? '';
    const isBare = /^(|key|name|slug|code|ref|n(o|r|um\w*))$/.test(subjectOf(parameter.name));
    return (
      canTake(parameter, example) &&
      (!isBare || (isUnrepeatable(example) && !chosenBy(resource.create[0] ?? { tool: '' })))
    );
  };
  for (const op of study.open.filter(
    (each) => !model.standings.has(each.name) && !each.tool.http && !study.statedOf(each),
  ))
    for (const parameter of keyShaped(op).filter(({ required }) => required)) {
      const alike = names.filter(({ name }) => name !== '' && subjectOf(name) === subjectOf(parameter.name));
      const [only, other] = new Set(alike.map(({ resource }) => resource));
      const known = study.resourceOf(op, parameter);
      if (only && !other && !known?.create[0]?.id && isTelling(only, parameter)) study.settleKey(op, parameter, only);
      else if (known?.create[0]?.id && known === only) study.settleKey(op, parameter, known);
    }
}
