/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// These functions run in the reader's browser, as their own source text. They may call each other and nothing else.
import type { Status } from '../../results/types.js';

/** What the page holds for its list of tests. */
export interface TestList {
  rows: TestRow[];
  marks: Record<Status, string>;
  words: Record<Status, string>;
  choices: Record<'tool' | 'phase' | 'kind', [value: string, label: string][]>;
}

export interface TestRow {
  id: string;
  name: string;
  tool: string;
  /** The tools that it counts for in the grid, when that is not just `tool`. */
  covers?: string[];
  status: Status;
  phase: number;
  kind: string;
  time?: string;
  reason?: string;
  known?: boolean;
  /** The id of the finding's card that tells of it. */
  card?: string;
  evidence?: [label: string, text: string][];
}

type Filter = Record<'status' | keyof TestList['choices'], string>;

const FUNCTIONS = [start, wireTheme, wireKeys, wirePrinting, wireList, rowElement, filterCards, reveal, all, make];

/** The page's script. Loaders that keep names, such as tsx, put calls of `__name` in it; browsers hash it with LF. */
export const SCRIPT =
  `(() => {\nconst __name = (value) => value;\n${FUNCTIONS.join('\n')}\n${start.name}();\n})();`.replace(
    /\r\n?/g,
    '\n',
  );

function start(): void {
  const [search] = all<HTMLInputElement>('#search');
  const [data] = all('#data');
  for (const control of all('[data-scripted]')) control.hidden = !data && control.contains(search ?? null);
  wireTheme();
  wirePrinting();
  if (!search || !data) return;
  wireKeys(search);
  wireList(JSON.parse(data.textContent ?? ''), search);
}

function wireTheme(): void {
  const [button] = all('#theme');
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches);
  const settle = (choice?: string) => {
    if (choice) dataset.theme = choice;
    try {
      if (choice) localStorage.setItem('mcp-uat-theme', choice);
      else dataset.theme = localStorage.getItem('mcp-uat-theme') ?? '';
    } catch {
      // A sandboxed frame has no storage, so the choice lasts only as long as the page.
    }
    button?.setAttribute('aria-pressed', String(isDark()));
  };
  settle();
  button?.addEventListener('click', () => settle(isDark() ? 'light' : 'dark'));
}

function wireKeys(search: HTMLInputElement): void {
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === '/' && target !== search) {
      event.preventDefault();
      search.focus();
      search.select();
    } else if (key === 'Escape' && target === search) {
      search.value = '';
      search.dispatchEvent(new Event('input'));
    } else if (target instanceof SVGElement && (key === 'ArrowLeft' || key === 'ArrowRight')) {
      const next = key === 'ArrowLeft' ? target.previousElementSibling : target.nextElementSibling;
      if (next instanceof SVGElement && next.matches('.point')) next.focus();
    }
  });
}

/** Paper cannot be unfolded. */
function wirePrinting(): void {
  let folded: HTMLDetailsElement[] = [];
  addEventListener('beforeprint', () => {
    folded = all<HTMLDetailsElement>('details:not([open], .row)');
    for (const each of folded) each.open = true;
  });
  addEventListener('afterprint', () => {
    for (const each of folded) each.open = false;
  });
}

