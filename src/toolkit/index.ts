export type { Recording } from './recording/format.js';
export { loadRecording } from './recording/store.js';
export { planFromRecording } from './recording/to-plan.js';
export { createToolkit, type Toolkit, type ToolkitOptions } from './server.js';
