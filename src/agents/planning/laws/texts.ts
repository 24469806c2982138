import { concrete, markIn } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { deepEqual } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { fits } from '../../../schema/fits.js';
import { afterRefusal, hiding, placeIn, quoted } from '../scripts/expectations.js';
import type { Script } from '../scripts/script.js';
import type { Fixture } from '../scripts/sketch.js';
import { LENIENT, REFUSED, SUCCEEDS } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { keyFor, promised, readBack, siblings, viewOf } from './law.js';

/** What a careless replacement takes for a pattern. */
const SIGNS = ' $& $$ $1 \\1 end';

/** A replacement, a move and a window on a text do just that. */
export const texts: Law = {
  wordings: {
    replacing: {
      fault: '{tool} does not write the new text as it is given',
      because: 'the text written is the text read',
      shared: true,
    },
    'replacing-all': { fault: '{tool} leaves some occurrences as they were', because: 'it says that it replaces all' },
    moving: {
      fault: '{tool} [{subject}|does not move the record]',
      because: 'a move takes a record from one key to another, whole',
    },
    window: { fault: '{tool} shows the wrong lines for {subject}', because: 'an argument has its effect' },
  },
  ofResource(resource, scenario, model) {
    for (const call of resource.actions.filter((each) => !model.isBroken(each))) {
      if (call.effect?.does === 'replaces')
        scenario(`${nameOf(call)} replaces`, 'standard', (script) => replacing(script, resource, call));
      if (call.effect?.does === 'replaces' && call.promises?.replaces_all)
        scenario(`${nameOf(call)} replaces all`, 'standard', (script) => replacingAll(script, resource, call));
      if (call.effect?.does !== 'moves' && call.effect?.does !== 'copies') continue;
      scenario(`${nameOf(call)} moves`, 'standard', (script) => moving(script, resource, call));
      scenario(`${nameOf(call)} onto itself`, 'standard', (script) => ontoItself(script, resource, call));
      scenario(`${nameOf(call)} onto another`, 'standard', (script) => ontoAnother(script, resource, call));
    }
    for (const view of resource.read.filter(({ shows }) => shows))
      for (const parameter of model.op(view).parameters.filter(({ sense }) => sense === 'head' || sense === 'tail'))
        scenario(`${nameOf(view)} with ${parameter.label}`, 'standard', (script) =>
          window(script, resource, view, parameter),
        );
  },
};

function replacing(script: Script, resource: Resource, call: Call): void {
  const { value = '', field: name = '' } = call.effect ?? {};
  const view = viewOf(script, resource, name);
  if (!view) return;
  const fixture = script.make(resource, { fill: true });
  const [old, text] = [markIn(fixture.fields.get(name)?.value), `\${RUN_ID}new${SIGNS}`];
  const write = script.send(
    call,
    { on: fixture, values: { [value]: text } },
    { ...LENIENT, name: 'copes with signs in the new text' },
  );
  const criteria = [`Output contains ${quoted(text)}`, `Output does not contain ${quoted(old ?? '')}`];
  script.send(
    view,
    { on: fixture },
    {
      law: 'replacing',
      subject: '',
      name: 'shows the new text',
      checks: write,
      if_accepted: write,
      pass_criteria: criteria,
    },
  );
}

function replacingAll(script: Script, resource: Resource, call: Call): void {
  const name = call.effect?.field ?? '';
  const create = resource.create[0] as Call;
  const [view, label] = [viewOf(script, resource, name), script.model.settersOf(create).get(name)?.label];
  if (!view || !label || label === create.marker) return;
  const text = asText(script.fresh(create, label) ?? '');
  const on = script.make(resource, { fill: true, values: { [label]: `${text} and ${text}` } }, LENIENT);
  const write = script.send(
    call,
    { on },
    { ...LENIENT, name: 'copes with a text that is there twice', if_accepted: on.made },
  );
  const owed = promised(call, 'replaces_all', true, [`Output does not contain ${quoted(text)}`], '');
  script.send(
    view,
    { on },
    { law: 'replacing-all', subject: '', name: 'shows neither', checks: write, if_accepted: write, ...owed },
  );
}

