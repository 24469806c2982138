import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './plans.js';

/** A plan as a person types it. `fields` are the lines of its only test, after the id, name and tool. */
export function planText(fields = 'parameters: {}\npass_criteria: [Call succeeds]'): string {
  return `version: "1.0"
metadata:
  server_name: notes
  mode: mcp
  generated_at: "2026-03-01T09:30:00Z"
  execution_mode: standard
tool_inventory:
  - {name: get_note, category: Notes}
phases:
  - id: P01
    name: Notes
    purpose: Notes work.
    tests:
      - id: P01-001
        name: Get a note
        tool: get_note
${fields.replace(/^/gm, '        ')}
`;
}

/** The path of a new file, which lasts as long as the current test. */
export function fileWith(content: string | Buffer, name = 'plan.yaml'): string {
  const file = join(tempFolder(), name);
  writeFileSync(file, content);
  return file;
}
