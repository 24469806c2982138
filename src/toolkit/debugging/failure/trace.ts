import { printable } from '../../../core/text.js';
import { Dialect } from '../dialect.js';

/** A place in the user's own code. */
export interface Frame {
  file: string;
  line: number;
  /** The trace's words for it. */
  text: string;
}

const FRAMES = [
  /^File "(.+?)", line (\d+)/,
  /^at (?:.*? \(|async )?(.+?\.[cm]?[jt]sx?):(\d+)/,
  /([^\s:()"']+\.(?:py|[cm]?[jt]sx?|feature)):(\d+)/,
];
const LIBRARY = /node_modules|(site|dist)-packages|^node:|[\\/]lib[\\/]python\d|<frozen/i;
const TEST_FILE = /[._](spec|test|steps)\.\w+$|(^|[\\/])test_[^\\/]*$|[\\/]steps[\\/]/;

/** The frames of a trace that are not a library's, innermost first. */
export function framesIn(trace: string): Frame[] {
  const frames = printable(trace)
    .split('\n')
    .flatMap((line) => {
      const text = line.trim().slice(0, 500);
      const [, file, number] = FRAMES.map((form) => form.exec(text)).find(Boolean) ?? [];
      return file && !LIBRARY.test(file) ? [{ file, line: Number(number), text }] : [];
    });
  return frames[0]?.file.endsWith('.py') ? frames.reverse() : frames;
}

/** The line of the test itself, rather than of a page object that it called. */
export function testFrameIn(trace: string): Frame | undefined {
  const frames = framesIn(trace);
  return frames.find(({ file }) => TEST_FILE.test(file)) ?? frames[0];
}

/** The language of a trace, else of the message, else Python. */
export function dialectOf(trace: string, message: string): Dialect {
  const all = `${trace}\n${message}`;
  const isPython = /\.py\b|Traceback \(most/.test(trace);
  if (!isPython && (/\.[cm]?[jt]sx?:\d/.test(all) || /\bgetBy[A-Z]|\)\.to[A-Z]/.test(message))) {
    return new Dialect('javascript');
  }
  return new Dialect('python', {
    awaits: !/sync_base|\bsync_api/.test(all) && (!isPython || /await |async/.test(all)),
  });
}
