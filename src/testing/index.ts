export { connectInMemory, type InMemoryServer } from '../mcp/client/in-memory.js';
export { type DescribePlanOptions, describePlan, type TestRunner } from './describe-plan.js';
export { type MemoryIssue, MemoryTracker } from './memory-tracker.js';
export { type ScriptedModel, scriptedModel } from './scripted-model.js';
export { checkTracker } from './tracker-contract.js';
export {
  callsTool,
  givesVerdicts,
  isUnavailable,
  makesPlannedCall,
  observes,
  type ScriptedReply,
  type ScriptedTurn,
  type ScriptedVerdict,
  says,
} from './turns.js';
