import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { apiReport, readApi } from '../scripts/api-report.js';
import { inProject, workspace } from './support/cli.js';

const api = readApi(inProject('.'));

it('has the public API in docs/reference/api.md', () => {
  const advice = 'The public API has changed. If you meant that, run: npm run api';
  expect(readFileSync(inProject('docs/reference/api.md'), 'utf8'), advice).toBe(apiReport(api));
});

it('has TSDoc on every exported name', () => {
  const undocumented = api.flatMap(({ specifier, exported }) =>
    exported.filter(({ documented }) => !documented).map(({ name }) => `${name} of ${specifier}`),
  );
  expect(undocumented).toEqual([]);
});

it('follows re-exports to the types that they reach, and notices a missing comment', () => {
  const { cwd, write } = workspace();
  write('package.json', { name: 'shop', type: 'module', exports: { '.': { types: './index.d.ts' } } });
  write('index.d.ts', "export { buy, type Cart as Basket, LIMIT } from './cart.js';");
  write('price.d.ts', 'export type Price = number;\nexport type Unused = string;');
  write(
    'cart.d.ts',
    `import type { Price as Cost } from './price.js';
    interface Line { cost: Cost; parts: Line[]; at: Date }
    export interface Cart { lines: Line[] }
    /** Pays. */
    export declare function buy<T extends Cart>(cart: T): Promise<T>;
    /** The most lines. */
    export declare const LIMIT = 3;`,
  );
  expect(readApi(cwd)).toMatchObject([
    {
      specifier: 'shop',
      exported: [
        { name: 'Basket', documented: false },
        { name: 'buy', documented: true },
        { name: 'LIMIT', documented: true, text: '/** The most lines. */\nconst LIMIT = 3;' },
      ],
      reached: [{ name: 'Line' }, { name: 'Price', text: 'type Price = number;' }],
    },
  ]);
});
