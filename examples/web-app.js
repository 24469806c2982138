// A small expenses app to try the toolkit on. Sign in with any address and the password "correct horse".
//
//   node examples/web-app.js [port]
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

export const PASSWORD = 'correct horse';

/**
 * What a release can do to the app: `redesigned` changes its markup and wording but not what it does, `noSubmit` loses
 * a button, and `wrongTotal` miscounts.
 *
 * @typedef {{ redesigned?: boolean, noSubmit?: boolean, wrongTotal?: boolean }} Release
 * @typedef {{ what: string, amount: number, category: string }} Claim
 */

/** @param {string} raw */
const escaped = (raw) => raw.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * @param {string} title
 * @param {string} body
 */
const page = (title, body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
<style>body { font: 16px system-ui; max-width: 30rem; margin: 3rem auto } label, button { display: block; margin: .7rem 0 }</style>
<main><h1>${title}</h1>${body}</main></html>`;

/**
 * @param {Release} release
 * @param {string} problem
 */
function signIn({ redesigned }, problem = '') {
  const form = redesigned
    ? `<div class="css-1x9k2ab"><label for="f-81a">Email address</label><input id="f-81a" name="email" type="email"></div>
       <div class="css-1x9k2ab"><label for="f-81b">Password</label><input id="f-81b" name="password" type="password"></div>
       <footer><button class="css-77qe1z">Log in</button></footer>`
    : `<label>Email <input data-testid="email" name="email" type="email"></label>
       <label>Password <input data-testid="password" name="password" type="password"></label>
       <button data-testid="sign-in">Sign in</button>`;
  return page(
    'Sign in',
    `${problem && `<p role="alert">${problem}</p>`}<form method="post" action="/login">${form}</form>`,
  );
}

/**
 * @param {Release} release
 * @param {Claim[]} claims
 */
function expenses({ redesigned, noSubmit, wrongTotal }, claims) {
  const total = claims.reduce((sum, { amount }) => sum + amount * (wrongTotal ? 10 : 1), 0);
  const submit = redesigned
    ? '<button class="css-77qe1z">Submit this claim</button>'
    : '<button data-testid="submit">Submit claim</button>';
  return page(
    'Expenses',
    `<form method="post" action="/expenses">
      <label>Description <input name="what" required></label>
      <label>Amount <input name="amount" type="number" required></label>
      <label>Category <select name="category"><option value="meals">Meals<option value="travel">Travel</select></label>
      <label><input name="receipt" type="checkbox" required> I have a receipt</label>
      ${noSubmit ? '' : submit}<button type="reset">Cancel</button>
    </form>
    <ul aria-label="Claims">${claims.map(({ what, category }) => `<li>${escaped(`${what} (${category})`)}</li>`).join('')}</ul>
    <p id="total" role="status">Total: ${total}</p>`,
  );
}

/** Serves the app on loopback. Each sign-in starts with no claims. Change `release` at any time. */
export async function startApp(port = 0) {
  /** @type {Release} */
  const release = {};
  /** @type {Map<string, Claim[]>} */
  const sessions = new Map();
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const claims = sessions.get(/session=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1] ?? '');
    const show = (/** @type {string} */ html, status = 200) =>
      response.writeHead(status, { 'content-type': 'text/html' }).end(html);
    const go = (/** @type {string} */ location, headers = {}) =>
      response.writeHead(303, { location, ...headers }).end();

    if (request.url === '/login' && request.method === 'GET') return show(signIn(release));
    if (request.url === '/login') {
      if (form.get('password') !== PASSWORD) return show(signIn(release, 'That password is wrong.'), 401);
      const id = randomUUID();
      sessions.set(id, []);
      return go('/expenses', { 'set-cookie': `session=${id}; HttpOnly` });
    }
    if (!claims) return go('/login');
    if (request.method === 'GET') return show(expenses(release, claims));
    claims.push({
      what: form.get('what') ?? '',
      amount: Number(form.get('amount')),
      category: form.get('category') ?? '',
    });
    return go('/expenses');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}`,
    release,
    sessions,
    stop: () => server.close().closeAllConnections(),
  };
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  console.log(`The app is at ${(await startApp(Number(process.argv[2] ?? 3000))).url}`);
}
