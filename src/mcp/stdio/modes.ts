import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { namesSecret } from '../../core/secrets/names.js';

const WORDS = /^[a-z]+([-_][a-z]+\d?)*$/;
/** A larger file is a bundle, in which any word may stand. */
const LARGEST_SCRIPT = 1 << 20;

/**
 * Whether an argument chooses among what the server's own script offers. By its form, `read-only` cannot be told from a
 * passphrase. But the script spells a mode out, on lines that speak of no secret.
 */
export function isModeOf(script: string, argument: string, cwd = '.'): boolean {
  if (!WORDS.test(argument)) return false;
  const quoted = new RegExp(`(["'\`])${argument}\\1`);
  const lines = textOf(resolve(cwd, script))
    .split('\n')
    .filter((line) => quoted.test(line));
  const names = lines.flatMap((line) => line.match(/\w+/g) ?? []);
  return lines.length > 0 && !names.some(namesSecret);
}

function textOf(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= LARGEST_SCRIPT ? readFileSync(file, 'utf8') : '';
  } catch {
    return ''; // It is a package or an image.
  }
}
