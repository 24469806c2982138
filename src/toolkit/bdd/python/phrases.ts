import { capitalised } from '../../../core/text.js';
import { literal } from './literals.js';

/** How a step's Python is put together. In a step's text, each quoted argument has become `"0"`, `"1"` and so on. */
export interface Wording {
  /** The Python for a quoted argument, whose parameter gets this name. */
  value(mark: string, name: string): string;
  /** The Python for an element that a step names without quotes. */
  named(kind: string, name: string): string;
  has: 'table' | 'text' | undefined;
}

type Groups = Record<string, string | undefined>;
type Parts = Groups & { v: string; el: string };
/** A pattern, the kind of element that it means when the step names none, and the Python. */
type Phrase = [pattern: string, kind: string, code: (parts: Parts, wording: Wording) => string | undefined];

const KINDS: Record<string, string> = {
  'radio button': 'option',
  'text box': 'field',
  'text area': 'field',
  'text field': 'field',
  'input field': 'field',
  'check box': 'checkbox',
  'menu item': 'menu item',
  'drop-down': 'list',
  dropdown: 'list',
  textbox: 'field',
  textarea: 'field',
  input: 'field',
  box: 'field',
  ...Object.fromEntries(
    'field list button link checkbox option tab heading switch element'.split(' ').map((k) => [k, k]),
  ),
};

const Q = '"\\d+"';
const PIECES: Record<string, string> = {
  AT: '(?: at \\((?<x>-?[\\d.]+), (?<y>-?[\\d.]+)\\))?',
  ALL: `(?<all>nothing|${Q}(?:(?:,| and) ${Q})*)`,
  V: `(?<v>${Q})`,
  EL: `(?:the element (?<locator>${Q})|(?:the |an? |my )?(?:(?<name>${Q}|[^"]{1,60}?) (?<kind>${Object.keys(KINDS).join('|')})|(?<kind2>button|link|field|checkbox|tab|heading) (?<name2>${Q})|(?<bare>${Q})))`,
  PAGE: `(?:the |my )?(?<page>${Q}|[\\p{L}\\d -]{1,40}?)(?: ?page| screen)`,
  PLACE: `(?:the |my )(?<page>[\\p{L}\\d-]{1,40})`,
  URL: `(?:the (?:page|url) )?(?:(?<v>${Q})|(?<url>(?:https?://|/)[^\\s"]*))(?: with status (?<status>[1-5]\\d\\d))?`,
  GO: '(?:open|visit|go to|navigate to|browse to|have opened)',
  ARRIVE:
    '(?:should (?:still )?(?:be|land|arrive|stay|remain)(?: redirected| taken| sent)?|am (?:redirected|taken|sent)|land|arrive) (?:on|at|to)',
  SEE: "(?:(?<not>should not|shouldn't|do not|don't|cannot|should no longer|no longer) |should |can )?see",
  BE: '(?:should (?<not>not )?be|is(?<not2> not)?)',
  NOTE: '(?:(?:error|success|warning|confirmation|welcome) )?(?:message|text|error|warning|notification)',
  TYPE: '(?:enter|type|input|fill in|fill)',
  KEY: '(?<key>Enter|Tab|Escape|Space|Backspace|Delete)',
};

