import { folded, oneLine, words } from '../../../core/text.js';
import type { Dialect } from '../dialect.js';
import { masked } from '../masking.js';
import type { Source } from './source.js';
import { brittle, CREATES, REMOVES, SLEEP_REASON, type Suggestion } from './suggestion.js';

/** A test or another function, by its positions in the source. */
export interface Block {
  name: string;
  start: number;
  end: number;
  isTest: boolean;
  isAsync: boolean;
}

export interface Script {
  source: Source;
  dialect: Dialect;
  blocks: Block[];
  /** A suggestion for the line of a position in the source. */
  at(index: number, type: Suggestion['type'], reason: string, code: string): Suggestion;
}

const SLEEP =
  /\.(?:waitForTimeout|wait_for_timeout)\(|(?<!def |function )\b(?:sleep|delay)\((?=\s*[\w.])|\bnew Promise\b[^\n;]{0,80}setTimeout\(|\bawait setTimeout\(/g;
const TAKES_SELECTOR =
  /(?:\.(?:locator|frame_?locator|wait_?for_?selector|query_?selector(?:_?all)?|\$\$?)|\b(?:page|frame)\.(?:click|dblclick|fill|type|check|uncheck|hover|press|select_?option|text_?content|inner_?text|is_?visible))\(/gi;
const ASSERTS =
  /\b(?:expect(?!_(?:response|request|popup|download|event|navigation))|assert|verify|should|ensure|validate)|\bcheck[A-Z_]|\braises\(|\.(?:waitForURL|wait_for_url)\(/;
const ACTIONS =
  /^(goto|reload|go(back|forward)|(dbl)?click|tap|fill|type|press(sequentially)?|(un)?check|hover|focus|clear|selectoption|setinputfiles|setcontent|dragto|screenshot|route|waitfor\w*)$/;
const WEB_MATCHERS =
  /^to(be(visible|hidden|enabled|disabled|checked|editable|focused|attached|empty|inviewport|ok)|have(text|url|title|values?|count|attribute|class|css|id|role|screenshot)|contain(text|class)|matchariasnapshot|pass)$/;
const RETRYING = new Map(
  Object.entries({
    isvisible: 'toBeVisible',
    ishidden: 'toBeHidden',
    isenabled: 'toBeEnabled',
    isdisabled: 'toBeDisabled',
    ischecked: 'toBeChecked',
    textcontent: 'toHaveText',
    innertext: 'toHaveText',
    inputvalue: 'toHaveValue',
  }),
);
const FORCED = 'A forced action skips the wait for the element, and hides whatever covers it.';
const NEVER_IDLE = 'A page that polls never falls idle, and one that is idle may not be ready.';
const UNCLOSED = 'This browser is never closed. Close it in a teardown, which also runs after a failure.';
const UNREMOVED = 'This seems to create data, and nothing in this file removes it. The next run may meet it.';

const byRole = (dialect: Dialect) =>
  dialect.pick("page.getByRole('button', { name: '…' })", 'page.get_by_role("button", name="…")');
const outcome = (dialect: Dialect) =>
  dialect.expect(dialect.pick("page.getByText('…')", 'page.get_by_text("…")'), 'toBeVisible');

/** Each finds one kind of weakness in a Playwright test. */
export const SCRIPT_RULES: ((script: Script) => Suggestion[])[] = [
  sleeps,
  locators,
  missingAssertions,
  missingAwaits,
  races,
  missingCleanup,
];

function sleeps({ source, dialect, at }: Script): Suggestion[] {
  // The definition of a sleep function is not itself a wait.
  const defines = (index: number) =>
    source.code.startsWith('new', index) && /(=>|return)\s*$/.test(source.before(index, 20));
  return source
    .find(SLEEP)
    .flatMap(({ index }) => (defines(index) ? [] : at(index, 'replace_sleep', SLEEP_REASON, outcome(dialect))));
}

function locators({ source, dialect, at }: Script): Suggestion[] {
  const selectors = source.find(TAKES_SELECTOR).flatMap(({ 0: call, index }) => {
    const selector = source.firstString(index + call.length - 1);
    return selector ? brittle(selector.replace(/\$?\{[^{}]*\}/g, 'x'), source.lineAt(index), byRole(dialect)) : [];
  });
  const counted = source.find(/\.nth\(\d+\)/g).map(({ 0: call, index }) => {
    const reason = `${call} depends on the position of the element. Pick it by what it says.`;
    return at(index, 'improve_locator', reason, `locator.filter(${dialect.option('hasText', '…')})`);
  });
  return [...selectors, ...counted];
}

function missingAssertions({ source, dialect, blocks, at }: Script): Suggestion[] {
  const bodyOf = ({ start, end }: Block) => source.code.slice(start, end).replace(/^[^(]*/, '');
  const asserting = blocks.filter((block) => !block.isTest && ASSERTS.test(bodyOf(block)));
  const silent = blocks.filter((block) => {
    const body = bodyOf(block);
    return block.isTest && !ASSERTS.test(body) && !asserting.some(({ name }) => body.includes(`${name}(`));
  });
  const unfinished = source.find(/(?<=^[ \t]{0,40}(?:await )?)expect(?=\()/gm).flatMap(({ index }) => {
    const { end } = source.chainAt(index + 'expect'.length);
    if (end !== source.after(index + 'expect'.length) && source.code[end - 1] === ')') return [];
    const reason = 'This expect calls no matcher, so it checks nothing.';
    return at(index, 'add_assertion', reason, dialect.expect('locator', 'toBeVisible'));
  });
  const unchecked = silent.map(({ name, start }) => {
    const reason = `"${oneLine(name, 100)}" asserts nothing, so it passes whatever its steps lead to.`;
    return at(start, 'add_assertion', reason, outcome(dialect));
  });
  return [...unfinished, ...unchecked];
}

function missingAwaits({ source, dialect, blocks, at }: Script): Suggestion[] {
  const { code, text } = source;
  const held = new Set(
    source.find(/\b(\w+) = (?:this\.|self\.)?page\.(?:locator|getBy|get_by)/g).map(([, name]) => name),
  );
  return source
    .find(/(?<![\w.$])(?:(?:this|self)\.)?([A-Za-z_]\w*)(?=\s*\.|\()/g)
    .flatMap(({ 0: subject, 1: name = '', index }) => {
      if (!/^(page|frame|popup|expect)$/.test(name) && !held.has(name)) return [];
      const before = source.before(index, 400);
      const isStatement = /(^|[;{\n])[ \t]*$/.test(before) && !/([,([=?&|\\]|=>|await)$/.test(before.trimEnd());
      const isAsync =
        dialect.language === 'javascript' || blocks.findLast(({ start, end }) => start < index && index < end)?.isAsync;
      if (!isStatement || !isAsync) return [];
      const { names, end } = source.chainAt(index + subject.length);
      const last = folded(names.at(-1)).replace(/^not/, '');
      if (code[end - 1] !== ')' || !(name === 'expect' ? WEB_MATCHERS : ACTIONS).test(last)) return [];
      const reason = `${names.at(-1)}() is not awaited, so the test goes on, and may pass, before it has finished.`;
      return at(index, 'add_await', reason, `await ${masked(text.slice(index, end))}${dialect.pick(';', '')}`);
    });
}

function races({ source, dialect, at }: Script): Suggestion[] {
  const snapshots = source
    .find(/\b(?:expect\(\s*await|assert)\b[^\n;]{0,300}?\.(is_?\w+|text_?content|inner_?text|input_?value)\(/gi)
    .flatMap(({ 1: method, index }) => {
      const matcher = RETRYING.get(folded(method));
      const reason = `${method}() reads the page once and does not wait, so this check races with the page.`;
      if (!matcher) return [];
      return at(
        index,
        'fix_flaky',
        reason,
        dialect.expect('locator', matcher, matcher.startsWith('toHave') ? '"…"' : ''),
      );
    });
  const forced = source
    .find(/\bforce ?[:=] ?[tT]rue/g)
    .filter(({ index }) => /\.((dbl)?click|fill|(un)?check|hover|tap)\([^()]*$/.test(source.before(index, 200)))
    .map(({ index }) => at(index, 'fix_flaky', FORCED, dialect.call('locator', 'click')));
  const idle = source
    .find(/(?:load_?state\(|wait_?until ?[:=] ?)(?=")/gi)
    .filter(({ 0: lead, index }) => source.text.startsWith('networkidle', index + lead.length + 1))
    .map(({ index }) => at(index, 'fix_flaky', NEVER_IDLE, outcome(dialect)));
  return [...snapshots, ...forced, ...idle];
}

function missingCleanup({ source, dialect, blocks, at }: Script): Suggestion[] {
  const { code } = source;

  const isClosed = /\.close\(|\bwith \w*sync_playwright\(|\bawait using /.test(code);
  const launches = (isClosed ? [] : source.find(/\b(?:chromium|firefox|webkit)\.launch\(/g)).map(({ index }) =>
    at(index, 'add_cleanup', UNCLOSED, dialect.call('browser', 'close')),
  );
  if (/\bafter(Each|All)\(|\bfinally\b|\byield\b|addfinalizer|addCleanup|\btear_?down/i.test(code)) return launches;
  const labels = source
    .find(/\b(?:request|api\w*)\.post\(|\b(?:get_?by_?(?:role|text|test_?id)|click)\(/gi)
    .map(({ 0: call, index }) => {
      const open = index + call.length - 1;
      const isPost = call.endsWith('post(');
      const { names } = source.chainAt(open);
      const said = words(isPost ? (source.firstString(open) ?? '') : source.text.slice(open, source.after(open))).join(
        ' ',
      );
      const isClick = (call === 'click(' || names.includes('click')) && !said.startsWith('link');
      const creates = isPost
        ? said !== '' && !/log ?in|sign ?in|auth|token|session|search|query|graphql/.test(said)
        : isClick && CREATES.test(said);
      return { index, creates, removes: REMOVES.test(said) };
    });
  const leaks = blocks.flatMap(({ start, end, isTest }) => {
    const own = isTest ? labels.filter(({ index }) => start < index && index < end) : [];
    const made = own.find(({ creates }) => creates);
    if (!made || own.some(({ removes }) => removes) || REMOVES.test(words(code.slice(start, end)).join(' '))) return [];
    const fix = dialect.pick(
      "test.afterEach(async ({ request }) => {\n  await request.delete('…');\n});",
      `@pytest.fixture(autouse=True)\n${dialect.awaits ? 'async ' : ''}def clean_up(page):\n    yield\n    ${dialect.call('page.request', 'delete', '"…"')}`,
    );
    return at(made.index, 'add_cleanup', UNREMOVED, fix);
  });
  return [...launches, ...leaks];
}
