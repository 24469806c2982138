import { relative, sep } from 'node:path';
import { parseTemplate } from '../../core/template.js';
import { escapeRegExp } from '../../core/text.js';
import { filePattern, pagePattern } from '../browser/patterns.js';
import { selectorOf, stepsIn } from '../locators/syntax.js';
import { type Action, ASSERTED_LENGTH, homeOf, type Recording } from './format.js';
import { summaryOf } from './wording.js';

const literal = (value: unknown) => JSON.stringify(value);

/** The functions that a spec may need, by name. */
const SUPPORT = {
  variable: `function variable(name: string): string {
  const value = process.env[name] ?? process.env['UAT_VAR_' + name];
  if (value === undefined) throw new Error('Set the environment variable ' + name + '.');
  return value;
}`,
  beside: `const beside = (path: string) => resolve(dirname(test.info().file), path);`,
  upload: `async function upload(element: Locator, files: string[]) {
  if (await element.evaluate((node) => node.matches('input[type=file]'))) return element.setInputFiles(files);
  const [chooser] = await Promise.all([element.page().waitForEvent('filechooser'), element.click()]);
  await chooser.setFiles(files);
}`,
  type: `/** The last character is really typed, since some pages listen only for keys. */
async function type(field: Locator, text: string) {
  await field.fill(text.slice(0, -1));
  await field.page().keyboard.type(text.slice(-1));
}`,
  stepsIn: `/** Each step ends when the requests that it has started do, and fails on an error page or a dialog that it did not expect. */
function stepsIn(context: BrowserContext) {
  const open = new Set<Request>();
  const dialogs: string[] = [];
  let answer: { accept: boolean; text?: string } | undefined;
  context.on('request', (request) => /^(eventsource|websocket|media)$/.test(request.resourceType()) || open.add(request));
  context.on('requestfinished', (request) => open.delete(request)).on('requestfailed', (request) => open.delete(request));
  context.on('dialog', (dialog) => {
    if (dialog.type() !== 'beforeunload') dialogs.push(dialog.message());
    return answer?.accept || dialog.type() === 'beforeunload' ? dialog.accept(answer?.text) : dialog.dismiss();
  });
  return (title: string, body: () => Promise<unknown>, dialog?: typeof answer) =>
    test.step(title, async () => {
      answer = dialog;
      await body();
      const deadline = Date.now() + 3000;
      for (let quiet = 0; quiet < 3 && Date.now() < deadline; quiet = open.size > 0 ? 0 : quiet + 1) await pause(50);
      open.clear();
      await expect.poll(() => dialogs, 'the dialogs').toHaveLength(dialog ? 1 : 0);
      dialogs.length = 0;
    });
}`,
  statusOf: `const statusOf = (page: Page) =>
  page.evaluate(() => (performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming).responseStatus || 200);`,
};

/** A Playwright Test spec that does what a recording did. Its paths start from `folder`, where it is to be saved. */
export function specFromRecording(recording: Recording, { name, folder }: { name?: string; folder: string }): string {
  const { actions, viewport, browser, storage_state } = recording;
  const home = homeOf(recording);
  const origin = /^https?:\/\/[^/]+(?=\/)/.exec(home)?.[0];
  const beside = (path: string) => `beside(${literal(relative(folder, path).replaceAll(sep, '/'))})`;
  const tabs = new Set([0]);
  const steps = actions.flatMap((action) => {
    const { tab = 0, dialog, download } = action;
    const page = tab ? `tab${tab}` : 'page';
    const opening =
      action.type === 'navigate'
        ? 'context.newPage()'
        : `nextTab(${['page', ...[...tabs].slice(1).map((n) => `tab${n}`)].join(', ')})`;
    const before = tabs.has(tab) ? [] : [`const ${page} = await ${opening};`];
    tabs.add(tab);
    const lines = codeOf(action, page, { origin, beside }).map((line) =>
      line.startsWith('throw') ? line : `await ${line}`,
    );
    if (download) {
      lines.unshift(`const download = ${page}.waitForEvent('download')`);
      lines.push(`expect((await download).suggestedFilename()).toMatch(${filePattern(download)})`);
      lines.push('expect(await (await download).failure()).toBeNull()');
    }
    const answer = dialog ? `, { accept: ${dialog.accept}, text: ${template(dialog.text ?? '')} }` : '';
    return [
      ...before,
      `await step(${literal(summaryOf(action))}, async () => {`,
      ...lines.map((line) => `  ${line};`),
      `}${answer});`,
    ];
  });
  const nextTab = `const nextTab = async (...known: Page[]) => context.pages().find((one) => !known.includes(one)) ?? context.waitForEvent('page');`;
  const settings = [
    origin && `baseURL: /^https?:/.test(process.env.BASE_URL ?? '') ? process.env.BASE_URL : ${template(origin)}`,
    viewport && `viewport: { width: ${viewport.width}, height: ${viewport.height} }`,
    browser !== 'chromium' && `browserName: ${literal(browser)}`,
    storage_state && `storageState: async ({}, use) => use(process.env.STORAGE_STATE || ${beside(storage_state)})`,
    'actionTimeout: 10_000',
    '...(process.env.UAT_BROWSER_PATH ? { launchOptions: { executablePath: process.env.UAT_BROWSER_PATH } } : {})',
  ].filter(Boolean);
  const body = [
    `test.use({\n${settings.map((line) => `  ${line},\n`).join('')}});\n`,
    `test(${literal(name ?? 'The recorded flow')}, async ({ page, context }) => {`,
    `  test.setTimeout(${30_000 + actions.length * 5000});`,
    '  const step = stepsIn(context);',
    ...[...(steps.some((line) => line.includes('await nextTab(')) ? [nextTab] : []), ...steps].map(
      (line) => `  ${line}`,
    ),
    '});',
  ].join('\n');
  const support = Object.entries(SUPPORT).flatMap(([used, code]) => (body.includes(`${used}(`) ? code : []));
  const rest = [body, ...support].join('\n\n');
  const types = ['BrowserContext', 'Locator', 'Page', 'Request'].filter((type) =>
    new RegExp(`[ <]${type}\\b`).test(rest),
  );
  return [
    ...(rest.includes('beside(') ? ["import { dirname, resolve } from 'node:path';"] : []),
    "import { setTimeout as pause } from 'node:timers/promises';",
    `import { expect, test, ${types.map((type) => `type ${type}`).join(', ')} } from '@playwright/test';`,
    `\n${rest}\n`,
  ].join('\n');
}

