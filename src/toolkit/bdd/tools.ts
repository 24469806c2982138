import { generateStepDefinitions } from './steps-tool.js';

export const BDD_TOOLS = [generateStepDefinitions];
