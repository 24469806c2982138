import { stringifyJson } from '../../../core/json-text.js';
import { fits } from '../../../schema/sample.js';
import { about, isNumeric } from '../model/slots.js';
import type { Operation } from '../model/types.js';
import { EITHER, SUCCEEDS } from '../script.js';
import { isMarked } from '../values.js';
import type { Desk } from './desk.js';

/** A reader that can return the first or last lines of a text returns just those. */
export function lineWindows(desk: Desk, op: Operation): void {
  const view = desk.views(op.resource).find((each) => each.op === op && each.single);
  if (!view || !op.resource || !desk.knowledge.makerOf(op.resource)) return;
  for (const slot of op.slots.filter(isNumeric)) {
    const end = /\b(first|last) (n |\w+ )?lines\b/i.exec(about(slot))?.[1]?.toLowerCase();
    const thing = end ? desk.script.thingFor(op.resource, 'seed', 0) : undefined;
    const content = [...(thing?.call.values.values() ?? [])].find((value) => isMarked(value) && value.includes('\n'));
    const lines =
      typeof content === 'string'
        ? content
            .trimEnd()
            .split('\n')
            .map((line) => stringifyJson(line))
        : [];
    if (lines.length < 3) continue;
    const fields = { mode: 'edge_case' as const, concern: `${slot.name} counts lines` };
    const pass_criteria = [
      SUCCEEDS,
      `Output contains ${lines.at(end === 'first' ? 0 : -1)}`,
      `Output does not contain ${lines[1]}`,
    ];
    desk.test(
      op,
      { on: thing, values: [[slot, 1]] },
      { ...fields, name: `returns just the ${end} line for ${slot.name} 1`, pass_criteria },
    );
    if (!fits(slot.item, 0)) continue;
    const warn_criteria = [`Returns error response or Output does not contain ${lines[1]}`];
    desk.test(
      op,
      { on: thing, values: [[slot, 0]] },
      { ...fields, name: `returns no line for ${slot.name} 0`, pass_criteria: [EITHER], warn_criteria },
    );
  }
}
