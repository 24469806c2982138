// Runs the client scenarios of an installed @modelcontextprotocol/conformance, one at a time.
// See docs/reference/connecting.md.
import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Optional extensions that mcp-uat does not offer. */
const NOT_OURS = /^(auth\/(cross-app-access|enterprise-managed|dpop|wif-)|sep-2640-)/;

const [folder, pattern = ''] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run test:conformance -- <folder where the suite is installed> [pattern of scenarios]');
  process.exit(2);
}
const suite = join(resolve(folder), 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const cwd = fileURLToPath(new URL('.', import.meta.url));
/** @param {string[]} args */
const conformance = (...args) => spawnSync(process.execPath, [suite, ...args], { cwd, encoding: 'utf8' });

const list = conformance('list', '--client');
const scenarios = [...list.stdout.matchAll(/^ {2}- (\S+) \[(.*)\]/gm)].filter(([, name = '']) => name.match(pattern));
if (scenarios.length === 0) {
  console.error(`The suite lists no such scenario. It needs Node 22.\n${list.stderr}`);
  process.exit(2);
}
let [passed, total] = [0, 0];
for (const [, name = '', revisions = ''] of scenarios) {
  if (NOT_OURS.test(name)) {
    console.log(`n/a  ${name}`);
    continue;
  }
  // A scenario of both eras is run in each.
  const eras = revisions.endsWith('2025-11-25,2026-07-28') ? ['2025-11-25', '2026-07-28'] : [''];
  const failures = eras
    .map((era) =>
      conformance('client', '--command', 'node client.js', '--scenario', name, ...(era ? ['--spec-version', era] : [])),
    )
    .filter(({ status }) => status !== 0);
  console.log(`${failures.length > 0 ? 'FAIL' : 'pass'} ${name}`);
  for (const { stdout, stderr } of failures) console.error(stdout + stderr);
  total++;
  if (failures.length === 0) passed++;
}
console.log(`${passed} of ${total} passed; ${scenarios.length - total} do not apply.`);
process.exitCode = passed === total ? 0 : 1;