const wanted = ({ not, not2 }: Groups) => (not || not2 ? ', wanted=False' : '');
const address = ({ v, url, status }: Parts) => `${url ? literal(url) : v}${status ? `, status=${status}` : ''}`;
const pageName = ({ page = '' }: Groups, { value }: Wording) => (/^"/.test(page) ? value(page, 'name') : literal(page));
const capital = (word = '') => capitalised(word.toLowerCase());
const CLICKS: Record<string, string> = {
  double: 'click_count=2',
  triple: 'click_count=3',
  right: 'button="right"',
  middle: 'button="middle"',
};

const point = (x?: string, y?: string) => (x ? `{"x": ${Number(x) || 0}, "y": ${Number(y) || 0}}` : 'None');
const all = ({ all = '' }: Groups, { value }: Wording, name: string) =>
  (all.match(/"\d+"/g) ?? []).map((mark) => value(mark, name)).join(', ');

function click({ el, how = '', keys, x, y }: Parts): string {
  const ways = (how.toLowerCase().match(/\w+/g) ?? []).map((word) => CLICKS[word]);
  const held = keys ? [`modifiers=[${keys.split('+').map(capital).map(literal).join(', ')}]`] : [];
  return `${el}.click(${[...ways, ...held, ...(x ? [`position=${point(x, y)}`] : [])].join(', ')})`;
}

/** The first that fits counts. "I" or "the user" has been taken off the front. */
const PHRASES: Phrase[] = [
  ['am signed in with {V}', '', ({ v }) => `app.start(${v})`],
  [
    'the window is (?<x>[1-9]\\d{2,3}) by (?<y>[1-9]\\d{2,3})',
    '',
    ({ x, y }) => `app.page.set_viewport_size({"width": ${x}, "height": ${y}})`,
  ],
  ['open a new tab', '', () => 'app.open_tab()'],
  ['{GO} {URL}', '', (p) => `app.open(${address(p)})`],
  ['{GO} {PAGE}', '', (p, w) => `app.open_page(${pageName(p, w)})`],
  ['{GO} the (?:app|application|site|website)', '', () => 'app.open("/")'],
  ['(?:visit|go to|navigate to) {PLACE}', '', (p, w) => `app.open_page(${pageName(p, w)})`],
  ['am (?:on|at) {URL}', '', (p) => (p.status ? undefined : `app.be_on(${address(p)})`)],
  ['am (?:on|at) {PAGE}', '', (p, w) => `app.be_on(${pageName(p, w)}, named=True)`],
  ['am on {PLACE}', '', (p, w) => `app.be_on(${pageName(p, w)}, named=True)`],
  ['(?:{ARRIVE}|the (?:url|address) should be) {URL}', '', (p) => `app.should_be_at(${address(p)})`],
  ['{ARRIVE} {PAGE}', '', (p, w) => `app.should_be_on(${pageName(p, w)})`],
  ['{ARRIVE} {PLACE}', '', (p, w) => `app.should_be_on(${pageName(p, w)})`],
  [
    '(?:should )?see {PAGE}',
    '',
    (p, w) => (/ (on|in) /.test(p.page ?? '') ? undefined : `app.should_be_on(${pageName(p, w)})`),
  ],
  [
    'the (?:url|address) should contain {V}',
    '',
    ({ v }) => `app.until(lambda: ${v} in app.page.url, lambda: f"The address is {app.page.url}.")`,
  ],
  ['(?:reload|refresh)(?: the page)?', '', () => 'app.page.reload()'],
  ['(?:go|navigate) (?<way>back|forward)', '', ({ way }) => `app.page.go_${way?.toLowerCase()}()`],
  ['switch to the i?frame {V}', '', ({ v }) => `app.switch_to_frame(${v})`],
  ['switch (?:back )?to the main (?:page|frame)', '', () => 'app.frames.clear()'],
  ['switch to (?:tab (?<n>[1-9]\\d{0,3})|the new (?:tab|window))', '', ({ n = '' }) => `app.switch_to_tab(${n})`],
  ['will accept the next dialog', '', () => 'app.expect_dialog(accept=True)'],
  ['will dismiss the next dialog', '', () => 'app.expect_dialog(accept=False)'],
  ['will answer the next dialog with {V}', '', ({ v }) => `app.expect_dialog(accept=True, text=${v})`],
  ['(?:a|the) dialog should have (?:appeared|said {V})', '', ({ v }) => `app.should_have_shown_dialog(${v})`],
  [
    'wait (?:for )?(?<n>\\d{1,7}(?:\\.\\d+)?) ?(?<unit>seconds?|milliseconds?|ms)',
    '',
    ({ n, unit = '' }) => `app.pause(${Number(n) * (/^s/i.test(unit) ? 1000 : 1)})`,
  ],
  ['wait for the page to load', '', () => 'app.page.wait_for_load_state()'],
  ['wait for {V}(?: to appear)?', '', ({ v }) => `app.should_see(${v})`],
  ['wait for {EL}(?: to appear)?', 'control', ({ el }) => `${el}.should_be("visible")`],
  ['(?:press|hit) (?:the )?{KEY}(?: key)?', '', ({ key }) => `app.press(${literal(capital(key))})`],
  ['(?:press|hit) (?:the )?{KEY}(?: key)? in {EL}', 'field', ({ el, key }) => `${el}.press(${literal(capital(key))})`],
  ['press the {V} key', '', ({ v }) => `app.press(${v})`],
  ['press (?:the )?{V}(?: key)? in {EL}', 'field', ({ el, v }) => `${el}.press(${v})`],
  [
    '(?<how>(?:(?:double|triple)[- ])?(?:(?:right|middle)[- ])?)(?:click|press|tap|follow)(?: on)? {EL}{AT}(?: while holding (?<keys>(?:Control|Meta|Shift|Alt)(?:\\+(?:Control|Meta|Shift|Alt))*))?',
    'control',
    click,
  ],
  ['(?:click|tap)(?: on)? (?<name>(?!the |an? |it$)[\\p{L}-]+(?: (?:in|out|up))?)', 'control', click],
  ['hover (?:over|on) {EL}', 'control', ({ el }) => `${el}.hover()`],
  [
    `drag {EL}{AT} (?:on)?to ${`${PIECES.EL}${PIECES.AT}`.replaceAll('(?<', '(?<to_')}`,
    'control',
    (p, w) => {
      const to = Object.fromEntries(
        Object.entries(p).flatMap(([key, part]) => (key.startsWith('to_') ? [[key.slice(3), part]] : [])),
      );
      return `${p.el}.drag_to(${elementOf(to, 'control', w)}, ${point(p.x, p.y)}, ${point(to.x, to.y)})`;
    },
  ],
  ['(?:upload|attach) {ALL} (?:with|to|in) {EL}', 'field', (p, w) => `${p.el}.upload(${all(p, w, 'file')})`],
  ['(?:the file )?{V} should (?:have been|be) downloaded', '', ({ v }) => `app.should_have_downloaded(${v})`],
  ['submit the (?:[\\p{L} ]+ )?form', '', () => `app.element("form :is(button:not([type]), [type=submit])").click()`],
  ['{TYPE} {V} (?:in|into|for|as) {EL}', 'field', ({ el, v }) => `${el}.fill(${v})`],
  [
    '{TYPE} (?<number>-?\\d[\\d.]*) (?:in|into) {EL}',
    'field',
    ({ el, number = '' }) => `${el}.fill(${literal(number)})`,
  ],
  ['{TYPE} {V} (?:in|into|for|as) (?:the |my )?(?<name>[\\p{L} -]{1,40})', 'field', ({ el, v }) => `${el}.fill(${v})`],
  ['(?:fill in|fill|set) {EL} (?:with|to) {V}', 'field', ({ el, v }) => `${el}.set(${v})`],
  [
    '{TYPE} (?:the |my |an? )?(?<name>(?!.*\\b(?:valid|invalid|wrong)\\b)[\\p{L}-]+(?: (?!with|as)[\\p{L}-]+)?) (?:with |as )?{V}',
    'field',
    ({ el, v }) => `${el}.fill(${v})`,
  ],
  [
    '{TYPE} (?:the following|this)(?: text)? (?:in|into) {EL}',
    'field',
    ({ el }, { has }) => (has === 'text' ? `${el}.fill(app.fill_in(app.text))` : undefined),
  ],
  [
    '(?:fill in|fill out|fill|enter|complete) (?:the (?:[\\p{L} ]+ )?form|the following|these)(?: with)?(?: the following)?(?: (?:details|values|fields|data))?',
    '',
    (_, { has }) => (has === 'table' ? 'app.fill_form()' : undefined),
  ],
  ['clear {EL}', 'field', ({ el }) => `${el}.fill("")`],
  ['leave {EL} (?:empty|blank)', 'field', ({ el }) => `${el}.fill("")`],
  ['(?:select|choose|pick) {ALL} (?:in|from) {EL}', 'list', (p, w) => `${p.el}.select(${all(p, w, 'option')})`],
  [
    '(?:select|choose|pick) {V} (?:in|from|as) (?:the )?(?<name>[\\p{L} -]{1,40})',
    'list',
    ({ el, v }) => `${el}.select(${v})`,
  ],
  ['(?:check|tick) (?!that |if |whether ){EL}', 'checkbox', ({ el }) => `${el}.check()`],
  ['(?:uncheck|untick) {EL}', 'checkbox', ({ el }) => `${el}.check(False)`],
  ['(?:select|choose) {EL}', 'option', ({ el }) => `${el}.click()`],
  [
    '{SEE} (?:the |an? )?(?:{NOTE} (?:saying )?)?{V}(?: {NOTE})?(?: on the (?:page|screen))?',
    '',
    (p) => `app.should_see(${p.v}${wanted(p)})`,
  ],
  ['(?:should )?see (?:the following|these|this)(?: \\p{L}+)?', '', (_, { has }) => has && 'app.should_see_all()'],
  ['{SEE} {V} in {EL}', 'field', (p) => `${p.el}.should("contain", ${p.v}${wanted(p)})`],
  ['{SEE} {EL}', 'control', (p) => `${p.el}.should_be("visible"${wanted(p)})`],
  ['the page should (?<not>not )?(?:contain|show|display|say) {V}', '', (p) => `app.should_see(${p.v}${wanted(p)})`],
  [
    '(?:the |an? )?(?:{NOTE} )?{V}(?: {NOTE})? {BE} (?:visible|displayed|shown)',
    '',
    (p) => `app.should_see(${p.v}${wanted(p)})`,
  ],
  [
    'the (?:page )?title should (?:be|(?<part>contain)) {V}',
    '',
    ({ v, part }) => `app.should_have_title(${v}${part ? ', whole=False' : ''})`,
  ],
  [
    '{EL} {BE} (?<state>visible|displayed|shown|hidden|checked|unchecked|enabled|disabled)',
    'control',
    (p) => {
      const state = p.state?.toLowerCase() ?? '';
      const opposite = { hidden: 'visible', unchecked: 'checked', disabled: 'enabled' }[state];
      const name = opposite ?? (/checked|enabled/.test(state) ? state : 'visible');
      return `${p.el}.should_be("${name}"${Boolean(opposite) === Boolean(wanted(p)) ? '' : ', wanted=False'})`;
    },
  ],
  ['{EL} {BE} empty', 'field', (p) => `${p.el}.should("equal", ""${wanted(p)})`],
  [
    '{EL} should (?<not>not )?(?<how>contain|start with) {V}',
    'field',
    (p) => `${p.el}.should("${p.how?.toLowerCase()}", ${p.v}${wanted(p)})`,
  ],
  [
    '{EL} should (?<not>not )?(?:have (?:the )?(?:text|value)|say|be) {V}',
    'field',
    (p) => `${p.el}.should("equal", ${p.v}${wanted(p)})`,
  ],
];

let compiled: RegExp[] | undefined;

/** The line of Python that carries a step out, if its wording is known. */
export function codeFor(step: string, wording: Wording): string | undefined {
  compiled ??= PHRASES.map(
    ([pattern]) => new RegExp(`^(?:${pattern.replace(/\{([A-Z]{2,}|V)\}/g, (_, name) => PIECES[name] ?? '')})$`, 'iu'),
  );
  const text = inFirstPerson(step.replace(/\s+/g, ' ').replace(/[.:]$/, '')).replace(/^I /i, '');
  for (const [i, [, kind, code]] of PHRASES.entries()) {
    const found = compiled[i]?.exec(text);
    const groups: Groups = { ...found?.groups };
    // A name with these words in it is a second action, or a condition.
    if (!found || /\b(and|then|if|unless|when|not|no)\b|,/i.test(groups.name ?? groups.page ?? '')) continue;
    const v = groups.v ? wording.value(groups.v, 'text') : '';
    const line = code({ ...groups, v, el: kind && elementOf(groups, kind, wording) }, wording);
    if (line) return line;
  }
  return undefined;
}

/** `the user clicks` as `I click`. */
export function inFirstPerson(step: string): string {
  const subject = /^(?:(?:the |an? )?(?:user|customer|visitor)|they|he|she) (\w+)/i;
  return step.replace(subject, (whole, verb: string) => {
    const irregular = { is: 'am', are: 'am', has: 'have', does: 'do', goes: 'go' }[verb];
    const isVerb = /^(they|he|she) /i.test(whole) || /s$|^(should|can|cannot|must|will)$/.test(verb);
    const plain = verb.replace(/ies$/, 'y').replace(/(?<=ss|sh|ch|x)es$|(?<!s)s$/, '');
    return isVerb ? `I ${typeof irregular === 'string' ? irregular : plain}` : whole;
  });
}

function elementOf(groups: Groups, usual: string, { value, named }: Wording): string {
  if (groups.locator) return `app.element(${value(groups.locator, 'locator')})`;
  const kind = KINDS[(groups.kind ?? groups.kind2 ?? '').toLowerCase()] ?? usual;
  const name = groups.name ?? groups.name2 ?? groups.bare ?? '';
  return name.startsWith('"') ? `app.find(${literal(kind)}, ${value(name, 'name')})` : named(kind, name);
}
