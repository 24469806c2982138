import { UatError } from '../errors.js';
import { endOfString } from '../json-text.js';
import { limits } from '../limits.js';
import { count } from '../text.js';

// A parser needs up to hundreds of times the memory of its text, so these count first and build nothing.

/** Refuses JSON, or lines of JSON, with too many values or levels. Short text is as quickly parsed as counted. */
export function checkJsonBulk(text: string, file: string): void {
  if (text.length <= limits.editedResultsChars) return;
  // The line breaks of indented JSON come before a space. Any other starts a value of its own.
  const marks = /["[\]{},]|\n(?! )/g;
  for (let values = 0, depth = 0; marks.test(text); ) {
    const mark = text[marks.lastIndex - 1];
    if (mark === '"') marks.lastIndex = endOfString(text, marks.lastIndex);
    else if (mark === ']' || mark === '}') depth--;
    else if (++values > limits.resultsValues) throw tooBulky(file, count(limits.resultsValues, 'value'));
    else if (mark === '\n') depth = 0;
    else if (mark !== ',' && ++depth > 2 * limits.nesting) throw tooBulky(file, `${2 * limits.nesting} levels`);
  }
}

/** Refuses text that is read a line at a time, if it has too many lines or too much JSON on them. */
export function checkLineBulk(text: string, file: string): void {
  if (isBulky(text)) throw tooBulky(file, `${count(limits.lineValues, 'line')} and values`);
}

export function isBulky(text: string): boolean {
  if (text.length <= limits.lineValues) return false;
  const marks = /[\n,:[{]/g;
  for (let values = 0; marks.test(text); ) if (++values > limits.lineValues) return true;
  return false;
}

function tooBulky(file: string, most: string): UatError {
  return new UatError('LIMIT_EXCEEDED', `${file} has more than ${most}.`, {
    suggestion: 'Split it into smaller files.',
  });
}
