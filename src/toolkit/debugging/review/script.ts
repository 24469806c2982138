import { Dialect } from '../dialect.js';
import { type Block, SCRIPT_RULES, type Script } from './script-rules.js';
import { Source } from './source.js';
import type { Review } from './suggestion.js';

/** Reviews a Playwright test. It is read, never run. */
export function reviewScript(text: string, language: Dialect['language']): Review {
  const source = new Source(text, language);
  const dialect = new Dialect(language, { awaits: language === 'javascript' || /\basync def /.test(source.code) });
  const blocks = language === 'python' ? pythonBlocks(source) : javascriptBlocks(source);
  const at: Script['at'] = (index, type, reason, code) => ({ type, line: source.lineAt(index), reason, code });
  return {
    tests: blocks
      .filter(({ isTest }) => isTest)
      .map(({ name, start, end }) => ({ name, line: source.lineAt(start), end: source.lineAt(end - 1) })),
    suggestions: SCRIPT_RULES.flatMap((rule) => rule({ source, dialect, blocks, at })),
    waitCode: (locator) => dialect.expect(dialect.locator(locator), 'toBeVisible'),
  };
}

function javascriptBlocks(source: Source): Block[] {
  const tests = source.find(/(?<![\w.$])(?:test|it)(?:\.(?:only|fail))?\((?=\s*")/g).map(({ 0: call, index }) => {
    const open = index + call.length - 1;
    return { name: source.firstString(open) ?? '', start: index, end: source.after(open), isTest: true, isAsync: true };
  });
  const functions = source
    .find(/\bfunction (\w+) ?\(|\b(?:const|let) (\w+) = (?:async )?\(/g)
    .map(({ 0: head, 1: named, 2: bound, index }) => {
      const from = source.after(index + head.length - 1);
      const opens = /^[^{;\n]*\{/.exec(source.code.slice(from, from + 200))?.[0];
      const end = opens ? source.after(from + opens.length - 1) : source.code.indexOf(';', from);
      return { name: named ?? bound ?? '', start: index, end, isTest: false, isAsync: true };
    });
  return [...tests, ...functions];
}

function pythonBlocks(source: Source): Block[] {
  return source
    .find(/^([ \t]*)(async )?def (\w+)\(/gm)
    .map(({ 0: head, 1: indent = '', 2: async, 3: name = '', index }) => {
      // A lone quote is the end of a string of several lines, which may stand at any depth.
      const dedent = new RegExp(String.raw`^[ \t]{0,${indent.length}}[^\s")\]}]`, 'gm');
      dedent.lastIndex = source.after(index + head.length - 1);
      const end = dedent.exec(source.code)?.index ?? source.code.length;
      const isFixture = /@[\w.]*fixture.*\s*$/.test(source.before(index, 200));
      return { name, start: index, end, isTest: name.startsWith('test') && !isFixture, isAsync: Boolean(async) };
    });
}
