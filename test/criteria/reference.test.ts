import fc from 'fast-check';
import { Executor } from 'mcp-uat';
import { expect, it } from 'vitest';
import { startFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

// Sentences are made from a tree, and the reference reads the tree. It gives the answer of every reading, so it
// shares neither the parser nor the rules.

const KEYS = ['sku', 'bin', 'rows'];
const WORDS = ['ox', 'an ox', 'é<', 'a\\b'];
const key = fc.constantFrom(...KEYS);
const scalar = fc.constantFrom(null, true, 1, 2, '', '1', ...WORDS);
const recordOf = (value) => fc.record(Object.fromEntries(KEYS.map((name) => [name, value])), { requiredKeys: [] });
const nested = (value) =>
  fc.oneof(scalar, recordOf(value), fc.array(fc.oneof(recordOf(value), scalar), { maxLength: 3 }));
const body = recordOf(nested(fc.oneof(scalar, scalar, nested(scalar))));

const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const inside = (value) => [value, ...(typeof value === 'object' && value ? Object.values(value).flatMap(inside) : [])];
const get = (value, name) => (isRecord(value) ? value[name] : undefined);
const items = (value) => (Array.isArray(value) ? value : []);
const present = (values) => values.filter((value) => value !== undefined);

const single = fc.oneof(
  key.map((a) => ({ text: `response.${a}`, at: (root) => get(root, a) })),
  fc.tuple(key, key).map(([a, b]) => ({ text: `response.${a}.${b}`, at: (root) => get(get(root, a), b) })),
  key.map((a) => ({ text: `response.${a}[0]`, at: (root) => items(get(root, a))[0] })),
);
const plural = fc.oneof(
  fc.tuple(key, key).map(([a, b]) => ({
    text: `response.${a}[*].${b}`,
    all: (root) => items(get(root, a)).map((item) => get(item, b)),
  })),
  key.map((a) => ({ text: `response..${a}`, all: (root) => present(inside(root).map((each) => get(each, a))) })),
);

/** `holds` gives undefined for a value that the words do not apply to, which then meets neither them nor their denial. */
const sized = (value) =>
  typeof value === 'string' || (typeof value === 'object' && value) ? Object.keys(value).length : undefined;
const statement = (yes, no, holds) => ({ yes, no, holds });
const emptiness = fc.constant(
  statement('is empty', 'is not empty', (v) => (sized(v) === undefined ? undefined : sized(v) === 0)),
);
const containing = fc.constantFrom(...WORDS).map((word) =>
  statement(`contains ${JSON.stringify(word)}`, `does not contain ${JSON.stringify(word)}`, (v) => {
    if (typeof v === 'string') return v.includes(word);
    const fits = Array.isArray(v) && (v.length === 0 || v.some((item) => typeof item === 'string'));
    return fits ? v.includes(word) : undefined;
  }),
);
const predicate = fc.oneof(
  emptiness,
  containing,
  fc.constant(statement('exists', 'does not exist', (v) => v !== undefined)),
  fc.constant(statement('is a number', 'is not a number', (v) => (v === undefined ? v : typeof v === 'number'))),
  fc.constant(
    statement('matches /^\\p{Ll}/', 'does not match /^\\p{Ll}/', (v) =>
      typeof v === 'string' ? /^[a-zé]/.test(v) : undefined,
    ),
  ),
  fc.constantFrom(1, '1', 'ox').map((wanted) => {
    const choices = JSON.stringify([wanted, null]);
    const holds = (v) => (v === null || typeof v === typeof wanted ? v === null || v === wanted : undefined);
    return statement(`is one of ${choices}`, `is not one of ${choices}`, holds);
  }),
);
const signed = (predicates) =>
  fc.tuple(predicates, fc.boolean()).map(([{ yes, no, holds }, affirmed]) => ({
    text: affirmed ? yes : no,
    applies: (value) => holds(value) !== undefined,
    met: (value) => holds(value) === affirmed,
    ofAny: affirmed && yes.startsWith('contains'),
    isAbsence: no === 'does not exist' && !affirmed,
  }));

/** `readings` are the answers of all that a sentence may mean. `mayFail`: a reply of another shape is unmet. */
const clause = fc.oneof(
  fc.tuple(single, signed(predicate)).map(([path, said]) => ({
    text: `${path.text} ${said.text}`,
    readings: (root) => [said.met(path.at(root))],
    mayFail: said.isAbsence,
  })),
  fc.tuple(plural, signed(predicate)).map(([path, said]) => ({
    text: `Each ${path.text} ${said.text}`,
    readings: (root) => [
      said.isAbsence ? path.all(root).every(said.met) : path.all(root).length > 0 && path.all(root).every(said.met),
    ],
    mayFail: said.isAbsence,
  })),
  fc.tuple(plural, signed(fc.oneof(emptiness, containing))).map(([path, said]) => ({
    text: `${path.text} ${said.text}`,
    readings(root) {
      const [list, values] = [present(path.all(root)), path.all(root).filter(said.applies)];
      return [
        ...(said.applies(list) ? [said.met(list)] : []),
        ...(values.length > 0 ? [values[said.ofAny ? 'some' : 'every'](said.met)] : []),
      ];
    },
    mayFail: true,
  })),
  fc.tuple(fc.constantFrom(...WORDS), fc.boolean()).map(([word, affirmed]) => ({
    text: `Output ${affirmed ? 'contains' : 'does not contain'} ${JSON.stringify(word)}`,
    readings: (root) => [inside(root).some((each) => typeof each === 'string' && each.includes(word)) === affirmed],
  })),
);
const sentence = fc.oneof(
  { arbitrary: clause, weight: 3 },
  fc.tuple(clause, fc.constantFrom('and', 'or'), clause).map(([a, joiner, b]) => ({
    text: `${a.text} ${joiner} ${b.text}`,
    readings: (root) =>
      a.readings(root).flatMap((x) => b.readings(root).map((y) => (joiner === 'or' ? x || y : x && y))),
    mayFail: a.mayFail || b.mayFail,
  })),
);

it('meets only what holds in every reading, misses nothing that does, and decides most sentences', async () => {
  const { server } = await startFaulty();
  const seen = { true: 0, false: 0, undefined: 0 };
  const agrees = fc.asyncProperty(
    body,
    fc.array(sentence, { minLength: 1, maxLength: 40, size: 'max' }),
    async (root, sentences) => {
      const text = JSON.stringify(root).replace(/[é<]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
      const test = call(
        'say',
        { text },
        sentences.map((each) => each.text),
      );
      const { phases } = await new Executor().run(planOf([test]), server);
      for (const [i, { met, actual }] of phases[0].tests[0].criteria_results.entries()) {
        const { text: written, readings, mayFail } = sentences[i];
        const about = `${written} on ${text}: ${actual}`;
        seen[String(met)]++;
        if (met) expect(readings(root), about).not.toContain(false);
        if (met === false && !mayFail) expect(readings(root), about).not.toContain(true);
      }
    },
  );
  await fc.assert(agrees, { numRuns: 200 });
  expect(seen.true).toBeGreaterThan(500);
  expect(seen.undefined).toBeLessThan((seen.true + seen.false) / 10);
});
