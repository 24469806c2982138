import type { ToolkitTool } from '../tool.js';
import { analyzeFailure } from './failure/tool.js';
import { suggestImprovements } from './review/tool.js';

export const DEBUGGING_TOOLS: readonly ToolkitTool[] = [analyzeFailure, suggestImprovements];
