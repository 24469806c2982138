/** What a control does, with the words that interfaces use for it. Two different actions are never one element. */
const ACTIONS = [
  'save, apply, update, store, keep',
  'submit, send, confirm, ok, okay, done, finish, complete, yes',
  'cancel, discard, dismiss, close, abort, never mind, no thanks, not now',
  'delete, remove, trash, erase, destroy, bin',
  'edit, modify, change, rename, pencil',
  'add, create, new, plus',
  'sign in, log in, log on, sign on, login, signin, logon',
  'sign out, log out, log off, logout, signout',
  'sign up, register, signup, join, create account, create an account, enrol, enroll',
  'next, continue, proceed, forward',
  'previous, prev, back',
  'search, find, look up, lookup',
  'check out, checkout, buy, purchase, pay, place order',
  'view, show, reveal, open, see, details',
  'hide, collapse',
  'export, download',
  'import, upload, attach, attachment',
  'select, choose, pick',
  'reset, clear',
  'refresh, reload',
  'approve, accept, allow, agree',
  'reject, decline, deny, refuse',
  'enable, activate, turn on',
  'disable, deactivate, turn off, suspend',
  'start, begin, run, launch, play, resume',
  'stop, pause, halt',
  'copy, duplicate, clone',
  'increase, increment',
  'decrease, decrement',
  'archive',
  'restore',
  'subscribe',
  'publish',
  'print',
  'share',
  'undo',
  'redo',
];
/** Within each group, one action may be reworded as another. */
const RELATED = ['save submit next check', 'signin submit next', 'signup submit next', 'add save', 'search view'].map(
  (group) => group.split(' '),
);
const NOUNS = [
  'cart, basket, bag, trolley',
  'email, e mail, mail',
  'phone, telephone, tel, mobile',
  'settings, preferences, options',
  'help, support',
  'quantity, qty',
  'password, passphrase, pwd',
  'username, user name',
  'surname, last name, family name, lastname',
  'forename, first name, given name, firstname',
  'postcode, zip code, postal code, post code, zip',
  'city, town',
  'coupon, promo, voucher, discount',
  'shipping, delivery',
  'company, organisation, organization',
  'photo, picture, image, avatar',
  'forgot, forgotten, lost',
  'user, member, people',
  'notification, alert',
  'message, msg',
];
const CONTRASTS = [
  'on off',
  'yes no',
  'up down',
  'left right',
  'first last',
  'min max',
  'minimum maximum',
  'old new',
  'current new',
  'more less',
  'start end',
  'ascending descending',
  'billing shipping',
  'public private',
];
const FILLERS = new Set(
  'a an the to of for in on at by with from and or your my our this that me us please now s it is'.split(' '),
);

const stem = (word: string) => (word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<![su])s$/, '') : word);
const split = (text: string) =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? [];
const headOf = (line: string) => stem(split(line)[0] ?? '');
const conceptOf = (line: string) => (/^(sign|log) /.test(line) ? split(line).slice(0, 2).join('') : headOf(line));
const CONCEPTS = new Map(
  [...ACTIONS, ...NOUNS].flatMap((line) =>
    line.split(', ').map((form) => [split(form).map(stem).join(' '), conceptOf(line)]),
  ),
);
const ACTION_CONCEPTS = new Set(ACTIONS.map(conceptOf));

/** The words of a text that carry meaning, with each synonym replaced by one name for it. */
export function termsOf(text = ''): string[] {
  const all = split(text).map(stem);
  const terms: string[] = [];
  for (let at = 0; at < all.length; ) {
    const length =
      [3, 2].find((size) => at + size <= all.length && CONCEPTS.has(all.slice(at, at + size).join(' '))) ?? 1;
    const phrase = all.slice(at, at + length).join(' ');
    if (!FILLERS.has(phrase)) terms.push(CONCEPTS.get(phrase) ?? phrase);
    at += length;
  }
  return [...new Set(terms)];
}

/** A text without its case, spacing and punctuation. One that has only symbols keeps them. */
export const gist = (text = '') => split(text.toLowerCase()).join(' ') || text.trim();

/** From 0 to 1: how well one term stands for another. */
function termLikeness(a: string, b: string): number {
  if (a === b) return 1;
  if (RELATED.some((group) => group.includes(a) && group.includes(b))) return 0.6;
  if (ACTION_CONCEPTS.has(a) || ACTION_CONCEPTS.has(b)) return 0;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return short.length >= 4 &&
    long.length - short.length <= 4 &&
    long.startsWith(short.replace(/e$/, '')) &&
    !/\d/.test(long)
    ? 0.8
    : 0;
}

/** From 0 to 1: how well `term` is found among `terms`. */
export const foundIn = (terms: readonly string[], term: string) =>
  Math.max(0, ...terms.map((other) => termLikeness(term, other)));

/** From 0 to 1: how alike two texts are in meaning. Words that were added count less than words that were replaced. */
export function likeness(a: string | undefined, b: string | undefined): number {
  if (!a || !b) return 0;
  if (gist(a) === gist(b)) return 1;
  const [these, those] = [termsOf(a), termsOf(b)];
  const share = (terms: string[], others: string[]) =>
    terms.reduce((sum, term) => sum + foundIn(others, term), 0) / (terms.length || 1);
  const shares = [share(these, those), share(those, these)];
  return 0.9 * (0.6 * Math.max(...shares) + 0.4 * Math.min(...shares));
}

/** The action that a text names, if it names one. */
export const actionOf = (text: string | undefined) => termsOf(text).find((term) => ACTION_CONCEPTS.has(term));

/** Whether two captions ask for different things: Save and Cancel, Follow and Unfollow, Billing and Shipping. */
export function areOpposed(a: string | undefined, b: string | undefined, { actions = true } = {}): boolean {
  const [these, those] = [termsOf(a), termsOf(b)];
  const [mine, theirs] = [actionOf(a), actionOf(b)];
  if (actions && mine && theirs && !foundIn(those, mine) && !foundIn(these, theirs)) return true;
  const isUndoing = (action?: string) => action === 'cancel' || action === 'delete';
  if (actions && mine && theirs && isUndoing(mine) !== isUndoing(theirs)) return true;
  const [left, right] = [gist(a).split(' '), gist(b).split(' ')];
  const negates = (words: string[], others: string[]) => {
    const own = words.filter((word) => !others.includes(word));
    const lost = others.filter((word) => !words.includes(word));
    return own.some(
      (word) =>
        lost.some(
          (other) =>
            CONTRASTS.includes(`${word} ${other}`) || ['un', 'de', 'dis'].some((prefix) => word === prefix + other),
        ) ||
        (/^(not|don|never)$/.test(word) && lost.length === 0),
    );
  };
  return negates(left, right) || negates(right, left);
}
