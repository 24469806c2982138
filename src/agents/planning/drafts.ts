import type { Json, JsonObject } from '../../core/json.js';
import { words } from '../../core/text.js';
import type { TestCase } from '../../plan/types.js';
import type { Operation, Resource, Slot } from './model/types.js';

/** A test before it has an id. One with no `execution_mode` is set-up, and is kept only if another test needs it. */
export interface Draft extends Omit<TestCase, 'id' | 'needs'> {
  needs: Draft[];
  /** The guard would not send it, so the plan leaves it out, with all that needs it. */
  withheld?: boolean;
}

/** A call with all its arguments chosen. */
export interface Call {
  op: Operation;
  parameters: JsonObject;
  values: Map<Slot, Json>;
  /** The things that its slots name. */
  things: Map<Slot, Thing>;
  needs: Draft[];
  /** The text that a thing made by this call is known by, and the slot that holds it. */
  label?: { text: string; slot: Slot };
  /** The folder of ours that a new file goes into. */
  container?: Thing;
}

/** Something that the plan makes on the server. */
export interface Thing {
  resource: Resource;
  /** The variable that holds its id or key. */
  variable: string;
  /** The call that made it, and that call's test. */
  call: Call;
  madeBy: Draft;
  /** What has been done to it, for operations that need that first. */
  done: Map<Operation, Draft>;
}

/** `NOTE`, `PULL_REQUEST`. */
export function constantName(text: string): string {
  if (/^[a-z]+( [a-z]+)*$/.test(text)) return text.toUpperCase().replaceAll(' ', '_');
  const name = words(text)
    .join('_')
    .replace(/[^a-z\d_]/g, '')
    .toUpperCase();
  return /^[A-Z]/.test(name) ? name : `V_${name}`;
}

/** The things that this one belongs to, nearest first. */
export function ancestorsOf(thing: Thing): Thing[] {
  const parents = [...thing.call.things.values(), ...(thing.call.container ? [thing.call.container] : [])];
  return [...parents, ...parents.flatMap(ancestorsOf)];
}
