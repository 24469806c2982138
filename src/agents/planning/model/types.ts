import type { Json, JsonObject } from '../../../core/json.js';
import type { Tool } from '../../../mcp/types.js';
import type { Shape } from '../../../schema/shape.js';

/** One value in a tool's arguments, however deeply it is nested. */
export interface Slot {
  /** Keys from the top of the arguments. `0` is the first item of a batch. */
  path: (string | number)[];
  name: string;
  /** The words of its name, each in the singular. */
  words: string[];
  /** Its schema as declared. */
  shape: Shape;
  /** Its schema, or that of its items when it is a list of plain values. */
  item: Shape;
  list: boolean;
  /** Every call must have it. */
  required: boolean;
  /** The object that holds it must have it. */
  requiredInParent: boolean;
  /** It names an existing thing of this resource. */
  ref?: Resource;
  /** It names a thing that the call brings into being: a key that the caller chooses, or a destination. */
  names?: Resource;
  /** What the user gave for it. */
  given?: Json;
}

export type Role = 'create' | 'read' | 'list' | 'update' | 'delete' | 'action' | 'compute' | 'setup';

/** One thing that a tool does. A tool with an `action` parameter has several. */
export interface Operation {
  tool: Tool;
  /** `create_note`, or `notes (create)`. */
  label: string;
  description: string;
  /** The arguments that select this operation, and the empty containers that every call needs. */
  fixed: JsonObject;
  /** The parameter that selects it, if the tool has several. */
  selector?: string;
  slots: Slot[];
  verb: string;
  noun: string[];
  role: Role;
  /** It seems to change nothing. */
  reads: boolean;
  /** A create that replaces what already has its key. */
  upsert: boolean;
  resource?: Resource;
  /** The slot that names the thing that it is about. */
  target?: Slot;
}

/** A kind of thing that the server keeps. */
export interface Resource {
  /** `note`, `pull request`. */
  name: string;
  noun: string[];
  /** Its things are named by paths. */
  place?: 'file' | 'directory';
  /** Some tool makes, changes or deletes its things. */
  isWritten?: boolean;
  /** The operations that make one, the simplest first. */
  creators: Operation[];
}

/** What the planner makes of a list of tools. */
export interface ServerModel {
  operations: Operation[];
  resources: Resource[];
}

/** Its job is to look, even if its tool can also write. */
export const isLooking = ({ role }: Operation) => role === 'read' || role === 'list' || role === 'compute';

/** The operation's name says no more than "get a note" or "list notes". */
export function isPrimary(op: Operation, resource: Resource): boolean {
  // A file's details are not its content.
  const details = resource.place !== undefined && /info|detail/i.test(op.label);
  return !details && op.resource === resource && op.noun.every((word) => resource.noun.includes(word));
}
