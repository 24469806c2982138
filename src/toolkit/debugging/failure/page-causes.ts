import { oneLine } from '../../../core/text.js';
import { SIGNS } from '../../../findings/signs.js';
import { quoted } from '../../bdd/quoting.js';
import { readable } from '../dialect.js';
import type { Case, Cause } from './case.js';
import type { Message } from './message.js';
import { saying } from './service-causes.js';

const blocked = (sign: RegExp) => (message: Message) =>
  message.obstacle ? sign.test(message.obstacle) && message.obstacle : saying(sign)(message);
/** An assertion met the element in this state. */
const found = (state: string, { received, expected = '' }: Message) =>
  received?.replaceAll('"', '') === state &&
  /^(to be )?(visible|enabled|editable)/.test(expected) &&
  `Expected: ${expected}, received: ${state}`;
const named = ({ message }: Case) => oneLine(message.locator ?? 'the element');
const target = ({ dialect, message }: Case) => dialect.locator(message.locator);
const waitFor = (known: Case, matcher = 'toBeVisible', argument?: string) =>
  known.dialect.expect(target(known), matcher, argument);

/** Failures of a locator or an action, which Playwright names exactly. */
export const ACTION_CAUSES: Cause[] = [
  {
    category: 'ambiguous_locator',
    said: saying(SIGNS.ambiguous),
    shown: (known) => (known.lookup?.matches ?? 0) > 1 && `${named(known)} matches ${known.lookup?.matches} elements`,
    explain(known) {
      const { dialect, message } = known;
      const narrowed = `${target(known)}.filter(${dialect.pick('{ hasText: "…" }', 'has_text="…"')})`;
      const options = [...message.text.matchAll(/ aka (.+)$/gm)].map(([, one]) => one).filter(readable);
      return {
        root_cause: `Ambiguous locator - ${named(known)} matches several elements`,
        suggested_fix:
          'Narrow the locator by its name, its row or a test id. Taking the first match would hide the next such change.',
        code: options.length
          ? [dialect.comment('Use the one that you mean:'), ...options.slice(0, 3).map((one) => dialect.locator(one))]
          : [dialect.expect(narrowed, 'toBeVisible')],
      };
    },
  },
  {
    category: 'covered',
    said: blocked(SIGNS.covered),
    shown(known) {
      const mark = /(?:id|class)="[^"]+"/.exec(blockerIn(known.message) ?? '')?.[0];
      const { lookup, markup } = known;
      const same = mark && markup?.html.includes(mark) ? `the element with ${mark} is in the DOM` : undefined;
      if (lookup?.cover) return `${lookup.cover} lies over ${named(known)}`;
      return same ?? (markup?.overlays[0] && `an overlay is in the DOM: ${markup.overlays[0]}`);
    },
    explain(known) {
      const tag = blockerIn(known.message) ?? known.lookup?.cover ?? known.markup?.overlays[0] ?? '';
      const selector = selectorOfTag(tag);
      const kind = /modal|dialog/i.test(tag) ? 'a modal' : 'an overlay';
      return {
        root_cause: `Element not interactable - covered by ${kind}${selector ? ` (${oneLine(selector)})` : ''}`,
        suggested_fix:
          'Close it, or wait until it is hidden, before the action. Forcing the click would hide what a user also meets.',
        code: [known.dialect.expect(known.dialect.locator(selector ?? 'role=dialog'), 'toBeHidden')],
      };
    },
  },
  {
    category: 'detached',
    said: blocked(/detached from|not attached to the DOM|stale ?element/i),
    explain: (known) => ({
      root_cause: 'Element detached - the page replaced or removed it during the action',
      suggested_fix:
        'Use a locator, which finds the element anew, and not a stored handle. Wait for the update to end before acting.',
      code: [waitFor(known)],
    }),
  },
];

