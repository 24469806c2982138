import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path: string) => fileURLToPath(new URL(`./src/${path}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^mcp-uat$/, replacement: source('index.ts') },
      { find: /^mcp-uat\/bullmq$/, replacement: source('fleet/bullmq.ts') },
      { find: /^mcp-uat\/testing$/, replacement: source('testing/index.ts') },
      { find: /^mcp-uat\/toolkit$/, replacement: source('toolkit/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/bundle-servers.ts'],
    setupFiles: ['test/support/environment.ts'],
    // Loading the library anew for each file would take two minutes in all.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    // Tests mostly wait for other processes, and on two cores the default is a single worker.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
