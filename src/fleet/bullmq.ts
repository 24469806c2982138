export type { FleetQueueOptions } from './queue.js';
export { type RoundOptions, runRound } from './round.js';
export { type FleetWorker, type FleetWorkerOptions, startWorker } from './worker.js';
