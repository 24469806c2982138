// Serves only revision 2026-07-28 over stdio, or with the argument "serve" the older ones too.
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { modernServer } from './modern-server.js';

serveStdio(() => modernServer(() => process.exit(3)), { legacy: process.argv[2] ?? 'reject' });
