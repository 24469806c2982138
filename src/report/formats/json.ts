import { unicodeEscape } from '../../core/text.js';
import type { ReportData } from '../types.js';

/** The report's data as it is. Nothing is cut. */
export function renderJson(report: ReportData): string {
  return `${withoutControls(JSON.stringify(report, undefined, 2))}\n`;
}

/** JSON and YAML allow these controls unescaped, but a terminal acts on some, and other readers refuse some. */
export function withoutControls(text: string): string {
  return text.replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g, unicodeEscape);
}
