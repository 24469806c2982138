import type { Page } from 'playwright-core';
import { throwIfInterrupted } from '../../core/errors.js';
import { groupBy, uniqueBy } from '../../core/lists.js';
import { pause } from '../../core/time.js';
import { HOW_TO_SIGN_IN, readStorageState } from '../browser/storage-state.js';
import { Traffic } from '../browser/traffic.js';
import { ToolError } from '../errors.js';
import type { ToolContext } from '../tool.js';
import type { Analysis } from './analysis.js';
import { serviceNamed } from './names.js';
import { controlsOnPage, type Seen } from './page.js';
import { PLAYER_FRAME, SELECTOR_STRATEGY, selectorOf } from './selectors.js';

const UNNAMED = 'Start screen';
const SIGN_IN = 'input:is([type=password], [name=loginfmt], [autocomplete~=username]):visible';
const NOTES = [
  'Nothing was clicked, so only the screens and controls that the player drew at the start are listed.',
  'Formulas cannot be seen in a running app: navigation is unknown, and types are inferred from the markup. Analyze the .msapp for these.',
  'Data sources are only the connectors that the app called while it loaded.',
];

interface Visit {
  app_url: string;
  credentials?: string;
  timeout_ms: number;
}

/** Looks at a running canvas app. It clicks and types nothing. */
export async function lookAt({ app_url, credentials, timeout_ms }: Visit, context: ToolContext): Promise<Analysis> {
  const { browsers, root, signal } = context;
  if (/^https?:\/\/[^/?#]*@/i.test(app_url))
    throw new ToolError('INVALID_INPUT', 'app_url holds a user name or a password.', HOW_TO_SIGN_IN);
  const url = await browsers.checkUrl(app_url);
  const storageState = credentials ? await readStorageState(credentials, root, 'credentials') : undefined;
  return browsers.withPage({ signal, storageState }, async (page) => {
    const [traffic, services] = [new Traffic(page.context()), new Set<string>()];
    page.on('request', (request) => {
      const [, connector] = /\/apim\/([\w-]+)\//.exec(request.url()) ?? [];
      if (connector) services.add(serviceNamed(connector));
      if (request.url().includes('/api/data/v9.')) services.add('Dataverse');
    });
    const status = (await browsers.visit(page, url))?.status() ?? 200;
    if (status === 401 || status === 403) throw signInNeeded(credentials);
    if (status >= 400)
      throw new ToolError('NAVIGATION_FAILED', `The app's address answered ${status}.`, 'Check app_url.');

    const deadline = Date.now() + timeout_ms;
    let before = 0;
    for (;;) {
      throwIfInterrupted(signal, 'Looking at the app');
      const { seen, in_frame } = await look(page);
      const isLate = Date.now() > deadline;
      // The player draws a screen bit by bit.
      if (seen.length > 0 && (seen.length === before || isLate))
        return analysisOf(seen, { app_url: url, in_frame, services });
      if (
        seen.length === 0 &&
        (await page
          .locator(SIGN_IN)
          .count()
          .catch(() => 0)) > 0
      )
        throw signInNeeded(credentials);
      if (isLate) throw noApp(in_frame, timeout_ms);
      before = seen.length;
      context.progress(timeout_ms - (deadline - Date.now()), timeout_ms);
      await pause(300);
      if (before > 0) await traffic.settle();
    }
  });
}

/** A page that is being redirected has no controls yet. */
async function look(page: Page) {
  const frame = page.frame('fullscreen-app-host');
  return { in_frame: frame !== null, seen: await (frame ?? page).evaluate(controlsOnPage).catch(() => []) };
}

function analysisOf(seen: Seen[], found: { app_url: string; in_frame: boolean; services: Set<string> }): Analysis {
  const { services, ...where } = found;
  const screens = [...groupBy(seen, ({ screen }) => screen ?? UNNAMED)].map(([name, all]) => {
    const control_details = uniqueBy(all, (one) => one.name).map(({ screen: _, ...control }) => ({
      ...control,
      in_gallery: control.gallery !== undefined,
      selector: selectorOf(control),
    }));
    return { name, controls: control_details.length, control_details };
  });
  const start_screen = seen.find(({ shown }) => shown === 'always')?.screen ?? screens[0]?.name;
  return {
    screens,
    data_sources: [...services],
    special_selectors: SELECTOR_STRATEGY,
    data_source_details: [],
    navigation: [],
    start_screen,
    ...where,
    source: 'live',
    notes: start_screen === UNNAMED ? [...NOTES, 'The page does not give the name of its screen.'] : NOTES,
  };
}

function signInNeeded(credentials: string | undefined): ToolError {
  const why = credentials ? 'The saved state has expired, or has no access to this app.' : 'No credentials were given.';
  const message = `A sign-in page or a refusal showed up instead of the app. ${why}`;
  return new ToolError('NAVIGATION_FAILED', message, HOW_TO_SIGN_IN);
}

function noApp(hasFrame: boolean, ms: number): ToolError {
  const [what, fix] = hasFrame
    ? ['The player showed no control', 'Raise timeout_ms. If the app asks for consent, give it once by hand.']
    : [`No ${PLAYER_FRAME} appeared`, 'Give the play address of a canvas app. Model-driven apps are not supported.'];
  return new ToolError('ELEMENT_NOT_FOUND', `${what} within ${ms} ms.`, fix, { recoverable: true });
}
