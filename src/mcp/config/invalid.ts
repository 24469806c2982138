import { UatError } from '../../core/errors.js';

export const invalid = (message: string, suggestion: string) => new UatError('INVALID_CONFIG', message, { suggestion });

/** The error for a fault of one server. The fault reads on from the server's name: `has no "url"`. */
export type Refuse = (fault: string, fix: string) => UatError;
