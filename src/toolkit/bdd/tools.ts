import { generateFeatureFile } from './feature-tool.js';
import { refactorScenario } from './refactor-tool.js';
import { generateStepDefinitions } from './steps-tool.js';

export const BDD_TOOLS = [generateFeatureFile, generateStepDefinitions, refactorScenario];
