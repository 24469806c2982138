import { oneLine } from '../../core/text.js';
import { headerMarkDefect } from '../http/header-marks.js';
import type { Notice, ServerInfo, Tool } from '../types.js';
import { MODERN_REVISION } from './revisions.js';

/** Why a client may not call a tool that the server lists. */
export function whyUnusable({ name, inputSchema }: Tool, { revision, transport }: ServerInfo): string | undefined {
  const defect = revision === MODERN_REVISION && transport === 'http' ? headerMarkDefect(inputSchema) : undefined;
  return defect && `Clients must leave out ${oneLine(name, 128)}: its ${defect}.`;
}

/** What is wrong with the tools' definitions in the revision that is spoken, and would not be in another. */
export function revisionNotices(tools: readonly Tool[], info: ServerInfo): Notice[] {
  const unusable = tools.flatMap((tool) => whyUnusable(tool, info) ?? []);
  return unusable.length > 0 ? [{ code: 'invalid_header_mark', message: oneLine(unusable.join(' '), 2000) }] : [];
}
