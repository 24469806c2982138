// Node 20 keeps bytecode for scripts and not for modules, so each file of the command becomes a function that returns
// its exports. `src/cli/loader.ts` calls it.
import { parse } from 'acorn';

/** @typedef {import('acorn').AnyNode} Node */

/** Functions that put a quicker one in their place, and go on working. */
const REPLACES_ITSELF = ['uuid4'];

/**
 * @param {string} source A module as esbuild writes it.
 * @param {string} file
 */
export function asScript(source, file) {
  const program = parse(source, { ecmaVersion: 'latest', sourceType: 'module' });
  const textOf = (/** @type {import('acorn').Node} */ { start, end }) => source.slice(start, end);
  /** @type {Map<string, string>} */
  const exported = new Map();
  /** @type {Set<string>} */
  const assignedLater = new Set();
  let [script, copied] = ['', 0];
  /** @type {(start: number, end: number, text: string) => void} */
  const replace = (start, end, text) => {
    if (start < copied) throw new Error(`${file} was not walked in the order of its text.`);
    script += source.slice(copied, start) + text;
    copied = end;
  };

  walk(program, (node, inFunction) => {
    const { start, end } = node;
    if (node.type === 'ImportDeclaration') {
      const loaded = `require(${textOf(node.source)})`;
      const named = node.specifiers.flatMap((each) =>
        each.type === 'ImportSpecifier' ? `${textOf(each.imported)}:${each.local.name}` : [],
      );
      const whole = node.specifiers.flatMap((each) => (each.type === 'ImportSpecifier' ? [] : each.local.name));
      replace(start, end, `const ${[`{${named}}`, ...whole].map((target) => `${target}=${loaded}`)};`);
    } else if (node.type === 'ExportNamedDeclaration' && !node.source && !node.declaration) {
      for (const each of node.specifiers) exported.set(textOf(each.exported), textOf(each.local));
      replace(start, end, '');
    } else if (node.type === 'ExportDefaultDeclaration') {
      exported.set('default', '$default');
      replace(start, node.declaration.start, 'const $default=');
    } else if (node.type === 'ImportExpression') replace(start, start + 'import'.length, '$import');
    else if (node.type === 'MetaProperty' && node.meta.name === 'import') replace(start, end, '$meta');
    else if (node.type === 'AssignmentExpression' && inFunction) assignedLater.add(textOf(node.left));
    else if (node.type === 'UpdateExpression' && inFunction) assignedLater.add(textOf(node.argument));
  });
  const live = [...exported.values()].find((name) => assignedLater.has(name) && !REPLACES_ITSELF.includes(name));
  if (live) throw new Error(`${file} exports ${live} and changes it later, which its importers would not see.`);
  const fields = [...exported].map(([name, local]) => `${name}:${local}`);
  return `(function(require,$import,$meta){"use strict";${script}${source.slice(copied)};return{${fields}}})\n`;
}

/**
 * @param {Node} node
 * @param {(node: Node, inFunction: boolean) => void} visit
 */
function walk(node, visit, inFunction = false) {
  visit(node, inFunction);
  for (const value of Object.values(node))
    if (typeof value === 'object')
      for (const part of Array.isArray(value) ? value : [value])
        if (part?.type) walk(part, visit, inFunction || 'params' in node);
}
