import { grantFile, removeGrant } from '../../mcp/oauth/store.js';
import { routeTo } from '../../mcp/target.js';
import type { Invocation } from '../invocation.js';
import { signInStore } from '../options/access.js';
import { hostedTargetFrom } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const { io } = invocation;
  const target = await hostedTargetFrom(invocation);
  const { address } = routeTo(target);
  const removed = await removeGrant(grantFile(signInStore(io.env), new URL(target.url)));
  io.stdout.write(`${removed ? 'Removed the' : 'There is no'} sign-in for ${address}.\n`);
  return 0;
}
