import { generateFeatureFile } from './bdd/feature-tool.js';
import { refactorScenario } from './bdd/refactor-tool.js';
import { generateStepDefinitions } from './bdd/steps-tool.js';
import { analyzeFailure } from './debugging/failure/tool.js';
import { suggestImprovements } from './debugging/review/tool.js';
import { generateResilientLocator } from './locators/generate-tool.js';
import { healLocator } from './locators/heal-tool.js';
import { validateLocator } from './locators/validate-tool.js';
import { POWER_APPS_TOOLS } from './power-apps/tools.js';
import { RECORDING_TOOLS } from './recording/tools.js';
import { REPORTING_TOOLS } from './reporting/tools.js';
import { TEST_DATA_TOOLS } from './test-data/tools.js';
import type { ToolkitTool } from './tool.js';
import { capturePageState } from './ui/capture.js';
import { UI_TOOLS } from './ui/tools.js';

/** Every tool, in the order in which they are listed. */
export const TOOLS: readonly ToolkitTool[] = [
  generateResilientLocator,
  healLocator,
  validateLocator,
  ...RECORDING_TOOLS,
  generateFeatureFile,
  generateStepDefinitions,
  refactorScenario,
  capturePageState,
  ...UI_TOOLS,
  analyzeFailure,
  suggestImprovements,
  ...TEST_DATA_TOOLS,
  ...REPORTING_TOOLS,
  ...POWER_APPS_TOOLS,
];
