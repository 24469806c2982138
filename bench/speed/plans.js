/**
 * A plan of `amount` echo tests. With `padding`, the variable PAD makes each reply large while the plan stays small.
 *
 * @param {number} amount
 */
export function ourPlan(amount, padding = '') {
  const lines = [
    'version: "1.0"',
    'metadata:',
    '  server_name: everything',
    '  mode: mcp',
    '  generated_at: "2026-01-01T00:00:00Z"',
  ];
  lines.push('  execution_mode: standard', 'tool_inventory:', '  - name: echo', '    category: General', 'phases:');
  for (let i = 0; i < amount; i++) {
    const phase = `P${String(Math.floor(i / 999)).padStart(2, '0')}`;
    if (i % 999 === 0)
      lines.push(`  - id: ${phase}`, '    name: Echoes', '    purpose: Each message comes back.', '    tests:');
    lines.push(
      `      - id: ${phase}-${String((i % 999) + 1).padStart(3, '0')}`,
      `        name: echo ${i}`,
      '        tool: echo',
    );
    lines.push('        parameters:', `          message: hello ${i}${padding}`, '        pass_criteria:');
    lines.push(`          - Output ${padding ? 'contains' : 'equals'} "Echo: hello ${i}"`.replace(/- (.*)/, "- '$1'"));
  }
  return `${lines.join('\n')}\n`;
}

/**
 * The same tests for mcp-aegis.
 *
 * @param {number} amount
 */
export function aegisPlan(amount) {
  const tests = Array.from(
    { length: amount },
    (_, i) => `  - it: echo ${i}
    request:
      jsonrpc: "2.0"
      id: t${i}
      method: tools/call
      params:
        name: echo
        arguments:
          message: hello ${i}
    expect:
      response:
        jsonrpc: "2.0"
        id: t${i}
        result:
          content:
            - type: text
              text: "Echo: hello ${i}"
`,
  );
  return `description: Echoes\ntests:\n${tests.join('')}`;
}
