import { tryParseJson } from '../../core/json-text.js';
import type { IssueDraft } from '../../results/types.js';
import type { IssueChange, IssueComment, TrackedIssue } from '../tracker.js';
import { decisionIn } from './decision.js';

const FORMAT_VERSION = 1;
const DIVIDER = '<!-- mcp-uat comments: what you write below is guidance for this test -->';
const HEADING = '## Comments';
const OUR_COMMENT = /^<!-- mcp-uat comment -->\s*\n(?:\*\*mcp-uat\*\*.*\n)?([\s\S]*?)\n<!-- mcp-uat end -->/m;

/** A local issue in its three parts. People edit these files, so each part is kept as it was written. */
export interface IssueFile extends Pick<TrackedIssue, 'title' | 'body' | 'state' | 'decision'> {
  frontMatter: string;
  thread: string;
  fingerprint: string;
}

export function newIssueFile({ title, body, labels, severity, fingerprint }: IssueDraft, id: number): string {
  const fields = [
    `format_version: ${FORMAT_VERSION}`,
    `id: ${id}`,
    `title: ${JSON.stringify(title)}`,
    'state: open',
    `severity: ${severity}`,
    `fingerprint: ${JSON.stringify(fingerprint)}`,
    `labels: [${labels.join(', ')}]`,
    `created_at: "${new Date().toISOString()}"`,
  ];
  return format({ frontMatter: fields.join('\n'), body, thread: HEADING });
}

/** It reads the few fields that matter line by line, so that a slip in the YAML cannot make us file the issue again. */
export function parseIssueFile(text: string): IssueFile | undefined {
  const [, frontMatter = '', rest = ''] = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(text) ?? [];
  const read = (key: string) => fieldPattern(key).exec(frontMatter)?.[1]?.trim() ?? '';
  const names = (key: string) =>
    read(key)
      .replace(/(^|\s)#.*/g, '')
      .split(/[,[\]\n]/)
      .map((name) => name.replace(/^[\s"'-]+|[\s"']+$/g, ''));
  const [fingerprint] = names('fingerprint');
  if (!fingerprint) return undefined;
  const [typed, quoted] = [read('title'), tryParseJson(read('title'))];
  const [state = ''] = names('state');
  const closed = /^(closed|done|fixed|resolved)$/i.test(state) || decisionIn([state], true) !== undefined;
  // People may delete the divider. The heading then counts if it comes after the issue's marker.
  const heading = rest.includes('<!-- mcp-uat {')
    ? rest.indexOf(`\n${HEADING}`, rest.lastIndexOf('<!-- mcp-uat {'))
    : -1;
  const at = [rest.lastIndexOf(DIVIDER), heading, rest.length].find((index) => index !== -1);
  return {
    frontMatter,
    fingerprint,
    title: typeof quoted === 'string' ? quoted : typed.replace(/^'(.*)'$/s, '$1').replace(/\s+/g, ' '),
    state: closed ? 'closed' : 'open',
    decision: decisionIn([state, ...names('state_reason'), ...names('labels')], closed),
    body: rest.slice(0, at).trim(),
    thread: rest.slice(at).replace(DIVIDER, '').trim() || HEADING,
  };
}

export function changed(file: IssueFile, { state, body = file.body }: IssueChange): string {
  const rest = file.frontMatter.replace(fieldPattern('state'), `state: ${state}`);
  const stated = fieldPattern('state').test(rest) ? rest : `${rest}\nstate: ${state}`;
  return format({ ...file, body, frontMatter: state ? stated : file.frontMatter });
}

export function withComment(file: IssueFile, body: string): string {
  const heading = `**mcp-uat**, ${new Date().toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const thread = `${file.thread}\n\n<!-- mcp-uat comment -->\n${heading}\n\n${body}\n<!-- mcp-uat end -->`;
  return format({ ...file, thread });
}

/** Whatever stands between our own comments was written by someone who can write to the file. */
export function commentsIn({ thread }: IssueFile): IssueComment[] {
  return thread
    .replace(/^#+ Comments[ \t]*$/m, '')
    .split(OUR_COMMENT)
    .map((body, i) => ({ author: i % 2 === 1 ? 'mcp-uat' : 'a maintainer', body: body.trim(), trusted: true }))
    .filter(({ body }) => body !== '');
}

/** A field with the lines that continue it. */
function fieldPattern(key: string): RegExp {
  return new RegExp(`^${key}[ \\t]*:(.*(?:\\n[ \\t-].*)*)`, 'im');
}

function format({ frontMatter, body, thread }: Pick<IssueFile, 'frontMatter' | 'body' | 'thread'>): string {
  return `---\n${frontMatter}\n---\n\n${body.trim()}\n\n${DIVIDER}\n\n${thread}\n`;
}
