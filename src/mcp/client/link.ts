import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Fault, Notice } from '../types.js';

/** One attempt at reaching a server: a transport, and what only that kind of transport knows. */
export interface Link {
  readonly transport: Transport;
  readonly stderr: string;
  /** The HTTP status of the latest POST. */
  status?: number;
  /** The first reply that the server gave to a notification. */
  replyToNotification?: string;
  /** After a handshake with no answer: the fault that explains it, if one can be found. */
  explainSilence?(): Promise<Fault | undefined>;
  /** We ended it while the other end was still there. */
  wasEnded?: boolean;
  /** Why the other end is gone, if it is known to be. */
  loss(): Fault | undefined;
  /** Ends the link. `gently` gives the server time to finish by itself. */
  end(gently: boolean, holdsNothing?: boolean): Promise<void>;
}

export type Notify = (notice: Notice) => void;
