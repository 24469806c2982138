import { types } from 'node:util';

/** What went wrong, for programs. New codes may be added. */
export type UatErrorCode =
  | 'INVALID_OPTION'
  | 'INVALID_PLAN'
  | 'INVALID_RESULTS'
  | 'INVALID_CONFIG'
  | 'INVALID_RECORDING'
  | 'UNSUPPORTED_MODE'
  | 'LIMIT_EXCEEDED'
  | 'FILE_UNREADABLE'
  | 'FILE_UNWRITABLE'
  | 'FOLDER_IN_USE'
  | 'CANNOT_RESUME'
  | 'SERVER_UNAVAILABLE'
  | 'NO_TOOLS'
  | 'MODEL_UNAVAILABLE'
  | 'BUDGET_SPENT'
  | 'TRACKER_UNAVAILABLE'
  | 'INTERRUPTED';

/** The only error that the library throws. A failed test is a result, never an error. */
export class UatError extends Error {
  override readonly name = 'UatError';
  readonly code: UatErrorCode;
  /** What to do about it. */
  readonly suggestion: string;
  /** Whether the same call may work if it is tried again. */
  readonly recoverable: boolean;
  /** Of an interruption: what could not be cleaned up, a line each. */
  readonly left: readonly string[];

  constructor(
    code: UatErrorCode,
    message: string,
    details: { suggestion: string; recoverable?: boolean; left?: readonly string[]; cause?: unknown },
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.suggestion = details.suggestion;
    this.recoverable = details.recoverable ?? false;
    this.left = details.left ?? [];
  }
}

/** The message of anything thrown, with the cause that Node's `fetch failed` hides. */
export function messageOf(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const hidden = thrown.cause instanceof Error && !(thrown instanceof UatError) ? messageOf(thrown.cause) : '';
  const message = thrown.message || systemCode(thrown) || thrown.name;
  return hidden && !message.includes(hidden) ? `${message} (${hidden})` : message;
}

/** The `ENOENT` of a system error, or of its cause. */
export function systemCode(thrown: unknown): string | undefined {
  // `instanceof` would miss an error from another realm, such as the timeout of `node:vm`.
  if (!types.isNativeError(thrown)) return undefined;
  return 'code' in thrown && typeof thrown.code === 'string' ? thrown.code : systemCode(thrown.cause);
}

/** Each of `left` is also a further line of the message. */
export function throwIfInterrupted(signal: AbortSignal | undefined, what: string, left: string[] = []): void {
  if (!signal?.aborted) return;
  throw new UatError('INTERRUPTED', [`${what} was interrupted.`, ...left].join('\n'), {
    suggestion: 'Start it again.',
    recoverable: true,
    left,
  });
}
