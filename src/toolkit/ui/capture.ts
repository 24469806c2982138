import type { Page, Request } from 'playwright-core';
import * as z from 'zod';
import { Redactor } from '../../core/secrets/redaction.js';
import { shorten } from '../../core/text.js';
import { tokensIn } from '../browser/storage-state.js';
import { Traffic } from '../browser/traffic.js';
import { ToolError } from '../errors.js';
import { Recorders } from '../recording/recorders.js';
import { defineTool, EFFECTS } from '../tool.js';
import { Driver } from './driver.js';

const MASK = '[masked]';
const MOST = { dom: 2_000_000, tree: 200_000, requests: 500 };
const SENSITIVE = /token|secret|passw|key|auth|session|signature|code/i;
const STORAGE = z.record(z.string(), z.string());

const INPUT = z.strictObject({
  url: z
    .string()
    .optional()
    .describe('The page to load, in a new session. Without it, the page of ui_open or of recording_id.'),
  recording_id: z.string().optional().describe('Capture the page that is being recorded.'),
  include_screenshot: z.boolean().default(true),
  include_dom: z.boolean().default(true),
  include_network: z.boolean().default(false).describe('List the requests that loading the url made.'),
  reveal_values: z
    .boolean()
    .default(false)
    .describe('Show the values of cookies and storage, which are otherwise masked.'),
});

export const capturePageState = defineTool({
  name: 'capture_page_state',
  title: 'Capture a page',
  description:
    "Captures a page's screenshot, DOM, accessibility tree, cookies, storage and requests. Cookie and storage values are masked unless asked for.",
  effects: EFFECTS.browses,
  input: INPUT,
  output: z.object({
    screenshot: z.string().optional().describe('A PNG, in base64.'),
    dom_snapshot: z.string().optional(),
    accessible_tree: z.string(),
    url: z.string(),
    title: z.string(),
    cookies: z.array(z.looseObject({ name: z.string(), value: z.string(), domain: z.string(), path: z.string() })),
    local_storage: STORAGE,
    session_storage: STORAGE,
    network: z
      .array(
        z.object({
          method: z.string(),
          url: z.string(),
          type: z.string(),
          status: z.int().optional(),
          failure: z.string().optional(),
        }),
      )
      .optional(),
  }),
  async run(input, { browsers, keep, signal, show }) {
    const { url, recording_id, include_network, reveal_values } = input;
    if (url === undefined) {
      const page = recording_id ? keep(Recorders).get(recording_id)?.page : keep(Driver).current;
      if (page && !page.isClosed()) return stateOf(page, input, show);
      throw new ToolError(
        'NO_PAGE',
        'There is no url, and no open page to capture.',
        'Give a url, or the recording_id of an open recording.',
      );
    }
    await browsers.checkUrl(url);
    return browsers.withPage({ signal }, async (page) => {
      const [traffic, requests, statuses] = [new Traffic(page.context()), [] as Request[], new Map<Request, number>()];
      page.on('request', (request) => requests.length < MOST.requests && requests.push(request));
      page.on('response', (response) => statuses.set(response.request(), response.status()));
      await browsers.visit(page, url);
      await traffic.settle();
      const state = await stateOf(page, input, show);
      const network = requests.map((request) => ({
        method: request.method(),
        url: shorten(reveal_values ? request.url() : withoutTokens(request.url()), 1000),
        type: request.resourceType(),
        status: statuses.get(request),
        failure: request.failure()?.errorText,
      }));
      return { ...state, network: include_network ? network : undefined };
    });
  },
});

async function stateOf(page: Page, input: z.output<typeof INPUT>, show: (png: Buffer) => void) {
  const { local, session, passwords } = await page.evaluate(() => {
    // A page with no origin of its own may not touch storage.
    const entries = (name: 'localStorage' | 'sessionStorage') => {
      try {
        return Object.entries<string>(window[name]);
      } catch {
        return [];
      }
    };
    const fields = [...document.querySelectorAll<HTMLInputElement>('input[type=password]')];
    return {
      local: entries('localStorage'),
      session: entries('sessionStorage'),
      passwords: fields.map(({ value }) => value),
    };
  });
  const cookies = await page.context().cookies();
  const mask = (value: string) => (input.reveal_values ? value : MASK);
  // A page may print what it has stored.
  const stored = [...cookies, ...[...local, ...session].map(([, value]) => ({ value }))];
  const tokens = input.reveal_values ? [] : tokensIn(stored);
  const { text: hide } = new Redactor([...tokens, ...passwords.filter((value) => value.length > 3)]);
  const png = input.include_screenshot ? await page.screenshot({ timeout: 10_000 }) : undefined;
  if (png) show(png);
  return {
    screenshot: png?.toString('base64'),
    dom_snapshot: input.include_dom ? hide(shorten(await page.content(), MOST.dom)) : undefined,
    accessible_tree: hide(shorten(await page.locator(':root').first().ariaSnapshot({ timeout: 10_000 }), MOST.tree)),
    url: page.url(),
    title: hide(await page.title()),
    cookies: cookies.map((cookie) => ({ ...cookie, value: mask(cookie.value) })),
    local_storage: Object.fromEntries(local.map(([key, value]) => [key, mask(value)])),
    session_storage: Object.fromEntries(session.map(([key, value]) => [key, mask(value)])),
  };
}

function withoutTokens(url: string): string {
  return url.replace(/([?&#])([^=&#]+)=[^&#]*/g, (pair, mark: string, name: string) =>
    SENSITIVE.test(name) ? `${mark}${name}=${MASK}` : pair,
  );
}
