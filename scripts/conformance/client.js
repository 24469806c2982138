// The client that the scenarios of @modelcontextprotocol/conformance drive. It uses only the public API.
import { connect } from 'mcp-uat';

/** @typedef {{ name: string, arguments: import('mcp-uat').JsonObject }} ToolCall */

const { MCP_CONFORMANCE_SCENARIO: scenario = '', MCP_CONFORMANCE_PROTOCOL_VERSION: revision } = process.env;
/** @type {{ client_id?: string, client_secret?: string, private_key_pem?: string, issuer?: string, toolCalls?: ToolCall[] }} */
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

/** @type {import('mcp-uat').OAuthOptions} */
const oauth = {
  clientId: scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : context.client_id,
  clientSecret: context.client_secret,
  privateKey: context.private_key_pem,
  issuer: context.issuer,
  // The scenario's page redirects at once, so a fetch stands for the person and the browser.
  onSignIn: scenario.includes('client-credentials') ? undefined : async (page) => void (await fetch(page)),
};

const server = await connect(
  { url: process.argv.at(-1) ?? '', oauth, revision: revision === '2026-07-28' ? revision : undefined },
  { offers: ['elicitation', 'sampling', 'roots'], timeoutMs: 10_000 },
);
try {
  const tools = server.capabilities?.tools || scenario !== 'initialize' ? await server.listTools() : [];
  /** @type {Record<string, import('mcp-uat').JsonObject>} */
  const known = {
    add_numbers: { a: 2, b: 3 },
    valid_tool: { region: 'north' },
    json_schema_echo: { schema: tools[0]?.inputSchema ?? null },
  };
  for (const call of context.toolCalls ?? tools.map(({ name }) => ({ name, arguments: known[name] ?? {} }))) {
    const outcome = await server.callTool(call.name, call.arguments, { answers: { elicitation: {} } });
    console.log(call.name, JSON.stringify(outcome));
  }
  for (const [kind, method, key] of /** @type {const} */ ([
    ['resources', 'resources/read', 'uri'],
    ['prompts', 'prompts/get', 'name'],
  ])) {
    const listed = server.capabilities?.[kind] ? await server.request(`${kind}/list`) : undefined;
    const entries = listed?.kind === 'result' ? listed.result[kind] : [];
    for (const entry of Array.isArray(entries) ? entries : [])
      await server.request(method, { [key]: Object(entry)[key] });
  }
} finally {
  await server.close();
}