function wireList(list: TestList, search: HTMLInputElement): void {
  const pageSize = 50;
  const everything: Filter = { status: '', tool: '', phase: '', kind: '' };
  const selects = all<HTMLSelectElement & { name: keyof TestList['choices'] }>('.filters select');
  const statuses = all<HTMLButtonElement>('.statuses button');
  const texts = new Map<TestRow, string>();
  let filter = everything;
  let page = 0;

  const textOf = (row: TestRow) => {
    const card = row.card === row.id ? document.getElementById(row.id)?.textContent : '';
    const text = texts.get(row) ?? [row.id, row.name, row.tool, row.reason, row.evidence, card].join(' ').toLowerCase();
    texts.set(row, text);
    return text;
  };
  const fits = (row: TestRow) =>
    ['', row.status].includes(filter.status) &&
    ['', String(row.phase)].includes(filter.phase) &&
    ['', row.kind].includes(filter.kind) &&
    ['', ...(row.covers ?? [row.tool])].includes(filter.tool);

  const draw = (next: Filter, nextPage = 0) => {
    [filter, page] = [next, nextPage];
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = list.rows.filter((row) => words.every((word) => textOf(row).includes(word)));
    const rows = found.filter(fits);
    const [from, to] = [page * pageSize, Math.min(rows.length, (page + 1) * pageSize)];
    const range = `${(from + 1).toLocaleString('en-US')}–${to.toLocaleString('en-US')} of ${rows.length.toLocaleString('en-US')}`;
    all('#rows')[0]?.replaceChildren(...rows.slice(from, to).map((row) => rowElement(row, list)));
    all('#shown')[0]?.replaceChildren(rows.length > 0 ? range : 'No test matches.');
    for (const select of selects) select.value = filter[select.name];
    for (const button of statuses) button.setAttribute('aria-pressed', String(button.value === filter.status));
    for (const button of all('#clear')) button.hidden = words.length === 0 && !Object.values(filter).some(Boolean);
    for (const button of all<HTMLButtonElement>('.pager button')) {
      button.hidden = rows.length <= pageSize;
      button.disabled = button.id === 'next' ? to === rows.length : page === 0;
    }
    filterCards(words.length > 0 ? found : undefined);
  };
  const reset = (next = everything, nextPage = 0) => {
    search.value = '';
    draw(next, nextPage);
  };
  const follow = (hash: string) => {
    const id = new URLSearchParams(`id=${hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get('id') ?? '';
    const index = list.rows.findIndex((row) => row.id === id);
    const target = document.getElementById(id);
    // A search hides most of the page, and it may hide the target.
    if (target && target.offsetParent === null) reset(filter);
    if (target?.matches('.finding')) reveal(target);
    else if (index >= 0) {
      reset(everything, Math.floor(index / pageSize));
      reveal(all('.row')[index % pageSize]);
    } else target?.scrollIntoView();
  };

  for (const select of selects) {
    for (const [value, label] of list.choices[select.name]) select.add(new Option(label, value));
    select.addEventListener('change', () => draw({ ...filter, [select.name]: select.value }));
  }
  for (const button of statuses) button.addEventListener('click', () => draw({ ...filter, status: button.value }));
  for (const button of all('.pager button'))
    button.addEventListener('click', () => {
      draw(filter, page + (button.id === 'next' ? 1 : -1));
      all('.row > summary')[0]?.focus({ preventScroll: true });
      all('#tests')[0]?.scrollIntoView();
    });
  all('#clear')[0]?.addEventListener('click', () => {
    reset();
    statuses[0]?.focus();
  });
  search.addEventListener('input', () => {
    draw(filter);
    scrollTo(0, 0);
  });
  addEventListener('click', ({ target }) => {
    const link = target instanceof Element ? target.closest<HTMLAnchorElement>('a[href^="#"]') : null;
    if (!link) return;
    if (Object.keys(link.dataset).length > 0) reset({ ...everything, ...link.dataset });
    // The address does not change, so no event would follow.
    if (link.hash === location.hash) setTimeout(follow, 0, link.hash);
  });
  addEventListener('hashchange', () => follow(location.hash));
  draw(everything);
  if (location.hash) follow(location.hash);
}

function rowElement(row: TestRow, { marks, words, choices }: TestList): HTMLElement {
  const mark = make('span', `mark ${row.status}`, marks[row.status]);
  mark.setAttribute('role', 'img');
  mark.setAttribute('aria-label', words[row.status]);
  const title = make('span', 'title', make('span', 'id', row.id), ' ', row.name);
  if (row.known) title.append(' ', make('span', 'tag skip', 'known'));
  if (row.reason) title.append(make('small', '', row.reason));
  const summary = make('summary', '', mark, title, make('code', '', row.tool), make('span', 'time', row.time ?? ''));

  const kind = row.kind === 'other' ? undefined : choices.kind.find(([value]) => value === row.kind)?.[1];
  const link = make('a', '', row.card ? 'Show the finding' : 'Link to this test');
  link.setAttribute('href', `#${row.card ?? row.id}`);
  const about = [words[row.status], choices.phase[row.phase]?.[1], kind, ''].filter((part) => part !== undefined);
  const body = make('div', 'body', make('p', 'quiet', about.join(' · '), link));
  for (const [label, text] of row.evidence ?? [])
    body.append(make('div', 'exhibit', make('h4', '', label), make('pre', '', text)));
  return make('details', 'row', summary, body);
}

/** Leaves only the findings that a search has found. With no search, everything shows. */
function filterCards(found: TestRow[] | undefined): void {
  const cards = new Set(found?.map((row) => row.card));
  document.body.classList.toggle('searching', found !== undefined);
  for (const card of all('.finding')) card.hidden = found !== undefined && !cards.has(card.id);
  for (const group of all('#findings, #known'))
    group.hidden = found !== undefined && !group.querySelector('.finding:not([hidden])');
}

function reveal(target: Element | undefined): void {
  if (!(target instanceof HTMLDetailsElement)) return;
  target.open = true;
  target.scrollIntoView();
  target.querySelector('summary')?.focus({ preventScroll: true });
}

function all<T extends Element = HTMLElement>(selector: string): T[] {
  return [...document.querySelectorAll<T>(selector)];
}

/** Strings become text nodes, so nothing that a server said is ever parsed as markup. */
function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}
