import { UatError } from '../../core/errors.js';
import { compact, type JsonObject } from '../../core/json.js';
import { escapeTemplate } from '../../core/template.js';
import { oneLine } from '../../core/text.js';
import { VERSION } from '../../core/version.js';
import { withCounts } from '../../plan/derive.js';
import type { Phase, Plan, TestCase } from '../../plan/types.js';
import { pagePattern } from '../browser/gestures.js';
import { type Action, ASSERTED_LENGTH, type Recording } from './format.js';
import { nameOf } from './wording.js';

/** The form of a test's id allows no more in one phase. */
const PHASE_SIZE = 999;

type Sketch = Pick<TestCase, 'name' | 'tool'> & { parameters: Record<string, unknown>; criteria?: string[] };

/** A `mode: ui` plan that does what a recording did, a test for each action. Its passwords are variables. */
export function planFromRecording(recording: Recording, { name }: { name?: string } = {}): Plan {
  const { actions, viewport, browser } = recording;
  const home = actions.find(({ type }) => type === 'navigate')?.value;
  if (!home)
    throw new UatError('INVALID_RECORDING', 'The recording opens no page, so there is nothing to test.', {
      suggestion: 'Record again, with a base_url.',
    });
  const phases: Phase[] = [];
  for (const [i, action] of actions.entries()) {
    const id = `P${String(Math.floor(i / PHASE_SIZE) + 1).padStart(2, '0')}`;
    const purpose = 'What was recorded still works.';
    if (i % PHASE_SIZE === 0) phases.push({ id, name: 'Recorded steps', purpose, tests: [] });
    const { criteria = [], parameters, ...sketch } = sketchOf(action);
    const setting = i === 0 &&
      sketch.tool === 'ui_open' && { viewport, browser: browser === 'chromium' ? undefined : browser };
    phases.at(-1)?.tests.push({
      id: `${id}-${String((i % PHASE_SIZE) + 1).padStart(3, '0')}`,
      ...sketch,
      name: oneLine(sketch.name, 120),
      parameters: compact({ ...parameters, ...setting, tab: action.tab }) as JsonObject,
      pass_criteria: criteria.length > 0 ? criteria : ['Call succeeds'],
    });
  }
  const tools = new Set(phases.flatMap(({ tests }) => tests.map(({ tool }) => tool)));
  const server_name = name ?? ((URL.canParse(home) && new URL(home).hostname) || 'web app');
  const metadata = {
    server_name,
    mode: 'ui',
    generated_at: recording.started_at,
    generated_by: `mcp-uat ${VERSION}`,
    execution_mode: 'standard',
  } as const;
  return withCounts({
    version: '1.0',
    metadata: { ...metadata, tool_count: 0, phase_count: 0, test_count: 0 },
    tool_inventory: [...tools].map((tool) => ({ name: tool, category: 'Browser' })),
    phases,
  });
}

function sketchOf(action: Action): Sketch {
  const { type, method, value = '', checked, key } = action;
  const target = { locator: escapeTemplate(action.selector) || undefined, frames: action.frames?.map(escapeTemplate) };
  const { dialog } = action;
  const loads = action.status ? `response.status equals ${action.status}` : 'response.status < 400';
  const asks = ['Call succeeds', `response.dialog ${dialog ? 'exists' : 'does not exist'}`];
  const path = () => (URL.canParse(value) ? new URL(value).pathname + new URL(value).hash : value);
  if (type === 'navigate')
    return { name: `Open ${path()}`, tool: 'ui_open', parameters: { url: value }, criteria: [loads] };
  if (type === 'wait' && !target.locator) {
    const criteria = [`response.url matches ${pagePattern(value)}`, loads];
    return { name: `Arrive at ${path()}`, tool: 'ui_read', parameters: { wait_for_url: value }, criteria };
  }
  const name = nameOf(action);
  if (type === 'click') {
    const { clicks, button, modifiers } = action;
    const verb = checked === undefined ? 'Click' : checked ? 'Check' : 'Uncheck';
    return {
      name: `${verb} ${name}`,
      tool: 'ui_click',
      parameters: { ...target, checked, clicks, button, modifiers, dialog },
      criteria: asks,
    };
  }
  if (type === 'input') {
    if (method === 'press')
      return {
        name: `Press ${key}${target.locator ? ` in ${name}` : ''}`,
        tool: 'ui_press',
        parameters: { ...target, key, dialog },
        criteria: asks,
      };
    const options = action.options?.map(escapeTemplate) ?? [value];
    return method === 'select'
      ? { name: `Choose in ${name}`, tool: 'ui_select', parameters: { ...target, options, dialog } }
      : { name: `Fill in ${name}`, tool: 'ui_fill', parameters: { ...target, value } };
  }
  const text = type === 'assert' ? action.value : undefined;
  const criteria = [
    'response.visible equals true',
    ...(text === undefined
      ? []
      : [`response.text ${text.length < ASSERTED_LENGTH ? 'equals' : 'starts with'} ${JSON.stringify(text)}`]),
    ...(checked === undefined ? [] : [`response.checked equals ${checked}`]),
  ];
  return {
    name: `See ${name}`,
    tool: 'ui_read',
    parameters: { ...target, wait_for_text: text || undefined },
    criteria,
  };
}
