import { BDD_TOOLS } from './bdd/tools.js';
import { DEBUGGING_TOOLS } from './debugging/tools.js';
import { LOCATOR_TOOLS } from './locators/tools.js';
import { POWER_APPS_TOOLS } from './power-apps/tools.js';
import { RECORDING_TOOLS } from './recording/tools.js';
import { REPORTING_TOOLS } from './reporting/tools.js';
import { TEST_DATA_TOOLS } from './test-data/tools.js';
import type { ToolkitTool } from './tool.js';
import { capturePageState } from './ui/capture.js';
import { UI_TOOLS } from './ui/tools.js';

/** Every tool, in the order in which they are listed. */
export const TOOLS: readonly ToolkitTool[] = [
  ...LOCATOR_TOOLS,
  ...RECORDING_TOOLS,
  ...BDD_TOOLS,
  capturePageState,
  ...UI_TOOLS,
  ...DEBUGGING_TOOLS,
  ...TEST_DATA_TOOLS,
  ...REPORTING_TOOLS,
  ...POWER_APPS_TOOLS,
];
