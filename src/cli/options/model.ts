import { claude } from '../../claude/claude.js';
import type { Model } from '../../claude/model.js';
import { usageError } from '../../core/options.js';
import type { Flags } from './options.js';

const models = new WeakMap<Flags, Model>();

/** Claude, if the flags ask for it. All the roles of one command get the same one, and so share its budget. */
export function modelFrom(flags: Flags): Model | undefined {
  if (!(flags.claude || flags.model || flags.driver === 'claude')) {
    const stray = (['budget', 'charter'] as const).find((name) => flags[name] !== undefined);
    if (stray) throw usageError(`--${stray} is for Claude.`, 'Add --claude.');
    return undefined;
  }
  const model = models.get(flags) ?? claude({ model: flags.model, budgetUsd: flags.budget });
  models.set(flags, model);
  return model;
}
