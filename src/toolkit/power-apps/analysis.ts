import * as z from 'zod';

const NAME = z.string().min(1).max(1000);

const CONTROL = z.object({
  name: NAME,
  type: z.string().default('unknown').describe('Such as button, label, textinput, dropdown or gallery.'),
  text: z.string().optional().describe('Its text, unless a formula computes it.'),
  label: z.string().optional().describe('Its hint, tooltip or accessible label, or the name of its form field.'),
  parent: NAME.optional(),
  in_gallery: z.boolean().default(false),
  gallery: NAME.optional().describe('The gallery that repeats it for each row.'),
  shown: z.enum(['always', 'sometimes', 'never']).default('always'),
  conditions: z
    .array(z.string())
    .optional()
    .describe('What decides whether it can be used, such as "Begin has Visible: =ready".'),
  calls: z.array(z.string()).optional().describe('The functions that a click on it calls.'),
  filters: NAME.optional().describe('The gallery whose rows depend on this input.'),
  selector: z.string().optional(),
});

const LINK = z.object({
  from: NAME.describe('A screen.'),
  kind: z.enum(['navigate', 'back']).default('navigate'),
  to: NAME.optional().describe('Left out for Back, and when a formula computes the screen.'),
  control: NAME.optional(),
  trigger: z.string().default('OnSelect').describe('The property that sets it off. OnSelect is a click.'),
  conditional: z
    .boolean()
    .default(false)
    .describe('Whether its formula may not navigate, or its control may be hidden or disabled.'),
  conditions: z.array(z.string()).optional().describe('Those of its control.'),
  changes_data: z.boolean().default(false).describe('Whether the same formula may write, or calls a connector.'),
});

const SOURCE = z.object({ name: z.string(), service: z.string().optional(), is_sample: z.boolean().optional() });

/** What `analyze_power_apps` gives. Only the specification's three fields are needed to generate tests. */
export const ANALYSIS = z.object({
  screens: z
    .array(
      z.object({
        name: NAME,
        controls: z.int().min(0).default(0).describe('How many, nested ones included.'),
        control_details: z.array(CONTROL).default([]),
      }),
    )
    .min(1),
  data_sources: z.array(z.string()).default([]).describe('The services that the app uses, without sample data.'),
  special_selectors: z.string().default(''),
  data_source_details: z.array(SOURCE).default([]),
  navigation: z.array(LINK).default([]),
  start_screen: NAME.optional().describe('Left out when a formula chooses it.'),
  app_url: z.string().optional().describe('Only for a running app.'),
  in_frame: z.boolean().default(true).describe("Whether the controls are inside the player's frame."),
  source: z.enum(['live', 'msapp', 'pa.yaml']).optional(),
  notes: z.array(z.string()).default([]).describe('What could not be known.'),
});

export type Analysis = z.output<typeof ANALYSIS>;
export type Screen = Analysis['screens'][number];
export type Control = z.output<typeof CONTROL>;
export type Link = z.output<typeof LINK>;
export type DataSource = z.output<typeof SOURCE>;

/** A screen or a control as an export holds it. */
export interface Part {
  name: string;
  type: string;
  /** Power Fx by property, without the leading `=`. */
  formulas: Map<string, string>;
  children: Part[];
}

/** An app as its files hold it, with its screens in order. */
export interface ExportedApp {
  source: 'msapp' | 'pa.yaml';
  app?: Part;
  screens: Part[];
  dataSources: DataSource[];
  notes: string[];
}

/** How deep the JSON or YAML of an app may nest. Each level of controls takes two or three. */
export const MOST_DEPTH = 300;
