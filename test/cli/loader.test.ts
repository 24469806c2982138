import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { asScript } from '../../scripts/as-script.js';
import { Engine } from '../../src/cli/engine.js';
import { Loader } from '../../src/cli/loader.js';
import { tempFolder } from '../support/plans.js';

function bundle() {
  const folder = tempFolder();
  const cache = join(folder, 'bytecode');
  const write = (name: string, source: string) => writeFileSync(join(folder, name), asScript(source, name));
  write('word.js', 'var word = "one"; export { word };');
  write(
    'main.js',
    'import { word as w } from "./word.js"; import { sep } from "node:path"; var say = () => w + sep; export { say };',
  );
  const run = () => {
    const loader = new Loader(pathToFileURL(`${folder}/`), pathToFileURL(cache), new Engine());
    const said = (loader.load('./main.js') as { say(): string }).say().slice(0, -1);
    loader.keep();
    return said;
  };
  return { folder, cache, write, run };
}

describe("the command's bytecode", () => {
  it('is saved once', () => {
    const { cache, run } = bundle();
    run();
    const { ino } = statSync(cache);
    expect(run()).toBe('one');
    expect(statSync(cache).ino).toBe(ino);
  });

  it('is not used for a file that has changed, even to the same length', () => {
    const { folder, write, run } = bundle();
    run();
    write('word.js', 'var word = "two"; export { word };');
    utimesSync(join(folder, 'word.js'), 1, 1);
    expect(run()).toBe('two');
  });

  it.each<[string, (bytes: Buffer) => Buffer | string]>([
    ['cut short', (bytes) => bytes.subarray(0, -9)],
    ['something else', () => 'null\n'],
    ["another Node's", (bytes) => Buffer.from(bytes.toString('latin1').replace(process.version, 'v1'), 'latin1')],
  ])('is made again if it is %s', (_, damage) => {
    const { cache, run } = bundle();
    run();
    writeFileSync(cache, damage(readFileSync(cache)));
    const { ino } = statSync(cache);
    expect(run()).toBe('one');
    expect(statSync(cache).ino).not.toBe(ino);
  });

  it('is done without if it cannot be written', () => {
    const { folder, cache, run } = bundle();
    mkdirSync(cache);
    expect(run()).toBe('one');
    expect(readdirSync(folder).sort()).toEqual(['bytecode', 'main.js', 'word.js']);
  });
});

it('refuses to build a module whose export changes later', () => {
  expect(() => asScript('var n = 0, next = () => n++; export { n, next };', 'a.js')).toThrow('exports n');
});