function moving(script: Script, resource: Resource, call: Call): void {
  const view = viewOf(script, resource);
  if (!view?.key) return;
  const fixture = script.make(resource, { fill: true });
  const hidden = hiding(view, fixture);
  const isCopy = call.effect?.does === 'copies';
  const [child] = isCopy ? script.model.childrenOf(resource).filter(({ create }) => !create[0]?.after) : [];
  const own = child && script.make(child, { fill: 'plain', under: [fixture] });
  const write = script.send(call, { on: fixture }, { needs: own && [own.keyed] });
  if (own)
    readBack(script, own, write, {
      law: 'moving',
      subject: `takes the ${child.name} from its source`,
      views: [viewOf(script, child)],
    });
  const shown = hidden?.replace('does not contain', 'contains') ?? SUCCEEDS;
  const test = { law: 'moving', checks: write };
  script.send(
    view,
    { on: fixture, values: keyFor(script.model, view, write.values?.get(call.effect?.value ?? '')) },
    { ...test, subject: '', name: 'shows it under its new key', pass_criteria: [shown] },
  );
  const rest = isCopy
    ? { subject: 'takes the source away', pass_criteria: [shown] }
    : {
        ...LENIENT,
        subject: 'leaves the source in place',
        pass_criteria: [hidden ? `${REFUSED} or ${hidden}` : REFUSED],
      };
  script.send(view, { on: fixture }, { ...test, name: 'shows what is under the old key', ...rest });
}

function ontoItself(script: Script, resource: Resource, call: Call): void {
  const parameter = script.model.parameter(call, call.effect?.value);
  if (!parameter) return;
  const on = script.make(resource, { fill: true });
  const values = { [parameter.label]: script.keyOf(on, parameter) };
  const write = script.send(call, { on, values }, { ...LENIENT, name: 'copes with one key on both sides' });
  readBack(script, on, write, {
    law: 'moving',
    subject: 'loses a record that is moved onto itself',
    views: [viewOf(script, resource)],
  });
}

function ontoAnother(script: Script, resource: Resource, call: Call): void {
  const view = viewOf(script, resource);
  const parameter = script.model.parameter(call, call.effect?.value);
  if (!view?.key || !parameter) return;
  const [source, target] = siblings(script, resource, () => ({}), 2) as [Fixture, Fixture];
  const repeats = Object.keys(call.with ?? {}).filter((label) =>
    deepEqual(call.with?.[label], call.with?.[parameter.label]),
  );
  const values = Object.fromEntries(
    [parameter.label, ...repeats].map((label) => [label, script.keyOf(target, parameter)]),
  );
  const write = script.send(
    call,
    { on: source, values },
    { ...LENIENT, name: 'copes with a key that is in use', needs: [target.keyed] },
  );
  const intact = (fixture: Fixture) => [hiding(view, fixture)?.replace('does not contain', 'contains') ?? SUCCEEDS];
  for (const fixture of [source, target])
    script.send(view, { on: fixture }, { ...afterRefusal(write), pass_criteria: intact(fixture) });
  const guess = `Should ${nameOf(call)} keep a ${resource.name} that is in its way`;
  script.send(
    view,
    { on: target },
    {
      law: 'keeps-existing',
      subject: '',
      name: 'still shows what was in the way',
      checks: write,
      if_accepted: write,
      ...promised(call, 'keeps_existing', false, intact(target), guess),
    },
  );
}

function window(script: Script, resource: Resource, view: Call, parameter: Parameter): void {
  const create = resource.create[0] as Call;
  const content = [...script.model.settersOf(create)].find(
    ([name, { kind, label }]) => kind === 'text' && label !== create.marker && placeIn(view, name),
  )?.[1];
  const lines = ['first', 'second', 'third', 'last'].map((word) => `${word} line \${RUN_ID}`);
  if (!content || !fits(content.item, concrete(lines.join('\n')))) return;
  const fixture = script.make(resource, { fill: true, values: { [content.label]: `${lines.join('\n')}\n` } });
  const [shown = '', hidden = ''] = parameter.sense === 'head' ? [lines[1], lines[2]] : [lines[2], lines[1]];
  const test = { law: 'window', subject: parameter.name, name: `shows two lines for ${parameter.label}: 2` };
  script.send(
    view,
    { on: fixture, values: { [parameter.label]: 2 } },
    { ...test, pass_criteria: [`Output contains ${quoted(shown)}`, `Output does not contain ${quoted(hidden)}`] },
  );
}
