import { field, isObject, type Json } from './json.js';

// For documents that another program wrote: a value of the wrong type reads as an empty one.

export const textOf = (value: unknown) => (typeof value === 'string' ? value : '');

export const itemsOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

export const entriesOf = (value: unknown) => Object.entries(isObject(value) ? value : {});

export const textAt = (holder: unknown, key: string) => textOf(field(holder, key));

export const itemsAt = (holder: unknown, key: string) => itemsOf(field(holder, key));

export const objectsIn = (value: Json | undefined) => itemsOf(value).filter(isObject);

export const objectsAt = (holder: unknown, key: string) => objectsIn(field(holder, key));
