import { inflateSync } from 'node:zlib';
import { oneLine } from '../../../core/text.js';
import { ToolError } from '../../errors.js';
import type { Root } from '../../root.js';

/** A screenshot that could be read. */
export interface Screenshot {
  name: string;
  bytes: Buffer;
  mediaType: string;
  isBlank: boolean;
}

const MOST_BYTES = 20 * 1024 * 1024;
const FORMATS = { 'image/png': /^\x89PNG/, 'image/jpeg': /^\xff\xd8\xff/, 'image/webp': /^RIFF.{4}WEBP/s };

/** Reads what it can. A file that is missing or no image earns a note, but one outside the root is refused. */
export async function readScreenshots(paths: string[], root: Root): Promise<{ shots: Screenshot[]; notes: string[] }> {
  const [shots, notes]: [Screenshot[], string[]] = [[], []];
  for (const path of new Set(paths)) {
    const name = oneLine(path);
    const bytes = await root.readBytes(path, 'screenshot', MOST_BYTES).catch((thrown) => {
      if (!(thrown instanceof ToolError) || thrown.code === 'PATH_OUTSIDE_ROOT') throw thrown;
      notes.push(thrown.message);
    });
    if (!bytes) continue;
    const [mediaType] = Object.entries(FORMATS).find(([, start]) => start.test(bytes.toString('latin1', 0, 12))) ?? [];
    if (mediaType) shots.push({ name, bytes, mediaType, isBlank: mediaType === 'image/png' && isOneColour(bytes) });
    else notes.push(`The screenshot ${name} is not a PNG, JPEG or WebP image.`);
  }
  return { shots, notes };
}

/** What can be said of screenshots without seeing what they show. */
export function remarksOn(shots: Screenshot[]): string[] {
  const [last, earlier] = [shots.at(-1), shots.at(-2)];
  return [
    last?.isBlank && `${last.name} is blank: every pixel has the same colour`,
    last &&
      earlier?.bytes.equals(last.bytes) &&
      `${earlier.name} and ${last.name} are identical: nothing changed on screen`,
  ].filter((remark) => typeof remark === 'string');
}

/** If all pixels equal the first, each filtered byte can be predicted, so the image need not be decoded. */
function isOneColour(png: Buffer): boolean {
  try {
    const size = { 0: 1, 2: 3, 4: 2, 6: 4 }[png.readUInt8(25)];
    if (!size || png[24] !== 8 || png[28] !== 0) return false;
    const parts: Buffer[] = [];
    for (let at = 8; at + 8 <= png.length; at += png.readUInt32BE(at) + 12) {
      if (png.toString('latin1', at + 4, at + 8) === 'IDAT')
        parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
    }
    const data = inflateSync(Buffer.concat(parts), { maxOutputLength: 64 * 1024 * 1024 });
    const stride = png.readUInt32BE(16) * size + 1;
    for (let row = 0; row < data.length; row += stride) {
      const filter = data[row];
      for (let x = 0; x < stride - 1; x++) {
        const value = data[1 + (x % size)] ?? 0;
        const left = x < size ? 0 : value;
        const up = row === 0 ? 0 : value;
        const predicted =
          filter === 1 ? left : filter === 2 ? up : filter === 3 ? (left + up) >> 1 : filter === 4 ? left || up : 0;
        if (data[row + 1 + x] !== ((value - predicted) & 255)) return false;
      }
    }
    return data.length > 0;
  } catch {
    return false;
  }
}
