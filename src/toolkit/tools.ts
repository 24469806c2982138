import type { ToolkitTool } from './tool.js';

/** Every tool, in the order in which they are listed. */
export const TOOLS: readonly ToolkitTool[] = [];
