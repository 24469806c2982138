export { createToolkit, type Toolkit, type ToolkitOptions } from './server.js';
