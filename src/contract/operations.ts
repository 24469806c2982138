import { field, type Json, type JsonObject } from '../core/json.js';
import type { HttpOperation, Tool } from '../mcp/types.js';
import { shapeOf } from '../schema/shape.js';
import type { Shape } from '../schema/types.js';
import type { Call } from './types.js';

/** A tool, or one of the things that a tool with an `action` parameter does. */
export interface Operation {
  tool: Tool;
  action?: string;
  name: string;
  /** The arguments that select it. */
  when: JsonObject;
  /** They are optional, so they are a switch to the guard. */
  isSwitched?: boolean;
  parameters: Parameter[];
  /** What its words suggest that it does. Only calls confirm that. */
  guess?: Guess;
  /** What it seems to be about, as stems, and as a name for people. */
  noun: string;
  title: string;
  /** Its words say that it changes nothing, or that it does. Neither permits a call. */
  sounds?: 'reads' | 'writes';
  /** What makes it too dangerous to call unless the user names it. */
  hazard?: string;
  /** The parameter whose value an API's paths then know the new record by. */
  chooses?: string;
  /** The only operations of an API that may list what it makes. */
  listers?: Operation[];
}

/** `put` makes a record or replaces it. `wipe` deletes without a key. */
export type Guess =
  | 'create'
  | 'put'
  | 'append'
  | 'read'
  | 'list'
  | 'search'
  | 'update'
  | 'delete'
  | 'wipe'
  | 'move'
  | 'copy'
  | 'act'
  | 'compute';

/** One value that a tool takes, however deep in its arguments. */
export interface Parameter {
  /** Calls have shown that it names a record which is there already. */
  refers?: boolean;
  name: string;
  path: (string | number)[];
  /** Its path, with `[*]` for the items of a list. */
  label: string;
  shape: Shape;
  /** The shape of one item, if it is a list of plain values. Otherwise the same as `shape`. */
  item: Shape;
  list: boolean;
  required: boolean;
  /** It is required once the object that holds it is sent. */
  needed: boolean;
  /** `text` is free, so it can carry the marker. */
  kind: 'text' | 'formatted' | 'moment' | 'number' | 'flag' | 'choice' | 'other';
  format?: string;
  /** What its name suggests. */
  sense?: Sense;
  /** The user's value. */
  given?: Json;
  /** Where an API takes it as text. */
  place?: HttpOperation['places'][string];
  /** What makes the record that it names, and which field of that it takes, by an API's paths and links. */
  makers?: Operation[];
  keyField?: string;
}

export type Sense =
  | 'key'
  | 'path'
  | 'folder'
  | 'label'
  | 'long'
  | 'query'
  | 'size'
  | 'offset'
  | 'page'
  | 'cursor'
  | 'sort'
  | 'order'
  | 'low'
  | 'high'
  | 'old'
  | 'revision'
  | 'state'
  | 'control'
  | 'secret'
  | 'head'
  | 'tail';

const shapes = new WeakMap<Tool, Shape>();

/** A tool's input schema, read once. */
export function inputOf(tool: Tool): Shape {
  const shape = shapes.get(tool) ?? shapeOf(tool.inputSchema);
  shapes.set(tool, shape);
  return shape;
}

export const parameterOf = ({ parameters }: Operation, label: string | undefined) =>
  parameters.find((parameter) => parameter.label === label);

/** The path of the list of objects that a parameter is in, if it is in one. */
export function batchOf({ path }: Parameter): Parameter['path'] | undefined {
  return path.includes(0) ? path.slice(0, path.indexOf(0)) : undefined;
}

export const requiredOf = ({ parameters }: Pick<Operation, 'parameters'>) =>
  parameters.filter(({ required }) => required);

export const isRequiredKey = ({ required, sense }: Parameter) => required && sense === 'key';

/** Whether it is a number that counts or measures something. */
export const isAmount = ({ kind, sense }: Parameter) => kind === 'number' && sense !== 'key';

/** Whether a call says what a parameter is to be: its own key, a value, or what another call gives. */
export const isBound = (call: Call, { label }: Parameter) =>
  label === call.key || field(call.with, label) !== undefined || field(call.takes, label) !== undefined;

/** Whether neither the call nor the user says so, and the value is ours to choose. */
export const isOpen = (call: Call, parameter: Parameter) => parameter.given === undefined && !isBound(call, parameter);
