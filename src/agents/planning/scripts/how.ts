import type { Draw } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Resource } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import type { Model } from '../model.js';
import type { Fixture, Sketch } from './sketch.js';

/** What one call is to be like. All that is left out is as the contract has it. */
export interface How {
  /** The record that it is about, or whose parents it takes. */
  on?: Fixture;
  /** The records to put it under. */
  under?: Fixture[];
  /** Values by parameter. `undefined` leaves one out. */
  values?: Record<string, Json | undefined>;
  /** The optional parameters to give a fresh value. `true` is every field, and `plain` all but the choices. */
  fill?: true | 'plain' | string[];
  /** Given for a call that only comes first. If true, its amounts are larger than any that a later call takes. */
  ample?: boolean;
  /** The parents of `under` are used although they have such a child. */
  crowds?: boolean;
}

/** What all the scripts of one plan share: the records that are made once, since they cannot be removed. */
export interface Commons {
  model: Model;
  seed: number;
  seeds?: Writer;
  shared: Map<string, Fixture>;
  /** While confirming, every parent is shared, for as long as it lives. */
  lives?(fixture: Fixture): boolean;
}

/** What a script does for the code that fills in its calls. */
export interface Writer {
  readonly model: Model;
  readonly sketches: Sketch[];
  record(resource: Resource, how?: How, nth?: number): Fixture;
  make(resource: Resource, how?: How): Fixture;
  draw(use?: Draw['use']): Draw;
  keyOf(fixture: Fixture, parameter?: Parameter): string;
}
