import { words } from '../text.js';

/** What a name says of its value. `key` and its like are `likely`: they also name things that open nothing. */
export type Naming = 'secret' | 'likely' | 'setting' | 'nothing';

const oneOf = (list: string) => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})s?$`);

const SECRET = oneOf(`
  .*(password|passwd|passphrase|passcode|secret|credential).* .*(token|pwd) (db|pg|user|admin|root|smtp)?pass
  (api|access|private|master|licen[cs]e|signing|encryption)key pw pat pin otp creds? authorization bearer jwt mnemonic`);
const LIKELY = oneOf('.*key o?auth cookie session signature sig salt private dsn');
const SETTING = oneOf(`
  mode level log env environment profile format type transport protocol scheme method provider driver backend model
  version region zone tz timezone lang language locale encoding host hostname port timeout ttl interval delay ms seconds
  limit size count retries workers enabled disabled required name prefix status tool toolset
  file path dir directory folder root url uri endpoint`);
/** `MAX_TOKENS`, `--no-auth`, `sort_key` and `page_token` are about secrets, or about something else. */
const QUALIFIER = oneOf(`
  max min no use skip require enable disable sort primary foreign partition cache idempotency issue public
  page next continuation`);

/** The last word is what the value is: `DB_PASS` holds a secret, and `TOKEN_FILE` a setting. */
export function namingOf(name: string): Naming {
  const all = words(name).map((word) => word.replace(/\d+$/, ''));
  if (SETTING.test(all.at(-1) ?? '')) return 'setting';
  const heads = all.flatMap((word, i) => {
    const before = all[i - 1] ?? '';
    return QUALIFIER.test(before) ? [] : [word === 'key' ? before + word : word];
  });
  if (heads.some((word) => SECRET.test(word))) return 'secret';
  return heads.some((word) => LIKELY.test(word)) ? 'likely' : 'nothing';
}

/** Whether a name may be that of a secret. */
export const namesSecret = (name: string) => ['secret', 'likely'].includes(namingOf(name));