/** What the test saw, which something behind the page may explain. */
export const SYMPTOMS: Cause[] = [
  {
    category: 'hidden',
    isSymptom: true,
    said: (message) =>
      blocked(/is not visible|not interactable|outside of the viewport/i)(message) ||
      found('hidden', message) ||
      /locator resolved to hidden .*/.exec(message.text)?.[0],
    shown: (known) => known.lookup?.visible === false && `${named(known)} is in the DOM, but hidden`,
    explain: (known) => ({
      root_cause: `Element hidden - ${named(known)} is in the page, but cannot be seen`,
      suggested_fix:
        'Do the step that reveals it first, such as opening its menu or tab. If a user would see it by now, the page is at fault.',
      code: [known.dialect.comment('After the step that reveals it:'), waitFor(known)],
    }),
  },
  {
    category: 'disabled',
    isSymptom: true,
    said: (message) => blocked(/is not (enabled|editable)|element is disabled/i)(message) || found('disabled', message),
    shown: (known) => known.lookup?.enabled === false && `${named(known)} is disabled`,
    explain: (known) => ({
      root_cause: `Element disabled - ${named(known)} does not accept input`,
      suggested_fix: 'Meet the condition that enables it first, such as filling every required field.',
      code: [known.dialect.comment('After the step that enables it:'), waitFor(known, 'toBeEnabled')],
    }),
  },
  {
    category: 'unstable',
    said: blocked(/is not stable/),
    explain: (known) => ({
      root_cause: `Element not stable - ${named(known)} keeps moving`,
      suggested_fix: 'Wait for the animation to end, or switch animations off in tests.',
      code: [known.dialect.call('page', 'emulateMedia', known.dialect.option('reducedMotion', 'reduce'))],
    }),
  },
  {
    category: 'missing_option',
    isSymptom: true,
    said: blocked(/did not find some options/),
    explain: (known) => ({
      root_cause: `Option not found - ${named(known)} lacks the option to select`,
      suggested_fix: "Compare the label or value with the list's options, and check that they have loaded.",
      code: [waitFor(known, 'toContainText', '"…"')],
    }),
  },
  {
    category: 'not_found',
    isSymptom: true,
    weight: 0.65,
    said: (message) => saying(SIGNS.notFound)(message) ?? (message.received === undefined && message.unresolved),
    shown: (known) => known.lookup?.matches === 0 && `nothing matches ${named(known)}`,
    explain(known) {
      const { dialect, lookup } = known;
      return {
        root_cause: `Element not found - nothing matches ${named(known)}`,
        suggested_fix: lookup?.healed
          ? `The markup seems to have changed. If ${oneLine(lookup.healed)} is the same element, use that locator.`
          : 'Check that the earlier steps reached the right page, and that the element is not in a frame. If its markup changed, try heal_locator.',
        code: [dialect.expect(lookup?.healed ? dialect.locator(lookup.healed) : target(known), 'toBeVisible')],
      };
    },
  },
  {
    category: 'wrong_value',
    isSymptom: true,
    weight: 0.7,
    said: (message) =>
      message.expected && message.received
        ? `Expected: ${message.expected}, received: ${message.received}`
        : saying(/AssertionError|expect\(.*\)\.|expected .* (but|to) /i)(message),
    explain({ dialect, message: { expected, received, locator, text } }) {
      const matcher = /\bto(?:Be|Have|Contain)[A-Z]\w+|\bto_(?:be|have|contain)_\w+/.exec(text)?.[0];
      const literal = /^(?:to [a-z ]+ )?(["'])(.*)\1$/.exec(expected ?? '')?.[2];
      const isText = /text|value|title|url/i.test(matcher ?? '') && literal !== undefined && !/\bnot[. _]/.test(text);
      const method =
        matcher?.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()).replace('Url', 'URL') ?? '';
      return {
        root_cause: `Wrong value${expected && received ? ` - expected ${oneLine(expected, 100)}, but got ${oneLine(received, 100)}` : ' - an assertion does not hold'}`,
        suggested_fix:
          'Decide which is right. If the expectation is, this is a bug in the app or its data; change the test only if the new behaviour is meant.',
        code: isText
          ? [
              dialect.comment('Keep this, and mend the app, unless the change is meant:'),
              dialect.expect(locator ? dialect.locator(locator) : 'page', method, quoted(literal)),
            ]
          : [dialect.comment('No change to the test is safe until you know which value is right.')],
      };
    },
  },
  {
    category: 'navigation',
    said: saying(/context was destroyed|interrupted by another navigation|frame was detached|ERR_ABORTED/i),
    explain: ({ dialect }) => ({
      root_cause: 'Navigation interrupted the step - the page moved on while the test was using it',
      suggested_fix: 'Wait for the address that the previous step leads to before going on.',
      code: [dialect.call('page', 'waitForURL', '"**/…"')],
    }),
  },
  {
    category: 'timeout',
    isSymptom: true,
    weight: 0.45,
    said: saying(/time(d )?out/i),
    request: ({ failure }) => failure === 'pending',
    explain(known) {
      const { dialect, message } = known;
      if (
        /networkidle/.test(message.text) ||
        /\.(goto|reload|wait_?for_?(url|navigation))|navigating to/i.test(message.text)
      ) {
        return {
          root_cause: 'Navigation timeout - the page did not load, or never reached the expected address',
          suggested_fix:
            'Check where the page ended up and what was still loading. Wait for an element, and not for the network to fall idle.',
          code: [dialect.call('page', 'waitForLoadState', '"domcontentloaded"'), waitFor(known)],
        };
      }
      return {
        root_cause: `Timeout - ${message.locator ? `${named(known)} was not ready` : 'what the test waited for did not happen'} in time`,
        suggested_fix:
          'Wait for the condition itself, and look at what was still loading. Raise the timeout only if the step is slow by design.',
        code: [waitFor(known, 'toBeVisible', dialect.pick('{ timeout: 60_000 }', 'timeout=60_000'))],
      };
    },
  },
  {
    category: 'page_closed',
    said: saying(/(page|context|browser) has been closed|Target (closed|crashed)|Page crashed/i),
    explain: ({ dialect }) => ({
      root_cause: 'Page closed - the page or the browser ended before the step',
      suggested_fix:
        'Look for a step that is not awaited, a close that comes too early, or a browser that ran out of memory.',
      code: [dialect.comment('Await every Playwright call, and close the page only in the teardown.')],
    }),
  },
  {
    category: 'test_code',
    weight: 0.6,
    said: saying(/\b(Type|Reference|Syntax|Name|Attribute|Key|Index|Import|ModuleNotFound)Error\b/),
    explain: ({ dialect, message }) => ({
      root_cause: `Error in code - ${oneLine(message.said.find((line) => /Error/.test(line)) ?? '', 150)}`,
      suggested_fix:
        'Mend the line that the trace names. A value that is missing there often comes from a call that is not awaited.',
      code: [dialect.comment('The fix depends on the code at that line.')],
    }),
  },
];

/** Playwright names the element that was hit, and then the top of its subtree. */
const blockerIn = ({ obstacle = '' }: Message) =>
  /intercepts/.test(obstacle) ? (/ from (<[^>]*>)/.exec(obstacle) ?? /(<[^>]*>)/.exec(obstacle))?.[1] : undefined;

function selectorOfTag(tag: string): string | undefined {
  const value = (name: string) => new RegExp(String.raw`\s${name}=["']([^"'…]+)["']`).exec(tag)?.[1];
  const [id, testId, role] = [value('id'), value('data-testid'), value('role')];
  const isPlain = (name = '') => /^[a-z_][\w-]*$/i.test(name);
  const classes = value('class')?.split(/\s+/).filter(isPlain) ?? [];
  const telling = classes.find((name) => /modal|overlay|backdrop|dialog|banner/i.test(name)) ?? classes[0];
  if (testId) return `[data-testid=${quoted(testId)}]`;
  if (isPlain(id)) return `#${id}`;
  if (telling) return `.${telling}`;
  return isPlain(role) ? `role=${role}` : /^<dialog/.test(tag) ? 'dialog[open]' : undefined;
}
