import { loadPlan } from 'mcp-uat';
import { fileWith } from './plan-text.js';

export const F = '```';
export const CLEAN = `# UAT Plan: notes

## Phase 1: Notes

**Purpose**: Notes work.

### NOTE-001: Make a note

**MCP Tool**: \`create_note\`
**Mode**: Edge Case
**Isolation**: Required
**Parameters**:
${F}json
{"title": "# First", "run": \${RUN_ID}}
${F}

**Pass Criteria**:
- [ ] Call succeeds
- [x] response.title equals "# First"

**Store**: \`ID = response.id\`, \`TITLE = response.title\`
**Notes**: The first.
`;
export const md = (content) => fileWith(content, 'plan.md');
export const load = (content) => loadPlan(md(content));
export const withParameters = (text) => CLEAN.replace(/\n```json\n.*\n```/, () => text);
export const withStore = (text) => CLEAN.replace(/ `ID = .*/, () => text);
export const testText = (id) => `### ${id}: Look\nTool: get_note\nPass Criteria: Call succeeds\n`;
export const JSON_TEXT = '{"title": "# First", "run": ${RUN_ID}}';
