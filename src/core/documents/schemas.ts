import type { FormatSchema } from './conform.js';

// The parts from which the schemas of our own formats are built.

export const text = (description?: string): FormatSchema => ({ type: 'string', description });

export const flag = (description?: string): FormatSchema => ({ type: 'boolean', description });

export const whole = (description?: string): FormatSchema => ({ type: 'integer', description });

export const list = (items: FormatSchema, description?: string): FormatSchema => ({
  type: 'array',
  items,
  description,
});

export const map = (values: FormatSchema, description?: string): FormatSchema => ({
  type: 'object',
  additionalProperties: values,
  description,
});

export const record = (
  required: string[],
  properties: Record<string, FormatSchema>,
  description?: string,
): FormatSchema => ({
  type: 'object',
  required,
  properties,
  description,
});
