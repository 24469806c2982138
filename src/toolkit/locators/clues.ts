import { type Description, parseDescription } from './description.js';
import { termsOf } from './meaning.js';
import { stability } from './page/stability.js';
import { selectorOf, stepsIn } from './syntax.js';

const QUOTED = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/g;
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
  const bare = selectorOf(locator).replace(QUOTED, '""');
  return /:(nth|first|last)-|\bnth=|\[\d+\]|\[last\(\)/.test(bare) || generatedNamesIn(locator).length > 0;
}

/** The ids and classes in a locator that look generated. */
export function generatedNamesIn(locator: string): string[] {
  const steps = stepsIn(selectorOf(locator)).filter((step) => !/^(text|internal:\w+)=/.test(step));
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
  const marks = unquoted === undefined ? namesIn(target).filter(isStableClass) : [];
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
    noun: parsed.noun,
  };
}

const textsIn = (step: string) =>
  [...step.matchAll(QUOTED)].map(([, double, single]) => (double ?? single ?? '').replace(/\\(.)/g, '$1'));
const namesIn = (step: string) =>
  [...step.replace(QUOTED, '').matchAll(/[#.]((?:\\.|[\w-])+)/g)].map(([, name = '']) => name.replaceAll('\\', ''));
