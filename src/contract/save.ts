import { existsSync } from 'node:fs';
import { readText, rewriteText } from '../core/files.js';
import type { Json, JsonObject } from '../core/json.js';
import { deepEqual, field, isObject } from '../core/json.js';
import { stringifyJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { unsealed } from '../core/seal.js';
import { REDACTED } from '../core/secrets/redaction.js';
import { checked } from './file.js';
import type { Contract, ToolRule } from './types.js';
import { CONTRACT_VERSION } from './types.js';

const HEADER =
  '# How this server is called, and what it promises. Correct it in uat.contract.yaml, or a file that --contract names.';

type Edit = (typed: JsonObject) => Json;

/** Gives tools a rule in a contract's file, which is made if need be. Its other lines and its comments stay. */
export async function saveRules(file: string, server: string, tools: readonly string[], rule: ToolRule): Promise<void> {
  const rules = Object.fromEntries(tools.map((tool) => [tool, rule]));
  await rewrite(file, (typed) => ({
    server,
    ...typed,
    tools: { ...(isObject(typed.tools) && typed.tools), ...rules },
  }));
}

/** Writes a contract, as the event `plan:contract` gives it. A file that is there changes only where its meaning does. */
export function saveContract(contract: Contract, file: string): Promise<void> {
  return rewrite(file, to(contract, true));
}

/** A contract as YAML, with the comments of the file that it was drafted from. */
export async function formatContract(contract: Contract, source?: string): Promise<string> {
  return edited(source?.endsWith('.json') ? '' : unsealed(await textOf(source)), to(contract, false), false);
}

const textOf = async (file = '') => (existsSync(file) ? readText(file, 'contract', limits.planBytes) : '');

async function rewrite(file: string, change: Edit): Promise<void> {
  const old = await textOf(file);
  const text = await edited(unsealed(old), change, file.endsWith('.json'));
  if (text !== old) await rewriteText(file, text);
}

/**
 * The change to a contract, which leaves a person's short forms and `x-` keys as they were typed. In their own file,
 * a secret that they wrote stays too.
 */
function to(contract: Contract, keepsSecrets: boolean): Edit {
  const merged = (typed: Json | undefined, meant: Json | undefined, wanted: Json): Json => {
    const isHidden = keepsSecrets && typeof wanted === 'string' && wanted.includes(REDACTED);
    if (typed !== undefined && (isHidden || deepEqual(meant, wanted))) return typed;
    if (!isObject(typed) || !isObject(wanted)) return wanted;
    return Object.fromEntries([
      ...Object.entries(typed).filter(([key]) => Object.hasOwn(wanted, key) || /^(x[-_]|[$._])/.test(key)),
      ...Object.entries(wanted).map(([key, value]) => [key, merged(field(typed, key), field(meant, key), value)]),
    ]);
  };
  return (typed) => merged(typed, checked(typed, []) as Json, contract as Json);
}

async function edited(old: string, change: Edit, isJson: boolean): Promise<string> {
  const [{ readDocument }, { editDocument }, { keepingLayout, layoutOf }] = await Promise.all([
    import('../core/documents/document.js'),
    import('../core/documents/edit.js'),
    import('../core/documents/layout.js'),
  ]);
  const text = isObject(readDocument(old).value) ? old : `${old.trimEnd() || HEADER}\ncontract: ${CONTRACT_VERSION}\n`;
  const before = readDocument(text).value as JsonObject;
  const layout = layoutOf(text);
  const written = (value: Json) =>
    isJson
      ? `${stringifyJson(value, layout.indent)}\n`
      : editDocument(text, before, value, { isTerse: true, ...layout });
  const after = written(change(before));
  const kept = keepingLayout(text, written(before), after);
  // Lines that are indented in a way of their own may not fit beside new ones.
  return text === old && deepEqual(readDocument(kept).value, readDocument(after).value) ? kept : after;
}
