// Reads a built package's public API with the compiler, and writes it out as Markdown.
import { existsSync, readFileSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { isIdentifier, isSourceFile } from 'typescript/ast/is';
import { API, ModuleKind, SymbolFlags } from 'typescript/sync';

/**
 * @import { Node } from 'typescript/ast'
 * @import { Program, Symbol as Named } from 'typescript/sync'
 * @typedef {{ name: string, text: string, documented: boolean }} Declared
 * @typedef {{ specifier: string, exported: Declared[], reached: Declared[] }} EntryPoint
 */

const INTRODUCTION = `# API

Every public name, with its declaration. \`npm run api\` writes this page from the built package, and a test fails when it
is out of date. To change it, change the TSDoc in \`src\`.

A type under "Reached" is part of a public declaration but cannot be imported. Name it through its owner, as in
\`RunResults['summary']\`.`;

/**
 * Each entry point's exports, and the package's other declarations that they are the first to reach.
 *
 * @param {string} root The folder of package.json.
 * @returns {EntryPoint[]}
 */
export function readApi(root) {
  const entries = entryPoints(root);
  const compiler = new API({ cwd: resolve(root) });
  try {
    const files = entries.map(({ file }) => file);
    const program = compiler.createProgram(files, { module: ModuleKind.NodeNext, types: [] });
    const { checker } = program.getProject();
    const modules = entries.map(({ specifier, file }) => {
      const module = checker.getSymbolOfSourceFile(file);
      if (!module) throw new Error(`${file} is not a module.`);
      const symbols = checker.getExportsOfModule(module);
      return { specifier, named: symbols.map((symbol) => ({ name: symbol.name, symbol: original(program, symbol) })) };
    });

    const listed = new Set(modules.flatMap(({ named }) => named.map(({ symbol }) => symbol.id)));
    return modules.map(({ specifier, named }) => {
      const found = named.map(({ symbol }) => symbol);
      for (const owner of found) {
        for (const symbol of mentionedBy(program, owner)) {
          if (!listed.has(symbol.id)) found.push(symbol);
          listed.add(symbol.id);
        }
      }
      const exported = named.map(({ name, symbol }) => declared(name, symbol));
      const reached = found.slice(named.length).map((symbol) => declared(symbol.name, symbol));
      return { specifier, exported: exported.sort(byName), reached: reached.sort(byName) };
    });
  } finally {
    compiler.close();
  }
}

/** @param {EntryPoint[]} api */
export function apiReport(api) {
  /** @param {string} text */
  const code = (text) => `\`\`\`ts\n${text}\n\`\`\``;
  const contents = api.map(({ specifier, exported }) => {
    const names = exported.map(({ name }) => `\`${name}\``).join(', ');
    return `| [\`${specifier}\`](#${specifier.replace(/[^\w-]/g, '')}) | ${names} |`;
  });
  const sections = api.flatMap(({ specifier, exported, reached }) => [
    `## ${specifier}`,
    ...exported.flatMap(({ name, text }) => [`### ${name}`, code(text)]),
    ...(reached.length > 0
      ? [`### Reached from ${specifier}`, code(reached.map(({ text }) => text).join('\n\n'))]
      : []),
  ]);
  const table = ['| Entry point | Exports |', '| --- | --- |', ...contents].join('\n');
  return `${[INTRODUCTION, table, ...sections].join('\n\n')}\n`;
}

/** @param {string} root */
function entryPoints(root) {
  /** @type {{ name: string, exports: Record<string, string | { types: string }> }} */
  const manifest = JSON.parse(readFileSync(resolve(root, 'package.json'), 'utf8'));
  return Object.entries(manifest.exports).flatMap(([path, target]) => {
    if (typeof target === 'string') return [];
    const file = resolve(root, target.types);
    if (!existsSync(file)) throw new Error(`${target.types} is missing. Build it first: npm run build`);
    return [{ specifier: posix.join(manifest.name, path), file }];
  });
}

/**
 * @param {Program} program
 * @param {Named} symbol
 */
function original(program, symbol) {
  return symbol.flags & SymbolFlags.Alias ? program.getProject().checker.getAliasedSymbol(symbol) : symbol;
}

/**
 * The package's own top-level declarations that are named in those of `owner`.
 *
 * @param {Program} program
 * @param {Named} owner
 */
function mentionedBy(program, owner) {
  /** @param {Node} node */
  const isOwn = (node) =>
    !program.isSourceFileFromExternalLibrary(node.getSourceFile()) &&
    !program.isSourceFileDefaultLibrary(node.getSourceFile());
  const topLevel = SymbolFlags.ModuleMember & ~SymbolFlags.FunctionScopedVariable;
  return program
    .getProject()
    .checker.getSymbolAtLocation(statementsOf(owner).filter(isOwn).flatMap(identifiersIn))
    .flatMap((symbol) => (symbol ? [original(program, symbol)] : []))
    .filter((symbol) => symbol.flags & topLevel && statementsOf(symbol).some(isOwn));
}

/**
 * @param {Node} node
 * @returns {Node[]}
 */
function identifiersIn(node) {
  return isIdentifier(node) ? [node] : [...node.childrenIter()].flatMap(identifiersIn);
}

/**
 * The whole statements that declare a symbol: a constant's comment and keyword are on its statement.
 *
 * @param {Named} symbol
 */
function statementsOf(symbol) {
  return symbol.declarations.flatMap((handle) => {
    /** @type {Node | undefined} */
    let node = handle.resolve();
    while (node?.parent && !isSourceFile(node.parent)) node = node.parent;
    return node?.parent ? [node] : [];
  });
}

/**
 * @param {string} name
 * @param {Named} symbol
 * @returns {Declared}
 */
function declared(name, symbol) {
  const statements = statementsOf(symbol);
  const comments = statements.map((node) => node.jsDoc?.at(-1)?.getText().trim());
  const text = statements
    .flatMap((node, index) => [comments[index] ?? [], node.getText().replace(/^(export )?(declare )?/, '')].flat())
    .join('\n')
    .replace(/^ *#private;\r?\n/gm, '')
    .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2));
  return { name, text, documented: /\w/.test(comments[0] ?? '') };
}

/**
 * @param {Declared} a
 * @param {Declared} b
 */
function byName(a, b) {
  return a.name.localeCompare(b.name, 'en') || a.text.localeCompare(b.text, 'en');
}
