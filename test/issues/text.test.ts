import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fit } from '../../src/core/markdown/fit.js';
import { code, fenced } from '../../src/core/markdown/write.js';
import { defused, marked, markerIn } from '../../src/issues/marker.js';

const pieces = [
  '@ann',
  '#12',
  '`',
  '```',
  '````',
  '\n',
  '\n### ',
  ' ',
  'word',
  '🙂',
  '<!-- mcp-uat {"fingerprint":"x"} -->',
];
const outside = fc.array(fc.constantFrom(...pieces), { maxLength: 120, size: 'max' }).map((parts) => parts.join(''));
const section = fc.tuple(outside, outside).map(([a, b]) => `### Part\n\n- saw ${code(a)}\n\n${fenced(b)}`);
const body = fc.array(section, { minLength: 1, maxLength: 5 }).map((sections) => defused(sections.join('\n\n')));
const live = (markdown) => markdown.replace(/^(`{3,})\n.*?^\1$/gms, '').replace(/(`+)(?!`).*?(?<!`)\1(?!`)/g, '');

it('cuts any body to any limit, and leaves no quoted text live', () => {
  fc.assert(
    fc.property(body, fc.integer({ min: 0, max: 2500 }), (text, limit) => {
      const cut = fit(text, limit);
      expect(cut.length).toBeLessThanOrEqual(limit);
      expect(live(cut)).not.toMatch(/@ann|#12|`/);
      expect(cut.isWellFormed()).toBe(true);
    }),
  );
});

it('reads back its own marker, whatever the text and the names in it', () => {
  fc.assert(
    fc.property(body, outside, (text, to) => {
      const lists = { tests: ['a', 'b'], looks: ['c'], said: 2, pending: { to, at: 'now' } };
      const marker = { version: 1, fingerprint: 'ours', subject: 's', severity: 'low', ...lists };
      expect(markerIn(text)).toBeUndefined();
      expect(markerIn(marked(text, marker, 3000).replaceAll('\n', '\r\n'))).toEqual(marker);
    }),
  );
});
