import { parse as parseEnv } from 'dotenv';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { pastedAtStart } from '../../core/documents/pasted.js';
import { isError } from '../../core/documents/problems.js';
import { readText } from '../../core/files.js';
import type { Json } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { words } from '../../core/text.js';
import { invalid } from './invalid.js';

/** What a configuration holds, by the syntax that its name ends in. No error shows a line of it, which may hold a token. */
export async function readValue(file: string): Promise<Json | undefined> {
  const text = await readText(file, 'configuration', limits.planBytes);
  if (text.trim() === '') throw invalid(`${file} is empty, so it lists no server.`, 'Add one, or name another file.');
  const read = /\.toml$/i.test(file) ? fromToml : /\.ya?ml$/i.test(file) ? fromYaml : fromJson;
  try {
    return await read(text, file);
  } catch (thrown) {
    throw thrown instanceof RangeError ? invalid(`${file} nests too deeply.`, 'Make it flatter.') : thrown;
  }
}

export async function readEnvFile(file: string): Promise<Record<string, string>> {
  return parseEnv(await readText(file, 'envFile', limits.planBytes));
}

function broken(file: string, text: string, syntax: string, { line = 1, column = 1 }, reason: string, advice: string) {
  const there = text.split('\n')[line - 1]?.slice(column - 1) ?? '';
  const { what: why = reason, fix = advice } = pastedAtStart(there) ?? {};
  return invalid(`${file}:${line}:${column}  The configuration is not valid ${syntax} here${why && `: ${why}`}.`, fix);
}

function fromJson(text: string, file: string): Json | undefined {
  const refuse = (offset: number, why: string, fix: string) => {
    const lines = text.slice(0, offset).split('\n');
    return broken(file, text, 'JSON', { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 }, why, fix);
  };
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  for (const { offset, error } of errors) {
    const fix =
      'Check the commas, brackets and spaces, and that text is in straight double quotes. TOML and YAML need a name that ends in .toml or .yaml.';
    throw refuse(offset, words(printParseErrorCode(error)).join(' ').toLowerCase(), fix);
  }
  const jsonOf = ({ type, value, children = [], offset, length }: Node): Json => {
    // `1.10` among a server's arguments keeps its spelling.
    if (type === 'number') return text.slice(offset, offset + length);
    if (type !== 'object') return type === 'array' ? children.map(jsonOf) : value;
    const entries = new Map<string, Json>();
    for (const { children: [key, item] = [], offset: at } of children) {
      if (entries.has(key?.value)) throw refuse(at, 'a key is given twice', 'Remove one of the two.');
      if (key && item) entries.set(key.value, jsonOf(item));
    }
    return Object.fromEntries(entries);
  };
  return root && jsonOf(root);
}

function fromToml(text: string, file: string): Json {
  try {
    const table = parseToml(text, { integersAsBigInt: 'asNeeded' });
    return JSON.parse(JSON.stringify(table, (_, value) => (typeof value === 'bigint' ? String(value) : value)));
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    const why = thrown.message.replace(/^Invalid TOML document: |\n.*/gs, '');
    throw broken(
      file,
      text,
      'TOML',
      thrown,
      why,
      "Put text in straight quotes, and a path with backslashes in 'single' ones.",
    );
  }
}

async function fromYaml(text: string, file: string): Promise<Json | undefined> {
  const { readDocument } = await import('../../core/documents/document.js');
  // `1.10` among a server's arguments is text, but `disabled: True` is a switch.
  const { value, problems } = readDocument(text, file, [], (path) => !/^(dis|en)abled$/.test(String(path.at(-1))));
  const problem = problems.find(isError);
  if (problem) throw broken(file, text, 'YAML', problem, '', problem.suggestion);
  return value;
}
