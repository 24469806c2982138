import * as z from 'zod';
import type { Json } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { INSTALL_PEERS, ToolError } from '../errors.js';
import { defineTool, EFFECTS } from '../tool.js';
import { boundaryCases, CONSTRAINTS } from './boundaries.js';

const VALUE = z.union([z.number(), z.string()]);
const SCENARIOS = ['below_minimum', 'at_minimum', 'nominal', 'at_maximum', 'above_maximum'];

const generateTestData = defineTool({
  name: 'generate_test_data',
  title: 'Make test data',
  description:
    'Makes records that are valid against a JSON Schema and realistic for their field names and a locale. Addresses use reserved example domains. The same seed gives the same data.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    schema: z
      .record(z.string(), z.unknown())
      .describe('The JSON Schema of one record.')
      .meta({
        examples: [{ type: 'object', properties: { name: { type: 'string' }, age: { type: 'integer', minimum: 18 } } }],
      }),
    count: z.int().min(1).max(10_000).default(5),
    locale: z.string().default('en-US').describe('Such as en-US, de-DE or ja.'),
    seed: z.int().default(1),
  }),
  output: z.object({
    data: z.array(z.unknown()),
    notes: z.array(z.string()).describe('What could not be worked out.'),
  }),
  async run({ schema, count, locale: asked, seed }) {
    const [{ Records }, { faker, locale }] = await Promise.all([import('./records.js'), fakerFor(asked)]);
    const records = new Records(schema as Json, { faker, locale, seed });
    const data = Array.from({ length: count }, (_, i) => records.make(i + 1));
    const guessed = [...records.guessed].slice(0, 20).join(', ');
    return {
      data,
      notes: guessed ? [`These got ordinary words, since their names do not say what they hold: ${guessed}.`] : [],
    };
  },
});

/** The data of a locale, else of its language, else of any country with that language. English fills the gaps. */
async function fakerFor(asked: string) {
  const { allLocales, Faker } = await import('@faker-js/faker').catch(() => {
    throw new ToolError('FAKER_NOT_INSTALLED', 'Test data needs Faker, which is not installed.', INSTALL_PEERS);
  });
  const names = Object.keys(allLocales).filter((name) => name !== 'base') as (keyof typeof allLocales)[];
  const wanted = asked.trim().toLowerCase().replaceAll('-', '_');
  const [language] = wanted.split('_');
  const named = (name: string | undefined) => names.find((each) => each.toLowerCase() === name);
  const locale = named(wanted) ?? named(language) ?? names.find((name) => name.startsWith(`${language}_`));
  if (!locale) {
    throw new ToolError(
      'INVALID_INPUT',
      `There is no data for the locale "${oneLine(asked, 40)}".`,
      `Use one of: ${names.join(', ').replaceAll('_', '-')}.`,
    );
  }
  const chain = [locale, named(language) ?? 'en', 'en', 'base'] as const;
  return { locale, faker: new Faker({ locale: chain.map((name) => allLocales[name]) }) };
}

const generateBoundaryValues = defineTool({
  name: 'generate_boundary_values',
  title: 'Make boundary values',
  description:
    'Gives the values at, just inside and just outside the bounds of a number, a length or a date, and says which are valid.',
  effects: EFFECTS.computes,
  input: z.strictObject({
    field: z
      .string()
      .describe("The field's name.")
      .meta({ examples: ['age'] }),
    constraints: CONSTRAINTS.describe('At least one bound.').meta({ examples: [{ min: 18, max: 65 }] }),
    include_edges: z
      .boolean()
      .default(true)
      .describe('With false, only the bounds and the nominal value, without their neighbours.'),
  }),
  output: z.object({
    field: z.string(),
    values: z.array(VALUE),
    scenarios: z.record(z.string(), VALUE).describe(`Those that apply of: ${SCENARIOS.join(', ')}.`),
    cases: z.array(z.object({ name: z.string(), value: VALUE, valid: z.boolean() })),
  }),
  async run({ field, constraints, include_edges }) {
    const cases = boundaryCases(constraints).filter(({ name }) => include_edges || /^(at_|nominal)/.test(name));
    const scenarios = Object.fromEntries(
      cases.filter(({ name }) => SCENARIOS.includes(name)).map(({ name, value }) => [name, value]),
    );
    return { field, values: [...new Set(cases.map(({ value }) => value))], scenarios, cases };
  },
});

export const TEST_DATA_TOOLS = [generateTestData, generateBoundaryValues];
