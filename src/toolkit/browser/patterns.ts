import { escapeRegExp } from '../../core/text.js';

// What may differ between a recording and its playback.

const isId = (part: string) => /^\d+$|^(?=.*\d)[\w-]{8,}$|^[a-z]+[-_]\d+$/i.test(part);

/** The path of an address and its route after `#/`, with `*` for each part that is something like an id. */
export function pageGlob(url: string): string {
  const { pathname, hash } = new URL(url, 'http://any');
  const route = /^#[/!]/.test(hash) ? hash.replace(/\?.*/, '') : '';
  return (pathname + route).replace(/(?<=\/)[\w-]+(?=$|[/#])/g, (part) => (isId(part) ? '*' : part));
}

/** Matches the addresses of the same page as `url`, or as a path: with any origin, query and ids. */
export function pagePattern(url: string): RegExp {
  const { pathname, hash } = new URL(url, 'http://any');
  const general = (path: string) =>
    path
      .replace(/\/$/, '')
      .split('/')
      .map((part) => (/^\d+$/.test(part) ? '\\d+' : isId(part) ? '[^/?#]+' : escapeRegExp(part)))
      .join('\\/');
  const route = /^#[/!]/.test(hash) ? `${general(hash.replace(/\?.*/, ''))}\\/?(\\?|$)` : '(#|$)';
  return new RegExp(`^\\w+:\\/\\/[^/]*${general(pathname)}\\/?(\\?[^#]*)?${route}`);
}

/** A file's name with `*` for each date, count or hash. */
export const fileGlob = (name: string) => name.replace(/(?:(?=[a-f]*\d)[\da-f]{7,}|\d+)(?=.*\.)/gi, '*');

export const filePattern = (name: string) => new RegExp(`^${fileGlob(name).split('*').map(escapeRegExp).join('.+')}$`);
