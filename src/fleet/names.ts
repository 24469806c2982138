import { digest } from '../core/digest.js';

/** Our own folders, and what Windows takes for devices. */
const RESERVED = /^(issues|unfinished|con|prn|aux|nul|com\d|lpt\d)$/;

/**
 * A server's folder. It depends on no other name, so it stays the same as a fleet grows. A name that is not plain gets
 * a digest after a dot, which no plain name has; capitals count, since some file systems ignore them.
 */
export function folderName(name: string): string {
  if (/^[a-z\d][a-z\d_-]{0,59}$/.test(name) && !RESERVED.test(name)) return name;
  const slug =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-')
      .slice(0, 40) ?? 'server';
  return `${slug}${RESERVED.test(slug) ? '_' : ''}.${digest(name)}`;
}

/** Two entries may report the same server name, so each has a scope of its own, and with it its own issues. */
export function scopeOf(name: string, scope: string | undefined): string {
  const joined = scope === undefined ? name : `${scope}/${name}`;
  if (/^\P{Cc}{1,100}$/u.test(joined)) return joined;
  return `${[...joined.replace(/\p{Cc}/gu, '')].slice(0, 80).join('')}.${digest(joined)}`;
}
