import * as z from 'zod';
import { UatError } from '../../core/errors.js';
import { ENGINES } from '../browser/launch.js';
import { ELEMENT_FACTS } from '../locators/facts.js';

export const RECORDING_FORMAT_VERSION = 2;

/** An assertion keeps this much of its element's text. */
export const ASSERTED_LENGTH = 200;

export const MOST_UPLOAD_BYTES = 10 << 20;

const POINT = z.object({ x: z.number(), y: z.number() });

export const VIEWPORT = z.strictObject({
  width: z.int().min(100).max(7680).describe('In pixels.'),
  height: z.int().min(100).max(4320).describe('In pixels.'),
});

/** One thing that a person did, or that followed from it. */
export const ACTION = z.object({
  type: z.enum(['click', 'input', 'navigate', 'wait', 'assert', 'hover', 'drag', 'upload', 'unrecorded']),
  selector: z.string().default('').describe('The best locator of the element. Empty when there is no element.'),
  value: z
    .string()
    .optional()
    .describe(
      'The text typed, the option chosen, the text asserted, the URL opened or waited for, or what was not recorded. ${NAME} is a variable.',
    ),
  timestamp: z.string().default(''),
  method: z.enum(['fill', 'select', 'press']).optional().describe('How an input was made. The default is fill.'),
  key: z.string().optional().describe('The key that was pressed, such as Enter or Control+k.'),
  options: z.array(z.string()).optional().describe('The labels of the options that were chosen.'),
  checked: z.boolean().optional().describe('The state in which a click left a checkbox or a radio button.'),
  clicks: z.int().min(1).max(3).optional(),
  button: z.enum(['left', 'middle', 'right']).optional(),
  modifiers: z.array(z.enum(['Control', 'Meta', 'Shift'])).optional(),
  position: POINT.optional().describe("In pixels from the element's top left corner. The default is its centre."),
  to: z
    .object({ selector: z.string(), element: ELEMENT_FACTS.optional(), position: POINT.optional() })
    .optional()
    .describe('Where a drag ended.'),
  files: z.array(z.string()).optional().describe('Copies of the files that were uploaded.'),
  download: z.string().optional().describe('The name of the file that it downloaded.'),
  dialog: z
    .object({ accept: z.boolean(), text: z.string().optional() })
    .optional()
    .describe('The answer to the dialog that it opened.'),
  status: z.int().optional().describe('The HTTP status of a page that was recorded with an error.'),
  fallbacks: z.array(z.string()).optional().describe('Other locators of the element.'),
  element: ELEMENT_FACTS.optional().describe('What the element was like, for healing.'),
  frames: z.array(z.string()).optional().describe('A locator for each iframe around the element, outermost first.'),
  tab: z.int().min(0).optional().describe('Which tab, in the order of opening. The default is 0.'),
  screenshot: z.string().optional(),
});

export type Action = z.output<typeof ACTION>;

export const RECORDING = z.object({
  format_version: z.literal(RECORDING_FORMAT_VERSION),
  id: z.string(),
  browser: z.enum(ENGINES).default('chromium'),
  viewport: VIEWPORT.optional(),
  started_at: z.string(),
  duration_ms: z.number(),
  /** The variables that stand for passwords. */
  variables: z.array(z.string()).default([]),
  /** The sign-in that it started with. In a file, this path and all others start from that file. */
  storage_state: z.string().optional(),
  actions: z.array(ACTION),
  screenshots: z.array(z.string()).default([]),
  warnings: z.array(z.string()).default([]),
});

/** What a person did in a browser: a plain document. */
export type Recording = z.output<typeof RECORDING>;

/** The first address that a recording opens. */
export function homeOf({ actions }: Recording): string {
  const home = actions.find(({ type }) => type === 'navigate')?.value;
  if (home) return home;
  throw new UatError('INVALID_RECORDING', 'The recording opens no page, so there is nothing to test.', {
    suggestion: 'Record again, with a base_url.',
  });
}

/** What a page reports. Its own scripts can report too, so nothing is trusted. `at` gives the true order. */
export const SIGHTING = z.intersection(
  z.object({ at: z.number().min(0).max(8e15) }),
  z.discriminatedUnion('kind', [
    z.object({
      kind: z.literal('action'),
      action: ACTION.extend({ type: ACTION.shape.type.exclude(['navigate', 'wait']) }),
      field: z.string().optional(),
      secret: z.boolean().optional(),
      stray: z.boolean().optional(),
    }),
    z.object({ kind: z.literal('dialog'), accept: z.boolean(), text: z.string().optional() }),
    z.object({
      kind: z.literal('file'),
      id: z.string(),
      name: z.string(),
      base64: z.string().max(2 * MOST_UPLOAD_BYTES),
    }),
    z.object({ kind: z.literal('download'), name: z.string() }),
    z.object({ kind: z.literal('leaving'), url: z.string() }),
    z.object({
      kind: z.literal('arrived'),
      url: z.string(),
      byPage: z.boolean(),
      sameDocument: z.boolean().optional(),
      status: z.int().optional(),
    }),
    z.object({ kind: z.literal('unrecorded'), what: z.string().max(200) }),
  ]),
);

export type Sighting = z.output<typeof SIGHTING>;
