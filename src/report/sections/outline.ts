import { isAbsolute, relative, sep } from 'node:path';
import { count, oneLine, withCommas } from '../../core/text.js';
import type { Attachment, Counts, IssueLink, Status } from '../../results/types.js';
import type { Exhibit } from '../evidence.js';
import type { StepText } from '../finding-text.js';
import type { RenderOptions } from '../rendering.js';
import { issueName, MARKS, tally } from '../wording.js';

/** A part of a document. Sections say what a report holds; the renderer only says how it looks, and escapes it. */
export interface Section {
  title: string;
  place: Place | undefined;
  blocks: Block[];
}

/** The anchor under which the HTML page shows a section. */
export type Place =
  | 'runs'
  | 'findings'
  | 'questions'
  | 'known'
  | 'requirements'
  | 'changes'
  | 'unfinished'
  | 'coverage'
  | 'history'
  | 'details';

/** Where the sections will be shown. `brief` is the short report of a terminal, and `page` is the HTML page. */
export interface View extends RenderOptions {
  terminal?: boolean;
  brief?: boolean;
  page?: boolean;
}

/** For a terminal: the columns that are too long to stand beside the others, and whether the rows need a heading. */
interface TableHints {
  prose?: string[];
  headed?: boolean;
}

export type Block =
  | { kind: 'paragraph'; line: Line }
  | { kind: 'list'; items: Line[] }
  | { kind: 'facts'; facts: Fact[] }
  | { kind: 'steps'; steps: StepText[] }
  | ({ kind: 'table'; columns: string[]; rows: Line[][] } & TableHints)
  | { kind: 'exhibit'; exhibit: Exhibit }
  /** What a page folds away, and the images that it shows. */
  | { kind: 'evidence'; caption: Line; exhibits: Exhibit[]; attachments: Attachment[]; isOpen: boolean }
  /** A subsection. A page gives it the `id` of its first test, so that a link to that test leads here. */
  | { kind: 'card'; id?: string; status?: Status; title: Line; notes?: string[]; blocks: Block[] };

export type Fact = [label: string, ...lines: Line[]];

/** Spans with a space between them. All their text is unescaped. */
export type Line = Span[];

export type Span =
  | string
  | { kind: 'code'; text: string }
  /** It will be copied, so it is never cut or folded. */
  | { kind: 'command'; text: string }
  /** The id of a test, which a page links to. With `target`, the link leads to that test. */
  | { kind: 'test'; text: string; target?: string }
  | { kind: 'status'; text: string; status: Status }
  /** `href` is percent-encoded, and is a web address or a path. */
  | { kind: 'link'; text: string; href: string };

export const codeSpan = (text: string): Span => ({ kind: 'code', text });

export const testSpan = (text: string): Span => ({ kind: 'test', text });

export const statusSpan = (status: Status, text: string): Span => ({ kind: 'status', text, status });

/** A table, or nothing when it has no rows. A column that is empty in every row is left out. */
export function tableOf(columns: string[], rows: Line[][], hints: TableHints = {}): Block[] {
  const filled = columns.map((_, i) => rows.some((row) => row[i]?.some((span) => span !== '')));
  const keep = <T>(cells: T[]) => cells.filter((_, i) => filled[i]);
  return rows.length === 0 ? [] : [{ kind: 'table', columns: keep(columns), rows: rows.map(keep), ...hints }];
}

export function listOf(items: Line[]): Block[] {
  return items.length === 0 ? [] : [{ kind: 'list', items }];
}

/** The first `most` rows, items and subsections of each kind, then how many more there are and `where`. */
export function shortened(blocks: Block[], most: number, where: string): Block[] {
  const more = (amount: number) => restOf(amount, where);
  // A reason and its tests are two blocks, and a subsection is one.
  const room = blocks[0]?.kind === 'card' ? most : Math.max(most * 2, 10);
  const kept = blocks.slice(0, room).flatMap((part): Block[] => {
    if (part.kind === 'card') return [{ ...part, blocks: shortened(part.blocks, most, where) }];
    if (part.kind === 'table') return [{ ...part, rows: part.rows.slice(0, most) }, ...more(part.rows.length - most)];
    if (part.kind === 'list') return [{ ...part, items: part.items.slice(0, most) }, ...more(part.items.length - most)];
    return [part];
  });
  return [...kept, ...more(blocks.slice(room).filter(({ kind }) => kind !== 'list').length)];
}

export const restOf = (amount: number, where: string): Block[] =>
  amount > 0 ? [{ kind: 'paragraph', line: [`… and ${withCommas(amount)} more, ${where}.`] }] : [];

/** An issue, as a link only when its address is http(s) or a plain path. `directory` is where the report will be. */
export function issueSpan(issue: IssueLink, directory: string | undefined): Span {
  const { url = '' } = issue;
  const text = issueName(issue);
  if (/^https?:\/\/[^\s\p{Cc}]+$/iu.test(url) && URL.canParse(url)) {
    const name = issue.id === url ? url : issueName({ ...issue, url: undefined });
    return { kind: 'link', text: name, href: new URL(url).href };
  }
  const path = url.replaceAll(sep, '/');
  // A colon could begin a scheme, and two slashes a host.
  if (path === '' || /^\/\/|[:\\\p{Cc}\p{Cs}]/u.test(path)) return codeSpan(text);
  const target = directory === undefined ? path : relative(directory, path).replaceAll(sep, '/');
  const shown = isAbsolute(path) ? target : path;
  return { kind: 'link', text: shown, href: target.split('/').map(encodeURIComponent).join('/') };
}

/** How many tests a list names before it only counts. The last section has them all. */
export const MOST_NAMED = 10;

export const named = ({ id, name }: { id: string; name: string }): Line => [testSpan(id), oneLine(name)];

export const marked = (status: Status, text: string) => statusSpan(status, `${MARKS[status]} ${text}`.trim());

export const marks = (counts: Counts): Line =>
  tally(counts).map(({ status, amount }) => marked(status, String(amount)));

/** A card's title, after its mark. */
export const headingOf = ({ status, title }: { status?: Status; title: Line }): Line =>
  status ? [marked(status, ''), ...title] : title;

export function someOf(tests: { id: string; name: string }[], status: Status, most: number): Line[] {
  const rest = tests.length - most;
  const item = (test: (typeof tests)[number]) => [marked(status, ''), ...named(test)];
  return rest > 1 ? [...tests.slice(0, most).map(item), [`and ${count(rest, 'other')}`]] : tests.map(item);
}
