/** The first revision with no `initialize`. */
export const MODERN_REVISION = '2026-07-28';
/** The last revision with one. */
export const LATEST_CLASSIC_REVISION = '2025-11-25';
/** The revisions of MCP that can be asked for. */
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', MODERN_REVISION] as const;
/** A revision of MCP. */
export type Revision = (typeof REVISIONS)[number];
