// A step of the build: our own schemas as code that needs no compiling, and as files for editors.
import { mkdirSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { transformSync } from 'esbuild';

/** @param {string} module */
const load = (module) => import(pathToFileURL(`dist/${module}.js`).href);

/** @type {typeof import('../src/core/checkers.js')} */
const { AJV_OPTIONS } = await load('core/checkers');
/** @type {typeof import('../src/plan/schema.js')} */
const { PLAN_CHECK, planSchemaForEditors } = await load('plan/schema');
/** @type {typeof import('../src/results/files/schema.js')} */
const { RESULTS_CHECKS } = await load('results/files/schema');
/** @type {typeof import('../src/cli/options/settings-schema.js')} */
const { SETTINGS_CHECK } = await load('cli/options/settings-schema');

/** @type {typeof import('../src/contract/schema.js')} */
const { CONTRACT_CHECK, contractSchemaForEditors } = await load('contract/schema');

mkdirSync('dist/checkers', { recursive: true });
for (const { name, schema, options } of [
  PLAN_CHECK,
  SETTINGS_CHECK,
  CONTRACT_CHECK,
  ...Object.values(RESULTS_CHECKS),
]) {
  const ajv = new Ajv({ ...AJV_OPTIONS, ...options, code: { source: true } });
  writeFileSync(
    `dist/checkers/${name}.cjs`,
    transformSync(standalone.default(ajv, ajv.compile(schema)), { minify: true }).code,
  );
}

/** An editor should point at a misspelt key, as mcp-uat does. */
const closed = (/** @type {string} */ _key, /** @type {Record<string, unknown> | null} */ node) =>
  node?.type === 'object' && node.properties
    ? { patternProperties: { '^(x[-_]|[$._])': {} }, additionalProperties: false, ...node }
    : node;

mkdirSync('dist/schemas', { recursive: true });
for (const [name, title, schema] of /** @type {const} */ ([
  ['plan', 'An mcp-uat plan', planSchemaForEditors()],
  ['config', 'uat.config.yaml', SETTINGS_CHECK.schema],
  ['contract', 'uat.contract.yaml', contractSchemaForEditors()],
])) {
  const document = { $schema: 'http://json-schema.org/draft-07/schema#', title, ...schema };
  writeFileSync(`dist/schemas/${name}.schema.json`, `${JSON.stringify(document, closed, 2)}\n`);
}
