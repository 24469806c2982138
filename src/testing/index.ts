export { connectInMemory, type InMemoryServer } from './memory-server.js';
export { type MemoryIssue, MemoryTracker } from './memory-tracker.js';
export { type ScriptedModel, type ScriptedModelOptions, scriptedModel } from './scripted-model.js';
export { callsTool, isUnavailable, makesPlannedCall, type ScriptedReply, type ScriptedTurn, says } from './turns.js';
