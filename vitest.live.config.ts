import { defineConfig } from 'vitest/config';
import offline from './vitest.config.js';

if (!process.env.ANTHROPIC_API_KEY) {
  console.error('The live tests call Claude and cost money. Set ANTHROPIC_API_KEY to run them; npm test needs no key.');
  process.exit(2);
}

// The ordinary set-up file is left out, because it clears the key.
export default defineConfig({
  resolve: offline.resolve,
  test: { include: ['test/live/*.live.ts'], testTimeout: 600_000, hookTimeout: 90_000 },
});
