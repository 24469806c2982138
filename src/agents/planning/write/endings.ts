import type { Lab } from '../explore/lab.js';
import type { Operation, Resource } from '../model/types.js';
import { EITHER } from '../script.js';
import { lookingAt, type View } from '../views.js';
import { gone } from './deletes.js';
import type { Desk } from './desk.js';

const ENDS = /^(cancel|archive|close|resolve|complete|finish|revoke|void|deactivate|disable|reject)$/;
const ENDED =
  /\b(cancell?ed|archived|closed|resolved|completed|done|finished|revoked|void(ed)?|inactive|disabled|rejected)\b(?!\W{1,4}(no|false|null)\b)/i;

/** A tool that ends a thing should leave a trace. It is a warning, since no reader has to show the state. */
export async function traceOfEnding(desk: Desk, op: Operation, resource: Resource): Promise<void> {
  const views = desk.views(resource);
  const view = views.find(({ single }) => single) ?? views[0];
  const aboutItself = op.noun.every((word) => resource.noun.includes(word));
  if (!desk.lab || !view || !op.target || !aboutItself || !ENDS.test(op.verb)) return;
  if (!(await changesNothing(op, resource, views, desk.lab))) return;
  const concern = `${op.label} works`;
  const thing = desk.script.fresh(resource, { apart: true });
  const { draft } = desk.test(op, { on: thing }, { name: 'accepts a call whose effect is then read', concern });
  const look = desk.look(view, thing, [], {
    name: `${op.label} changes what ${view.op.label} shows`,
    needs: [draft],
    pass_criteria: [EITHER],
    warn_criteria: [`${gone(view, thing)} or Output matches ${ENDED}`],
    concern,
  });
  desk.tidy([thing], look);
}

async function changesNothing(op: Operation, resource: Resource, views: View[], lab: Lab): Promise<boolean> {
  const thing = lab.script.fresh(resource, { apart: true });
  const read = async () => {
    const texts: (string | undefined)[] = [];
    for (const view of views) {
      const trial = await lab.run(lab.script.test(view.op, lookingAt(view, thing)).draft);
      texts.push(trial.kind === 'works' ? trial.reply.text : undefined);
    }
    return texts;
  };
  const { draft } = lab.script.test(op, { on: thing });
  for (const step of draft.needs) await lab.run(step);
  const was = await read();
  if ((await lab.run(draft)).kind !== 'works') return false;
  return (await read()).every((text, i) => text !== undefined && text === was[i]);
}
