import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readServerConfig } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { faultyTarget, runAt } from '../support/faulty.js';
import { call, tempFolder } from '../support/plans.js';

function read(text: string, options = {}) {
  const file = join(tempFolder(), 'mcp.json');
  writeFileSync(file, text);
  return readServerConfig(file, options);
}

describe("a client's configuration", () => {
  const two = JSON.stringify({
    mcpServers: {
      notes: { command: 'node', args: ['${DIR:-.}/notes.js'], env: { PORT: 3000 } },
      remote: { url: 'http://127.0.0.1:1/mcp', headers: { Authorization: 'Bearer ${TOKEN}' } },
    },
  });

  it('gives the named server, with its variables filled in', async () => {
    expect(await read(two, { server: 'notes' })).toEqual({
      command: 'node',
      args: ['./notes.js'],
      env: { PORT: '3000' },
    });
    expect(await read(two, { server: 'remote', env: { TOKEN: 'dummy' } })).toMatchObject({
      headers: { Authorization: 'Bearer dummy' },
    });
  });

  it('may have comments, and needs no name for its only server', async () => {
    const text = '{ // the editor wrote this\n "servers": { "a": { "url": "http://127.0.0.1:1/mcp" } } }';
    expect(await read(text)).toMatchObject({ url: 'http://127.0.0.1:1/mcp' });
  });

  it('keeps the choice of the old SSE transport', async () => {
    const text = '{ "mcpServers": { "a": { "type": "sse", "url": "http://127.0.0.1:1/sse" } } }';
    expect(await read(text)).toMatchObject({ transport: 'sse' });
  });

  it("gives a server that a plan runs on, from Claude Desktop's layout", async () => {
    const target = await read(JSON.stringify({ globalShortcut: '', mcpServers: { faulty: faultyTarget() } }));
    expect((await runAt(target, call('echo'))).statuses).toEqual(['pass']);
  });

  it.each([
    [{}, 'lists several servers'],
    [{ server: 'note' }, 'has no server "note"'],
    [{ server: 'remote' }, '${TOKEN}, which is not set'],
  ])('is refused for %j', async (options, message) => {
    await expect(read(two, options)).rejects.toMatchObject({
      code: 'INVALID_CONFIG',
      message: expect.stringContaining(message),
    });
  });
});
