// `npm run api`: rewrites docs/reference/api.md from the built declarations, so that API changes show in review.
import { writeFileSync } from 'node:fs';
import { apiReport, readApi } from './api-report.js';

const api = readApi('.');
writeFileSync('docs/reference/api.md', apiReport(api));
for (const { specifier, exported } of api) {
  console.log(`${specifier}: ${exported.length} names`);
  for (const { name, documented } of exported) if (!documented) console.log(`  ${name} has no TSDoc`);
}
