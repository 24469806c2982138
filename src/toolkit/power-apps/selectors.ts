import type { Control } from './analysis.js';

export const PLAYER_FRAME = "iframe[name='fullscreen-app-host']";

export const ANY_CONTROL = '[data-control-name]:visible >> nth=0';

export const SELECTOR_STRATEGY = [
  `A canvas app plays inside ${PLAYER_FRAME}: switch to that frame first.`,
  "Find a control by its name in Studio, as in [data-control-name='Button1'], never by generated ids or classes.",
  "In a gallery the name repeats for each row, so pick one: [data-control-name='Gallery1'] [data-control-name='Title1'] >> nth=0.",
  'The name is on a wrapper: type into the input or textarea inside it.',
].join(' ');

/** A Playwright selector for a control, or for something `inside` it. In a gallery, it is that of the first row. */
export function selectorOf({ name, gallery }: Pick<Control, 'name' | 'gallery'>, inside?: string): string {
  const path = [gallery && named(gallery), named(name), inside].filter(Boolean).join(' ');
  return gallery ? `${path} >> nth=0` : path;
}

/** An entry of an open drop-down, which the player draws apart from its control. */
export function optionSelector(option: string): string {
  return `role=option[name='${option.replace(/['\\]/g, '\\$&')}']`;
}

/** `$` is escaped too, or a step would take `${NAME}` in a name for a variable. */
function named(name: string): string {
  return `[data-control-name='${name.replace(/['"\\$\p{Cc}]/gu, (mark) => `\\${mark.charCodeAt(0).toString(16)} `)}']`;
}
