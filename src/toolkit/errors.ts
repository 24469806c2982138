import type { ZodError } from 'zod';
import { messageOf, UatError } from '../core/errors.js';
import { formatPath } from '../core/path.js';
import { printable, shorten } from '../core/text.js';

/** What went wrong, for programs. New codes may be added. */
export type ToolErrorCode =
  | 'INVALID_INPUT'
  | 'INVALID_LOCATOR'
  | 'INVALID_FILE'
  | 'PATH_OUTSIDE_ROOT'
  | 'FILE_NOT_FOUND'
  | 'FILE_EXISTS'
  | 'LIMIT_EXCEEDED'
  | 'PLAYWRIGHT_NOT_INSTALLED'
  | 'FAKER_NOT_INSTALLED'
  | 'BROWSER_FAILED'
  | 'NAVIGATION_FAILED'
  | 'NO_PAGE'
  | 'RECORDING_NOT_FOUND'
  | 'MISSING_VARIABLE'
  | 'ELEMENT_NOT_FOUND'
  | 'ELEMENT_AMBIGUOUS'
  | 'ACTION_FAILED'
  | 'NOT_RECORDED'
  | 'NO_DATA_FOUND'
  | 'INTERNAL_ERROR';

/** These are about the machine or the app, and not about the call. */
const RECOVERABLE: ToolErrorCode[] = [
  'PLAYWRIGHT_NOT_INSTALLED',
  'FAKER_NOT_INSTALLED',
  'BROWSER_FAILED',
  'NAVIGATION_FAILED',
  'MISSING_VARIABLE',
];

/** A tool could not do its job. It reaches the client as `{ success: false, error }` with `isError`. */
export class ToolError extends Error {
  readonly code: ToolErrorCode;
  readonly suggestion: string;
  /** Whether the same call may work once the suggestion is followed. */
  readonly recoverable: boolean;

  constructor(
    code: ToolErrorCode,
    message: string,
    suggestion: string,
    { recoverable = RECOVERABLE.includes(code) } = {},
  ) {
    super(message);
    this.code = code;
    this.suggestion = suggestion;
    this.recoverable = recoverable;
  }
}

/** The body of a failed call. */
export function failureOf(thrown: unknown) {
  const known = thrown instanceof ToolError || thrown instanceof UatError;
  const { code, message, suggestion, recoverable } = known
    ? thrown
    : new ToolError('INTERNAL_ERROR', messageOf(thrown), 'This is a bug in mcp-uat. Please report it.');
  return { success: false, error: { code, message: shorten(printable(message), 4000), suggestion, recoverable } };
}

/** The first thing that a schema has against a value that is called `name`: `actions[2].type: Invalid option`. */
export function faultIn({ issues: [issue] }: ZodError, name = ''): string {
  return `${formatPath(name, (issue?.path ?? []) as (string | number)[])}: ${issue?.message}`;
}

/** The reasons in Playwright's log for which it goes on waiting. */
export const OBSTACLE =
  /intercepts pointer events|element is not (visible|enabled|editable|stable)|detached from the DOM|outside of the viewport|did not find some options/;

/** A Playwright error in one line: its own first line, and the last thing in its log that explains the wait. */
export function browserSaid(thrown: unknown): string {
  const [first = '', ...log] = printable(messageOf(thrown)).split('\n');
  const why = log.findLast((line) => OBSTACLE.test(line))?.replace(/^\s*- /, '');
  return shorten([first.replace(/^\w+\.\w+: (Error: )?/, ''), why].filter(Boolean).join(' '), 600);
}

/** The one command that adds the optional packages of the toolkit. */
export const INSTALL_PEERS = 'Run: npm install playwright-core@1.66 @faker-js/faker';
