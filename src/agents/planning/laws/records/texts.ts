import { concrete, markIn } from '../../../../contract/draft/values.js';
import { placeIn } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { deepEqual } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { afterRefusal, havingText, hiding, keyFor, quoted } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, LENIENT, REFUSED } from '../../scripts/sketch.js';
import { type Law, pair, promised, readBackOnce, viewOf } from '../law.js';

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
    for (const call of model.unbroken(resource.actions)) {
      if (call.effect?.does === 'replaces')
        scenario(`${nameOf(call)} replaces`, (script) => replacing(script, resource, call));
      if (call.effect?.does === 'replaces' && call.promises?.replaces_all)
        scenario(`${nameOf(call)} replaces all`, (script) => replacingAll(script, resource, call));
      if (call.effect?.does !== 'moves' && call.effect?.does !== 'copies') continue;
      scenario(`${nameOf(call)} moves`, (script) => moving(script, resource, call));
      scenario(`${nameOf(call)} onto itself`, (script) => ontoItself(script, resource, call));
      scenario(`${nameOf(call)} onto another`, (script) => ontoAnother(script, resource, call));
    }
    for (const view of resource.read.filter(({ shows }) => shows))
      for (const parameter of model.op(view).parameters.filter(({ sense }) => sense === 'head' || sense === 'tail'))
        scenario(`${nameOf(view)} with ${parameter.label}`, (script) => window(script, resource, view, parameter));
  },
};

function replacing(script: Script, resource: Resource, call: Call): void {
  const { value = '', field: name = '' } = call.effect ?? {};
  const view = viewOf(script, resource, name);
  if (!view) return;
  const fixture = script.make(resource, { fill: true });
  const [old, text] = [markIn(fixture.fields.get(name)?.value), `\${RUN_ID}new${SIGNS}`];
  const write = script.send(call, { on: fixture, values: { [value]: text } }, copesWith('signs in the new text'));
  const criteria = [`Output contains ${quoted(text)}`, `Output does not contain ${quoted(old ?? '')}`];
  script.check(write, view, fixture, { law: 'replacing', name: 'shows the new text', pass_criteria: criteria });
}

function replacingAll(script: Script, resource: Resource, call: Call): void {
  const name = call.effect?.field ?? '';
  const create = createOf(resource);
  const [view, label] = [viewOf(script, resource, name), script.model.settersOf(create).get(name)?.label];
  if (!view || !label || label === create.marker) return;
  const text = asText(script.fresh(create, label) ?? '');
  const on = script.make(resource, { fill: true, values: { [label]: `${text} and ${text}` } }, LENIENT);
  const write = script.send(call, { on }, copesWith('a text that is there twice', { if_accepted: on.made }));
  const owed = promised(call, 'replaces_all', [`Output does not contain ${quoted(text)}`]);
  script.check(write, view, on, { law: 'replacing-all', name: 'shows neither', ...owed });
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
  if (own) readBackOnce(script, own, write, { law: 'moving', subject: `takes the ${child.name} from its source` });
  const shown = havingText(view, fixture);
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
  const write = script.send(call, { on, values }, copesWith('one key on both sides'));
  readBackOnce(script, on, write, { law: 'moving', subject: 'loses a record that is moved onto itself' });
}

function ontoAnother(script: Script, resource: Resource, call: Call): void {
  const view = viewOf(script, resource);
  const parameter = script.model.parameter(call, call.effect?.value);
  if (!view?.key || !parameter) return;
  const [source, target] = pair(script, resource);
  const repeats = Object.keys(call.with ?? {}).filter((label) =>
    deepEqual(call.with?.[label], call.with?.[parameter.label]),
  );
  const values = Object.fromEntries(
    [parameter.label, ...repeats].map((label) => [label, script.keyOf(target, parameter)]),
  );
  const write = script.send(call, { on: source, values }, copesWith('a key that is in use', { needs: [target.keyed] }));
  for (const fixture of [source, target])
    script.send(view, { on: fixture }, { ...afterRefusal(write), pass_criteria: [havingText(view, fixture)] });
  const guess = `Should ${nameOf(call)} keep a ${resource.name} that is in its way`;
  const owed = promised(call, 'keeps_existing', [havingText(view, target)], guess);
  script.check(write, view, target, { law: 'keeps-existing', name: 'still shows what was in the way', ...owed });
}

function window(script: Script, resource: Resource, view: Call, parameter: Parameter): void {
  const create = createOf(resource);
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
