import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { createToolkit, type ToolkitOptions } from 'mcp-uat/toolkit';
import { onTestFinished } from 'vitest';
import { tempFolder } from './plans.js';
import { programPath } from './programs.js';

/**
 * A toolkit in a new folder, behind the SDK's own client, which checks each reply against its output schema.
 * It ends with the current test. With `browser`, call it inside `describeWith('chromium', …)`.
 */
export async function openToolkit({ browser = false, ...options }: ToolkitOptions & { browser?: boolean } = {}) {
  const root = realpathSync(options.root ?? tempFolder());
  const toolkit = createToolkit({ browserPath: browser ? programPath('chromium') : 'no-browser', ...options, root });
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await toolkit.connect(far);
  await client.connect(near);
  onTestFinished(() => toolkit.close());
  const { tools } = await client.listTools();

  const raw = (name: string, input = {}) => client.callTool({ name, arguments: input });
  return {
    root,
    tools,
    raw,
    close: toolkit.close,
    /** The tool's output. It throws when the tool fails. */
    async call(name: string, input = {}) {
      const { isError, content, structuredContent } = await raw(name, input);
      if (isError) throw new Error(content[0].text);
      return structuredContent;
    },
    /** The tool's error. It throws when the tool succeeds. */
    async refusal(name: string, input = {}) {
      const { isError, content } = await raw(name, input);
      if (!isError) throw new Error(`${name} succeeded: ${content[0].text.slice(0, 500)}`);
      return JSON.parse(content[0].text).error;
    },
    read: (path: string) => readFileSync(path.startsWith(root) ? path : join(root, path), 'utf8'),
    write(path: string, content: string | Uint8Array) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
      return path;
    },
  };
}
