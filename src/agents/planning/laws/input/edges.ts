import { markIn } from '../../../../contract/draft/values.js';
import { fieldSetBy, lastName } from '../../../../contract/notation.js';
import type { Operation, Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { mapStrings } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { escapeTemplate } from '../../../../core/template.js';
import { chosenBy } from '../../model.js';
import { inPattern, quoted } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, type Sketch, SUCCEEDS } from '../../scripts/sketch.js';
import { type Law, readBack, viewOf } from '../law.js';
import { type Edge, edgesOf, UNTAGGED } from './edge-values.js';

/** The shared record that gets such values is one that no other law reads. */
const SPOILT = 5;

/** Each bound itself, zero, false, empty text and awkward text are stored as they are, or refused. */
export const edges: Law = {
  wordings: {
    'edge-refused': {
      fault: '{tool} refuses a value of {subject} that its schema allows',
      because: 'a bound is itself allowed',
    },
    'edge-value': {
      fault: '{tool} does not keep [some values of {subject}|some values] as they are given',
      stale: '{tool} garbles [some values of {subject}|some values]',
      because: 'what is written reads back unchanged',
      wholesale: true,
    },
  },
  ofResource(resource, scenario, model) {
    const create = createOf(resource);
    const isCheap = model.isCheap(resource);
    const updated = new Set(resource.update.flatMap((call) => [...model.settersOf(call).keys()]));
    for (const call of model.unbroken([create, ...resource.update])) {
      const fields = [...model.settersOf(call)].filter(
        ([name, { label, kind }]) =>
          label !== chosenBy(call) && (call !== create || isCheap || kind === 'text' || !updated.has(name)),
      );
      for (const edge of edgesOf(model, resource, call, new Map(fields), fieldSetBy(create, create.marker)))
        scenario(`${nameOf(call)} with ${edge.name}`, (script) => check(script, resource, call, edge));
    }
  },
};

function check(script: Script, resource: Resource, call: Call, edge: Edge): void {
  const { model } = script;
  const isCreate = resource.create.includes(call);
  const fields = new Map([...model.settersOf(call)].filter(([, parameter]) => edge.values.has(parameter)));
  const view = viewOf(script, resource, [...fields.keys()][0]);
  if (!view && !edge.owed && !edge.neighbour) return;
  const on = isCreate ? undefined : script.record(resource, {}, SPOILT);
  // To clear a field that was never set shows nothing.
  const unset = [...fields].flatMap(([name, { label }]) => (on && !on.fields.has(name) ? label : []));
  if (unset.length > 0) script.premise = script.send(call, { on, fill: unset }, { ...LENIENT, name: 'comes first' });
  const old = new Map(on?.fields);
  const write = (values: How['values'], test: Partial<Sketch>) => {
    const made = on
      ? undefined
      : script.make(resource, { fill: edge.neighbour === undefined || 'plain', values }, test);
    return { fixture: (on ?? made) as Fixture, sketch: made?.made ?? script.send(call, { on, values }, test) };
  };
  const { tag } = script.draw();
  const values = Object.fromEntries(
    [...edge.values].map(([{ label }, value]) => [label, mapStrings(value, (text) => text.replace(UNTAGGED, tag))]),
  );
  const [label = ''] = Object.keys(values);
  if (edge.neighbour !== undefined)
    script.premise = write({ [label]: edge.neighbour }, copesWith(`a ${label} next to its bound`)).sketch;
  const firm = {
    mode: 'edge_case',
    name: `accepts ${edge.name}`,
    because: edge.owed,
    concern: `${resource.name} ${edge.name}`,
  } as const;
  const { fixture, sketch } = write(
    values,
    edge.owed
      ? { ...firm, pass_criteria: [tolerating(model.op(call), edge)], law: 'edge-refused', subject: lastName(label) }
      : copesWith(`${edge.name}`),
  );
  script.premise = sketch;
  const test = { law: 'edge-value', concern: `${resource.name} ${edge.concern}`, name: `shows ${edge.name}` };
  const isText = [...edge.values.values()].some((value) => markIn(value));
  const [[name = '', parameter] = []] = fields;
  const isEmptied = parameter && [edge.values.get(parameter)].flat().every((value) => value === '');
  const former = markIn(old.get(name)?.value);
  const look = (view: Call, more: Partial<Sketch>) =>
    script.check(sketch, view, fixture, { ...test, subject: name, ...more });
  if (isEmptied && view && former) look(view, { pass_criteria: [`Output does not contain ${quoted(former)}`] });
  else if (isEmptied && view?.key && isCreate) look(view, { mode: 'edge_case' });
  else if (
    !isEmptied &&
    (edge.values.get(parameter as Parameter) !== null || call.promises?.null_clears) &&
    !(isText && call.promises?.keeps_text === false)
  )
    readBack(script, fixture, sketch, {
      ...test,
      subject: fields.size === 1 ? name : undefined,
      fields: [...fields.keys()],
      views: [view],
    });
  // Whether a shared record has the new value is not known.
  for (const each of fields.keys()) on?.fields.delete(each);
}

/**
 * A rule of the business may refuse any write, so a refusal has to speak of the edge. Where the value next to it was
 * accepted, it is enough that it names no other parameter.
 */
function tolerating(op: Operation, { values, neighbour }: Edge): string {
  if (neighbour === undefined) {
    const signs = [...values].flatMap(([{ name, kind, item }, value]) =>
      kind === 'choice' ? [value] : [name, item.maxLength ?? name],
    );
    const spelt = signs.map((sign) => inPattern(escapeTemplate(asText(sign))));
    return `${SUCCEEDS} or error does not match /(?<![\\p{L}\\d])(${spelt.join('|')}|too long|allowed|one of|(in|not )?valid)(?![\\p{L}\\d])/i`;
  }
  const others = op.parameters
    .filter((parameter) => !values.has(parameter) && parameter.name.length > 2 && parameter.sense !== 'key')
    .map(({ name }) => inPattern(escapeTemplate(name)));
  return others.length === 0 ? SUCCEEDS : `${SUCCEEDS} or error matches /\\b(${others.slice(0, 12).join('|')})\\b/`;
}
