import { expect, it } from 'vitest';
import { replaceTokens } from '../../src/core/secrets/token-shapes.js';

const REST = 'Q7'.repeat(20);
const OPENINGS = `ghp_ github_pat_ glpat- xoxb- xapp- sk- sk_live_ whsec_ AKIA ASIA AIza ya29. GOCSPX- npm_ hf_ pypi-AgE
  SG.${'a'.repeat(16)}. ntn_ lin_api_ shpat_ dop_v1_ dckr_pat_ eyJabcdefgh.`.split(/\s+/);

it.each([
  ...OPENINGS.map((opening) => [opening + REST, '#']),
  [`Bearer ${REST}`, 'Bearer #'],
  [`x://me:${REST}@host`, 'x://me:#@host'],
  [`-----BEGIN PRIVATE KEY-----${REST}`, '#'],
])('finds %s with no other mark near it', (token, hidden) => {
  expect(replaceTokens(`(${token})`, () => '#')).toBe(`(${hidden})`);
});