function codeOf(action: Action, page: string, paths: { origin?: string; beside(path: string): string }): string[] {
  const { type, method, value = '', selector, frames = [], checked, position, status, to } = action;
  const at = (locator: string) =>
    [page, ...frames.map((frame) => `${codeFor(frame)}.contentFrame()`), codeFor(locator)].join('.');
  const loads = `expect.poll(() => statusOf(${page})).${status ? `toBe(${status})` : 'toBeLessThan(400)'}`;
  if (type === 'unrecorded')
    return [`throw new Error(${literal(`Write this step, which was not recorded: ${value}.`)})`];
  if (type === 'navigate') {
    const { origin } = paths;
    const isHome = origin && value.startsWith(`${origin}/`) && !value.startsWith(`${origin}//`);
    return [`${page}.goto(${template(isHome ? value.slice(origin.length) : value)})`, loads];
  }
  if (!selector && method === 'press') return [`${page}.keyboard.press(${literal(action.key)})`];
  if (!selector && type === 'wait')
    return /^\d+$/.test(value)
      ? [`pause(${Number(value)})`]
      : [`expect(${page}).toHaveURL(${pagePattern(value)})`, loads];
  const it = at(selector || 'body');
  const options = (given: object) =>
    literal(given)
      .replace(/^\{\}$/, '')
      .replace(/"(\w+)":/g, '$1: ')
      .replaceAll(',', ', ');
  switch (type) {
    case 'click': {
      const { clicks: clickCount, button, modifiers } = action;
      return [
        checked === undefined
          ? `${it}.click(${options({ clickCount, button, modifiers, position })})`
          : `${it}.setChecked(${checked})`,
      ];
    }
    case 'hover':
      return [`${it}.hover()`];
    case 'drag': {
      const how = options({ sourcePosition: position, targetPosition: to?.position, steps: 10, force: true });
      return [`${it}.hover(${options({ position })})`, `${it}.dragTo(${at(to?.selector ?? '')}, ${how})`];
    }
    case 'upload':
      return [`upload(${it}, [${(action.files ?? []).map(paths.beside).join(', ')}])`];
    case 'input': {
      if (method === 'press') return [`${it}.press(${literal(action.key)})`];
      if (method === 'select')
        return [`${it}.selectOption(${action.options ? literal(action.options) : template(value)})`];
      const { tag = '', attributes = {} } = action.element ?? {};
      const isText = /^(input|textarea)$/.test(tag) && /^(text|search)$/.test(attributes.type ?? 'text');
      return [isText && /[!-|~]$/.test(value) ? `type(${it}, ${template(value)})` : `${it}.fill(${template(value)})`];
    }
    default:
      return [`expect(${it}).toBeVisible()`, ...checksOf(action).map((check) => `expect(${it}).${check}`)];
  }
}

function checksOf({ type, value, checked, element }: Action): string[] {
  if (checked !== undefined) return [`toBeChecked({ checked: ${checked} })`];
  if (type !== 'assert' || value === undefined) return [];
  if (!/^(input|textarea|select)$/.test(element?.tag ?? '')) {
    const how = element && value.length < ASSERTED_LENGTH ? 'toHaveText' : 'toContainText';
    return [`${how}(${template(value)}, { useInnerText: ${element?.tag !== 'text' && element?.tag !== 'tspan'} })`];
  }
  // The recorded text has single spaces, and may have been cut.
  const end = value.length < ASSERTED_LENGTH ? '\\s*$' : '';
  const isPlain = element?.tag !== 'textarea' || value.includes('${');
  return [
    `toHaveValue(${isPlain ? template(value) : new RegExp(`^\\s*${value.split(' ').map(escapeRegExp).join('\\s+')}${end}`)})`,
  ];
}

/** Any text in a locator, which comes from a page, reaches the code only as a literal. */
function codeFor(locator: string): string {
  const calls = stepsIn(selectorOf(locator)).map((step) => {
    const [, role, name] = /^role=(\w+)\[name="([^"\\]*)"\]$/.exec(step) ?? [];
    const [, testId, index] = /^(?:data-testid=([\w.-]+)|nth=(-?\d+))$/.exec(step) ?? [];
    if (role) return `getByRole(${literal(role)}, { name: ${literal(name)}, exact: true })`;
    return testId ? `getByTestId(${literal(testId)})` : index ? `nth(${Number(index)})` : `locator(${literal(step)})`;
  });
  return calls.join('.');
}

function template(text: string): string {
  const parts = parseTemplate(text).map((part) =>
    typeof part === 'string' ? literal(part) : `variable(${literal(part.reference)})`,
  );
  return parts.join(' + ') || '""';
}
