import type { ToolkitTool } from '../tool.js';
import { generateResilientLocator } from './generate-tool.js';
import { healLocator } from './heal-tool.js';
import { validateLocator } from './validate-tool.js';

export const LOCATOR_TOOLS: readonly ToolkitTool[] = [generateResilientLocator, healLocator, validateLocator];
