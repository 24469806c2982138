import fc from 'fast-check';

// No test may reach a live service with this machine's credentials.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|GITHUB_|GH_|GITEA_)/.test(name)) delete process.env[name];
}

fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 20261225), numRuns: 300 });
