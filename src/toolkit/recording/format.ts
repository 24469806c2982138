import * as z from 'zod';
import { ENGINES } from '../browser/launch.js';
import { ELEMENT_FACTS } from '../locators/facts.js';

export const RECORDING_FORMAT_VERSION = 1;

/** An assertion keeps this much of its element's text. */
export const ASSERTED_LENGTH = 200;

export const VIEWPORT = z.strictObject({
  width: z.int().min(100).max(7680).describe('In pixels.'),
  height: z.int().min(100).max(4320).describe('In pixels.'),
});

/** One thing that a person did, or that followed from it. */
export const ACTION = z.object({
  type: z.enum(['click', 'input', 'navigate', 'wait', 'assert']),
  selector: z.string().default('').describe('The best locator of the element. Empty when there is no element.'),
  value: z
    .string()
    .optional()
    .describe(
      'The text typed, the option chosen, the text asserted, or the URL opened or waited for. ${NAME} is a variable.',
    ),
  timestamp: z.string().default(''),
  method: z.enum(['fill', 'select', 'press']).optional().describe('How an input was made. The default is fill.'),
  key: z.string().optional().describe('The key that was pressed, such as Enter or Control+k.'),
  options: z.array(z.string()).optional().describe('The labels of the options that were chosen.'),
  checked: z.boolean().optional().describe('The state in which a click left a checkbox or a radio button.'),
  clicks: z.int().min(1).max(3).optional(),
  button: z.enum(['left', 'middle', 'right']).optional(),
  modifiers: z.array(z.enum(['Control', 'Meta', 'Shift'])).optional(),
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
  actions: z.array(ACTION),
  /** Relative to the recording's file. */
  screenshots: z.array(z.string()).default([]),
  warnings: z.array(z.string()).default([]),
});

/** What a person did in a browser: a plain document. */
export type Recording = z.output<typeof RECORDING>;
