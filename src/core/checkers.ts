import { createRequire } from 'node:module';
import type { Options, ValidateFunction } from 'ajv';

/** One of our own schemas, with the name under which the build saves it as code. */
export interface OwnSchema {
  name: string;
  schema: object;
  options?: Options;
}

/** What every one of them is compiled with. */
export const AJV_OPTIONS: Options = { verbose: true, meta: false, validateSchema: false };

const require = createRequire(import.meta.url);
const made = new Map<string, ValidateFunction>();

/** The check of one of our own formats. Compiling takes longer than a short run, so the build has done it. */
export function checkerOf<T>({ name, schema, options }: OwnSchema): ValidateFunction<T> {
  const check = made.get(name) ?? built(name) ?? compiled(schema, options);
  made.set(name, check);
  return check as ValidateFunction<T>;
}

/** Documents that this process has made or checked, and that no user's code has held since. */
export const vouchedFor = new WeakSet<object>();

function built(name: string): ValidateFunction | undefined {
  try {
    return require(`../checkers/${name}.cjs`);
  } catch {
    return undefined; // This is the source, and not a build.
  }
}

function compiled(schema: object, options: Options | undefined): ValidateFunction {
  const { Ajv } = require('ajv') as typeof import('ajv');
  return new Ajv({ ...AJV_OPTIONS, ...options }).compile(schema);
}
