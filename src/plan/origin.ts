import type { Plan } from './types.js';

/** The file that a plan object was last read from or saved to. It is kept beside the plan, which stays plain data. */
export const planFiles = new WeakMap<Plan, string>();
