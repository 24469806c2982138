import { messageOf } from '../../core/errors.js';
import { inMiB } from '../../core/limits.js';
import { count, oneLine } from '../../core/text.js';
import { ToolError } from '../errors.js';

export const MOST = { packed: 100 * 2 ** 20, unpacked: 200 * 2 ** 20, entries: 10_000 };
/** Deflate expands about a thousand times at most, so one such piece cannot go far past a limit. */
const PIECE = 8192;

/** The texts of the `wanted` entries of a zip, by their names with forward slashes. Nothing is written to disk. */
export async function unpack(zip: Uint8Array, file: string, wanted: RegExp): Promise<Map<string, string>> {
  const { Unzip, UnzipInflate, unzipSync } = await import('fflate');
  const refuse = (why: string) =>
    new ToolError('LIMIT_EXCEEDED', `${file} ${why}.`, 'Remove media from the app, or give its .pa.yaml sources.');
  const tooMany = () => refuse(`has more than ${count(MOST.entries, 'entry', 'entries')}`);
  const stated = new Map<string, number>();
  const texts = new Map<string, string>();
  let [listed, met, total] = [0, 0, 0];
  try {
    unzipSync(zip, {
      filter({ name, originalSize }) {
        total += originalSize;
        if (++listed > MOST.entries) throw tooMany();
        if (total > MOST.unpacked) throw refuse(`unpacks to more than ${inMiB(MOST.unpacked)}`);
        if (wanted.test(slashed(name))) stated.set(name, originalSize);
        return false;
      },
    });
    // Headers can lie, so the entries and the bytes are counted again as they come.
    const reader = new Unzip((entry) => {
      if (++met > MOST.entries) throw tooMany();
      const size = stated.get(entry.name);
      if (size === undefined) return;
      stated.delete(entry.name);
      const pieces: Uint8Array[] = [];
      let seen = 0;
      entry.ondata = (error, piece, isLast) => {
        if (error) throw error;
        seen += piece.length;
        if (seen > size) throw refuse(`unpacks to more than its headers say, in ${oneLine(entry.name)}`);
        pieces.push(piece);
        if (isLast)
          texts.set(slashed(entry.name), new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(pieces)));
      };
      entry.start();
    });
    reader.register(UnzipInflate);
    const expected = stated.size;
    for (let at = 0; at < zip.length; at += PIECE) reader.push(zip.subarray(at, at + PIECE), at + PIECE >= zip.length);
    if (texts.size < expected) throw new Error('an entry is missing');
    return texts;
  } catch (thrown) {
    if (thrown instanceof ToolError) throw thrown;
    const message = `${file} is not a zip archive, or is damaged: ${oneLine(messageOf(thrown))}.`;
    throw new ToolError('INVALID_FILE', message, 'In Power Apps Studio, choose Save, then Download a copy.');
  }
}

const slashed = (name: string) => name.replaceAll('\\', '/');
