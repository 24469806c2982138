import { refuse, serve } from '../../../../bench/planted/kit.js';
import { ADD, add, DEL, drop, finder, INT, ONE, PAT, PUT, READ, S, SET, tool } from './short-forms.js';

// A name that ends in "?" is optional.
// Handlers see only declared arguments, with defaults filled in.
const phrases = [
  { key: 'nav.home', source: 'Home', max_length: 20, translations: { de: { text: 'Start', outdated: false } } },
  { key: 'cart.empty', source: 'Your cart is empty', max_length: null, translations: {} },
];
const L = ['de', 'fr', 'es', 'ja'],
  locale = ONE(...L),
  key = PAT('^[a-z][a-z0-9_.-]*$', 80),
  get = finder(phrases, 'key', (k) => `unknown key: ${k}`),
  ok = (payload) => ({ code: 0, payload });
serve({
  name: 'phrases',
  state: { phrases },
  errorBody: (msg) => ({ code: 1, msg }),
  tools: [
    tool(
      'add_key',
      'Add an English source string. max_length limits translations only.',
      ADD,
      { key, source: S(500), 'max_length?': INT(1, 500) },
      (a) =>
        phrases.some((p) => p.key === a.key)
          ? refuse('key exists')
          : ok(add(phrases, { ...a, max_length: a.max_length ?? null, translations: {} })),
    ),
    tool('get_key', 'Source and translations.', READ, { key }, (a) => ok(get(a.key))),
    tool('list_keys', 'All keys, or those lacking a translation in one locale.', READ, { 'missing_in?': locale }, (a) =>
      ok(phrases.filter((p) => !a.missing_in || !p.translations[a.missing_in])),
    ),
    tool(
      'update_source',
      'Change the source. A different text marks all translations outdated.',
      PUT,
      { key, source: S(500) },
      (a) => {
        const p = get(a.key);
        if (p.source !== a.source) for (const t of Object.values(p.translations)) t.outdated = true;
        p.source = a.source;
        return ok(p);
      },
    ),
    tool('set_translation', 'Set or replace a translation.', PUT, { key, locale, text: S(500) }, (a) => {
      const p = get(a.key);
      if (p.max_length && [...a.text].length > p.max_length) refuse(`longer than max_length ${p.max_length}`);
      p.translations[a.locale] = { text: a.text, outdated: false };
      return ok(p);
    }),
    tool('remove_translation', 'Remove one translation.', DEL, { key, locale }, (a) => {
      const p = get(a.key);
      if (!p.translations[a.locale]) refuse('no such translation');
      delete p.translations[a.locale];
      return ok(p);
    }),
    tool('delete_keys', 'Delete keys, all or none.', DEL, { keys: { ...SET(key, 50), minItems: 1 } }, (a) => {
      const r = a.keys.map(get);
      return ok({ deleted: drop(phrases, (p) => r.includes(p)) });
    }),
    tool('coverage', 'Up-to-date translations per locale.', READ, {}, () =>
      ok(
        L.map((locale) => ({
          locale,
          translated: phrases.filter((p) => p.translations[locale]?.outdated === false).length,
          total: phrases.length,
        })),
      ),
    ),
  ],
});
