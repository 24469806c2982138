import { spawn } from 'node:child_process';
import { oneLine } from '../../core/text.js';
import { logIn } from '../../mcp/oauth/login.js';
import { interruptibly } from '../interrupts.js';
import type { Invocation } from '../invocation.js';
import { screenOf } from '../io.js';
import { hostedTargetFrom } from '../settings.js';

const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

export async function run(invocation: Invocation): Promise<number> {
  const { flags, io } = invocation;
  const target = await hostedTargetFrom(invocation);
  const onSignIn = ({ href }: URL) => {
    io.stderr.write(`Sign in on this page:\n  ${href}\n`);
    if (flags.browser === false || !screenOf(io.stderr, io.env).live) return;
    const [command = '', ...args] = OPENERS[process.platform] ?? ['xdg-open'];
    // With no browser, the printed address is enough.
    spawn(command, [...args, href], { stdio: 'ignore', detached: true })
      .on('error', () => undefined)
      .unref();
  };
  const oauth = { ...target.oauth, privateKey: undefined, callbackPort: flags.callbackPort, onSignIn };
  const { name } = await interruptibly(io, (signal) => logIn({ ...target, oauth }, signal));
  io.stdout.write(`Signed in to ${oneLine(name)}. The tokens are in ${oauth.store}.\n`);
  return 0;
}
