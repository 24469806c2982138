import { dirname, resolve } from 'node:path';
import type { RunResults } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import type { Root } from '../root.js';
import { runFiles } from './runs.js';

const MiB = 1024 * 1024;
const MOST_BYTES = { each: 20 * MiB, all: 100 * MiB };
/** How PNG, JPEG, GIF, WebP, WebM and MP4 begin. A report may name any file as its screenshot. */
const MEDIA = /^(\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|.E\xdf\xa3|....ftyp)/s;

/** Puts the files that a run's failures refer to into the run itself, and gives a warning for those that it cannot. */
export async function embedAttachments(
  run: RunResults,
  root: Root,
  wanted: { image: boolean; video: boolean },
): Promise<string[]> {
  const folder = dirname(runFiles.get(run) ?? root.path);
  const missing: string[] = [];
  let room = MOST_BYTES.all;
  for (const attachment of testsOf(run).flatMap((test) => (test.status === 'pass' ? [] : (test.attachments ?? [])))) {
    const { path, mime_type, base64 } = attachment;
    if (!path || base64 || !wanted[mime_type.startsWith('video/') ? 'video' : 'image']) continue;
    // An absolute path is often that of the machine that ran the tests. Its last parts may still hold here.
    const parts = path.split(/[/\\]/);
    const tails = [path, ...[4, 3, 2].map((length) => parts.slice(-length).join('/'))];
    for (const candidate of tails.flatMap((tail) => [resolve(folder, tail), tail])) {
      const bytes = await root
        .readBytes(candidate, 'attachment', Math.min(room, MOST_BYTES.each))
        .catch(() => undefined);
      if (!bytes || !MEDIA.test(bytes.toString('latin1', 0, 16))) continue;
      attachment.base64 = bytes.toString('base64');
      room -= bytes.length;
      break;
    }
    if (!attachment.base64) missing.push(path);
  }
  return missing.length > 0
    ? [`Attachments that are missing, too large or outside the root: ${missing.length}, such as ${missing[0]}`]
    : [];
}
