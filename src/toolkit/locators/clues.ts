import { type Description, parseDescription } from './description.js';
import { termsOf } from './meaning.js';
import { stability } from './page/stability.js';
import { selectorOf, stepsIn } from './syntax.js';

const QUOTED = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g;
const POSITION = /:(nth|first|last)-|\bnth=|\[\d+\]|\[last\(\)/;
const NOUNS: [RegExp, string][] = [
  [/role=(checkbox|switch)|type=["']?checkbox/, 'checkbox'],
  [/role=radio|type=["']?radio/, 'radio'],
  [/role=button|^button\b|type=["']?submit/, 'button'],
  [/role=link|^a\b(?!-)/, 'link'],
  [/role=combobox|^select\b(?!-)/, 'dropdown'],
  [/role=(textbox|searchbox|spinbutton)|^textarea\b|placeholder=/, 'field'],
  [/role=heading|^h[1-6]\b/, 'heading'],
];

/** Whether a locator counts elements or goes by a generated name, so that it may come to mean another element. */
export function isPositional(locator: string): boolean {
  return POSITION.test(outlineOf(locator)) || generatedNamesIn(locator).length > 0;
}

/** Whether a locator ends in a bare tag, role or class, which any control in that place could have. */
export function isByLooks(locator: string): boolean {
  return /^(css=|role=)?[\w .>-]+$/.test(stepsIn(selectorOf(locator)).at(-1) ?? '');
}

/** Why a locator is likely to break when the page changes. */
export function brittlenessOf(locator: string): string[] {
  const outline = outlineOf(locator);
  const generated = generatedNamesIn(locator);
  const isStyle = (name: string) => !generated.includes(name) && !stability().isStableClass(name);
  const styles = cssStepsIn(locator)
    .flatMap(namesIn)
    .filter((name) => outline.includes(`.${name}`) && isStyle(name));
  return [
    POSITION.test(outline) && 'Brittle: it depends on the position of the element.',
    generated.length > 0 && `Brittle: ${generated.join(', ')} looks generated, and may differ in the next build.`,
    styles.length > 0 && `Brittle: it depends on styling (${styles.join(', ')}).`,
    (outline.match(/(?<!>)>(?!>)|(?<!\/)\/(?![/@])/g) ?? []).length >= 3 &&
      'Brittle: it depends on a long chain of parents.',
  ].filter((warning) => typeof warning === 'string');
}

const outlineOf = (locator: string) => selectorOf(locator).replace(QUOTED, '""');
const cssStepsIn = (locator: string) =>
  stepsIn(selectorOf(locator)).filter((step) => !/^(text|data-test[\w-]*|internal:[\w-]+)=/.test(step));

function generatedNamesIn(locator: string): string[] {
  const steps = cssStepsIn(locator);
  const ids = steps.flatMap((step) => [...step.matchAll(/\bid=["']?([^"'\]]+)/g)].map(([, id = '']) => id));
  return [...ids, ...steps.flatMap(namesIn)].filter(stability().isGenerated);
}

/** What a locator says about its element, such as "submit button" for `form .submit-btn`. */
export function cluesIn(locator: string): Description {
  const steps = stepsIn(selectorOf(locator)).filter((step) => !/^(nth|visible)=/.test(step));
  const last = steps.pop() ?? '';
  const isCss = !/^(?!css=)[\w:-]+=|^\(*\//.test(last);
  const compounds = isCss
    ? (last.replace(/^css=/, '').match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\([^)]*\)|\[[^\]]*\]|[^\s>+~])+/g) ?? [])
    : [last];
  const target = compounds.pop() ?? '';
  const { isGenerated, isStableClass } = stability();
  const [, unquoted] = /^(?:text|id|data-test[\w-]*)=([^"'].*)$/.exec(target) ?? [];
  // An id is never a utility class, even when it reads like one.
  const isTelling = (name: string) => (target.includes(`#${name}`) ? !isGenerated(name) : isStableClass(name));
  const marks = unquoted === undefined ? namesIn(target).filter(isTelling) : [];
  const texts = [...textsIn(target), unquoted ?? ''].filter((text) => /\s/.test(text) || !isGenerated(text));
  const noun = NOUNS.find(([pattern]) => pattern.test(target))?.[1] ?? '';
  const subject = [...texts, ...marks].join(' ').replace(/[-_]+/g, ' ');
  const scopes = [...steps, ...compounds];
  const rowTexts = scopes
    .filter((step) => /text|role=(row|listitem)/.test(step))
    .flatMap(textsIn)
    .join(' ');
  const parsed = parseDescription(noun || subject);
  return {
    subject: subject.replace(/\b(btn|button|input|field|link)\b/gi, ''),
    place: scopes.flatMap(textsIn).join(' '),
    required: termsOf(rowTexts),
    item: scopes
      .filter((step) => step.includes(':text-is('))
      .flatMap(textsIn)
      .at(-1),
    noun: parsed.noun,
  };
}

const textsIn = (step: string) =>
  [...step.matchAll(QUOTED)].map(([, double, single]) => (double ?? single ?? '').replace(/\\(.)/g, '$1'));
const namesIn = (step: string) =>
  [...step.replace(QUOTED, '').matchAll(/[#.]((?:\\.|[\w-])+)/g)].map(([, name = '']) => name.replaceAll('\\', ''));
