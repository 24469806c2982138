import { messageOf, throwIfInterrupted, UatError } from '../../core/errors.js';
import { withDeadline } from '../../core/time.js';
import { Connection } from '../client/connection.js';
import type { HttpTarget } from '../http/http.js';
import { routeTo } from '../target.js';
import type { ServerInfo } from '../types.js';

const PATIENCE_MS = 300_000;

/** Has a person sign in, also to a server that would ask for that only when a tool is called. No tool is called. */
export async function logIn(target: HttpTarget, signal: AbortSignal): Promise<ServerInfo> {
  const route = routeTo(target);
  const signIn = route.transport === 'http' ? route.signIn : undefined;
  const server = new Connection(route, PATIENCE_MS, []);
  const failed = (why: string) =>
    new UatError('SERVER_UNAVAILABLE', why, {
      suggestion: 'If the server does not register clients, give --client-id.',
    });
  try {
    await withDeadline({ signal, afterMs: PATIENCE_MS }, async (until) => {
      try {
        await server.open({ signal: until, timeoutMs: 2 * PATIENCE_MS });
        await server.listTools({ signal: until, timeoutMs: 2 * PATIENCE_MS });
        if (!signIn?.token) await signIn?.renew(new Response(null, { status: 401 }), until);
      } catch (thrown) {
        throwIfInterrupted(signal, 'Signing in');
        throw failed(until.aborted ? `Nobody signed in within ${PATIENCE_MS / 60_000} minutes.` : messageOf(thrown));
      }
    });
    return server.info;
  } finally {
    await server.close();
  }
}
