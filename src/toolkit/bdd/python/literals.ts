import { words } from '../../../core/text.js';

/** Any text as a Python string. JSON's escapes mean the same in Python. */
export function literal(text: string): string {
  const json = JSON.stringify(text);
  return text.includes('"') && !text.includes("'") ? `'${json.slice(1, -1).replaceAll('\\"', '"')}'` : json;
}

/** The ASCII words of `text` in snake case, or `fallback` when it has none that can start a name. */
export function identifier(text: string, fallback: string): string {
  const name = words(text.normalize('NFKD').replace(/\p{M}/gu, ''))
    .filter((word) => /^[a-z\d]+$/.test(word))
    .join('_')
    .slice(0, 60)
    .replace(/_$/, '');
  return /^[a-z]/.test(name) ? name : [fallback, name].filter(Boolean).join('_');
}
