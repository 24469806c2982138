import type { ReportData } from './types.js';

/** The report's data as it is. Nothing is cut. */
export function renderJson(report: ReportData): string {
  // JSON allows these controls unescaped, but a terminal acts on them.
  const controls = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(report, undefined, 2).replace(controls, escaped)}\n`;
}
