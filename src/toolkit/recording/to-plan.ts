import { compact, type JsonObject } from '../../core/json.js';
import { escapeTemplate } from '../../core/template.js';
import { VERSION } from '../../core/version.js';
import { MOST_TESTS, phaseId, testId, withCounts } from '../../plan/derive.js';
import type { Phase, Plan } from '../../plan/types.js';
import { filePattern, pagePattern } from '../browser/patterns.js';
import { type Action, ASSERTED_LENGTH, homeOf, type Recording } from './format.js';
import { summaryOf } from './wording.js';

type Sketch = [tool: string, parameters: Record<string, unknown>, criteria: string[]];

/** A `mode: ui` plan that does what a recording did, a test for each action. Its passwords are variables. */
export function planFromRecording(recording: Recording, { name }: { name?: string } = {}): Plan {
  const { actions, viewport, browser, storage_state } = recording;
  const home = homeOf(recording);
  const setting = { viewport, browser: browser === 'chromium' ? undefined : browser, storage_state };
  const phases: Phase[] = [];
  for (const [i, action] of actions.entries()) {
    const before = phases.at(-1)?.tests.at(-1);
    const id = phaseId(Math.floor(i / MOST_TESTS) + 1);
    const purpose = 'What was recorded still works.';
    if (i % MOST_TESTS === 0) phases.push({ id, name: 'Recorded steps', purpose, tests: [] });
    const [tool, parameters, pass_criteria] = sketchOf(action);
    const tab = tool === 'ui_unrecorded' ? undefined : action.tab;
    phases.at(-1)?.tests.push({
      id: testId(id, (i % MOST_TESTS) + 1),
      name: summaryOf(action),
      tool,
      parameters: compact({ ...parameters, ...(i === 0 && tool === 'ui_open' && setting), tab }) as JsonObject,
      pass_criteria,
      // A test needs the action before it anyway. A recorded flow also ends where a check fails.
      ...(before?.tool === 'ui_read' && { needs: [before.id] }),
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
  const { type, method, value = '', checked, key, dialog, download, position, to } = action;
  const place = { locator: escapeTemplate(action.selector) || undefined, frames: action.frames?.map(escapeTemplate) };
  const loads = action.status ? `response.status equals ${action.status}` : 'response.status < 400';
  const act = (tool: string, more: object): Sketch => [
    tool,
    { ...place, ...more, dialog, download: download ? true : undefined },
    [
      'Call succeeds',
      `response.dialog ${dialog ? 'exists' : 'does not exist'}`,
      ...(download ? [`response.download matches ${filePattern(download)}`] : []),
    ],
  ];
  if (type === 'unrecorded') return ['ui_unrecorded', { what: value }, ['Call succeeds']];
  if (type === 'navigate') return ['ui_open', { url: value }, [loads]];
  if (type === 'wait' && !place.locator)
    return ['ui_read', { wait_for_url: value }, [`response.url matches ${pagePattern(value)}`, loads]];
  const { clicks, button, modifiers } = action;
  if (type === 'click') return act('ui_click', { checked, clicks, button, modifiers, position });
  if (type === 'hover') return act('ui_hover', {});
  if (type === 'drag')
    return act('ui_drag', { position, to: escapeTemplate(to?.selector ?? ''), to_position: to?.position });
  if (type === 'upload') return act('ui_upload', { files: (action.files ?? []).map(escapeTemplate) });
  if (method === 'press') return act('ui_press', { key });
  if (method === 'select') return act('ui_select', { options: action.options?.map(escapeTemplate) ?? [value] });
  if (type === 'input') return act('ui_fill', { value });
  const text = type === 'assert' ? action.value : undefined;
  const criteria = [
    'response.visible equals true',
    ...(text === undefined
      ? []
      : [`response.text ${text.length < ASSERTED_LENGTH ? 'equals' : 'starts with'} ${JSON.stringify(text)}`]),
    ...(checked === undefined ? [] : [`response.checked equals ${checked}`]),
  ];
  return ['ui_read', { ...place, wait_for_text: text || undefined }, criteria];
}
