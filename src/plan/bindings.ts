import type { JsonObject } from '../core/json.js';

/** What a generated plan tells the guard: what the user allowed, and how the server's records are reached. */
export interface PlanGuard extends Bindings {
  allow_writes?: boolean;
  include?: string[];
  /** The tools that the user's contract lists as readers, and the switches that it allows. */
  reads?: string[];
  switches?: string[];
}

/** Guesses at how a server is called. They permit nothing by themselves: the guard checks each value. */
export interface Bindings {
  calls?: CallBinding[];
  resources?: Record<string, ResourceBinding>;
}

export const PURPOSES = ['read', 'list', 'search', 'create', 'change', 'delete'] as const;

/** What the calls of one tool are for. An argument is named by its path, such as `items[*].id`. */
export interface CallBinding {
  tool: string;
  /** The arguments that select this purpose, in a tool that has several. */
  when?: JsonObject;
  does: (typeof PURPOSES)[number];
  resource?: string;
  /** The argument that names the record which the call is about. */
  key?: string;
  /** The other arguments that name existing records, each with its resource. */
  refers?: Record<string, string>;
  /** The argument in which the caller names a new record. */
  chooses?: string;
  /** The arguments that may name what is not ours: the user gave them, or they point into a catalogue. */
  foreign?: string[];
  /** The arguments that a record's handle keeps besides its `id`, by their name in the handle. */
  context?: Record<string, string>;
  /** The switches that every call has, each with its one value. */
  fixed?: JsonObject;
}

/** A call whose parameters may hold `${ITEM.id}` and the other fields of a record's handle. */
export interface CallTemplate {
  tool: string;
  parameters: JsonObject;
}

/** How the guard finds and removes the records of one kind. */
export interface ResourceBinding {
  /** What the key is called. */
  key?: string;
  read?: CallTemplate;
  list?: CallTemplate;
  /** It looks for `${RUN_ID}`. */
  search?: CallTemplate;
  /** The last call deletes, and those before it prepare that. */
  remove?: CallTemplate[];
  /** The optional booleans and enums that have been seen in a record as it reads back. */
  fields?: string[];
}

export const isWrite = (binding: CallBinding | undefined): binding is CallBinding =>
  binding?.does === 'create' || binding?.does === 'change' || binding?.does === 'delete';
