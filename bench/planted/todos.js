// JSON text, camelCase, UUIDs, an { ok, data } wrapper, numbered pages. Deletes are soft, and titles are trimmed.
import { randomUUID } from 'node:crypto';
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'zero-estimate': 'addTodo stores an estimate of 0 as 30',
  'due-day-early': 'addTodo stores the due date one day early',
  'edit-resets-priority': 'editTodo resets the priority when none is given',
  'details-not-cleared': 'editTodo ignores empty details',
  'complete-not-saved': 'completeTodo replies with a finished todo and does not store it',
  'removed-still-listed': 'listTodos shows removed todos',
  'priority-unchecked': 'editTodo accepts any priority',
  'estimate-max-refused': 'addTodo refuses the largest allowed estimate',
  'open-filter-ignored': 'listTodos ignores done: false',
  'missing-unflagged': 'getTodo does not flag the error for an unknown id',
});

/**
 * @typedef {{ title: string, details: string, priority: string, dueDate: string | null, estimateMinutes: number }} Fields
 * @typedef {Fields & { id: string, done: boolean, deletedAt?: string }} Todo
 */

const defaults = { details: '', priority: 'normal', dueDate: null, estimateMinutes: 30, done: false };
/** @type {{ todos: Todo[] }} */
const state = {
  todos: [
    { id: '7b1f6c0e-52a4-4d0b-9a57-3f1c2e8d4a61', ...defaults, title: 'Renew passport', priority: 'high' },
    { id: 'c94e2d17-0b6f-4e83-8c21-a5d7f9b3e042', ...defaults, title: 'Water the ferns', done: true },
    { id: '2ad08f53-e7c9-41b6-b3f4-68e1c0a97d25', ...defaults, title: 'Book the dentist', dueDate: '2026-03-02' },
  ],
};

const todoId = { type: 'string', format: 'uuid' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 200, description: 'Spaces around it are trimmed' },
  details: { type: 'string', maxLength: 1000 },
  priority: { type: 'string', enum: ['low', 'normal', 'high'] },
  dueDate: { type: 'string', format: 'date' },
  estimateMinutes: { type: 'integer', minimum: 0, maximum: 480 },
};

/** @param {unknown} data */
const ok = (data) => ({ ok: true, data });

/** @param {string} id */
const find = (id, flagged = true) =>
  state.todos.find((todo) => todo.id === id && !todo.deletedAt) ?? refuse(`No todo with id ${id}`, { flagged });

/** @param {Fields} base @param {Partial<Fields>} given @returns {Fields} */
const merge = (base, given) => ({
  title: (given.title ?? base.title).trim() || refuse('title must not be blank'),
  details: given.details ?? base.details,
  priority: given.priority ?? base.priority,
  dueDate: given.dueDate ?? base.dueDate,
  estimateMinutes: given.estimateMinutes ?? base.estimateMinutes,
});

serve({
  name: 'todo-mcp',
  state,
  errorBody: (message) => ({ ok: false, error: { message } }),
  tools: [
    {
      name: 'addTodo',
      description: 'Adds a todo to the list.',
      inputSchema: object(fields, 'title'),
      flaws: [bug('estimate-max-refused') && enforce('estimateMinutes.maximum', 479)],
      /** @param {Partial<Fields>} args */
      run(args) {
        const todo = { id: randomUUID(), ...merge({ ...defaults, title: '' }, args), done: false };
        if (bug('zero-estimate')) todo.estimateMinutes ||= 30;
        if (bug('due-day-early') && todo.dueDate) {
          todo.dueDate = new Date(Date.parse(todo.dueDate) - 1).toISOString().slice(0, 10);
        }
        state.todos.push(todo);
        return ok(todo);
      },
    },
    {
      name: 'getTodo',
      description: 'Returns one todo.',
      inputSchema: object({ todoId }, 'todoId'),
      /** @param {{ todoId: string }} args */
      run: ({ todoId }) => ok(find(todoId, !bug('missing-unflagged'))),
    },
    {
      name: 'listTodos',
      description: 'Lists todos, newest first. Removed todos are not included.',
      inputSchema: object({
        done: { type: 'boolean', description: 'Only finished, or only unfinished, todos' },
        priority: fields.priority,
        page: { type: 'integer', minimum: 1, default: 1 },
        pageSize: { type: 'integer', minimum: 1, maximum: 50, default: 25 },
      }),
      /** @param {{ done?: boolean, priority?: string, page?: number, pageSize?: number }} args */
      run({ done, priority, page = 1, pageSize = 25 }) {
        const all = state.todos
          .filter((todo) => bug('removed-still-listed') || !todo.deletedAt)
          .filter((todo) => (bug('open-filter-ignored') ? !done : done === undefined) || todo.done === done)
          .filter((todo) => !priority || todo.priority === priority)
          .map(({ deletedAt: _deletedAt, ...todo }) => todo)
          .reverse();
        return { ...ok(all.slice((page - 1) * pageSize, page * pageSize)), meta: { page, total: all.length } };
      },
    },
    {
      name: 'editTodo',
      description: 'Edits a todo. Omitted fields keep their values; pass empty details to clear them.',
      inputSchema: object({ todoId, ...fields }, 'todoId'),
      flaws: [bug('priority-unchecked') && skip('priority.enum')],
      /** @param {Partial<Fields> & { todoId: string }} args */
      run(args) {
        const todo = find(args.todoId);
        const next = merge(todo, args);
        if (bug('edit-resets-priority')) next.priority = args.priority ?? 'normal';
        if (bug('details-not-cleared')) next.details ||= todo.details;
        return ok(Object.assign(todo, next));
      },
    },
    {
      name: 'completeTodo',
      description: 'Marks a todo as done. Doing so twice is harmless.',
      inputSchema: object({ todoId }, 'todoId'),
      /** @param {{ todoId: string }} args */
      run({ todoId }) {
        const todo = find(todoId);
        if (!bug('complete-not-saved')) todo.done = true;
        return ok({ ...todo, done: true });
      },
    },
    {
      name: 'removeTodo',
      description: 'Removes a todo.',
      inputSchema: object({ todoId }, 'todoId'),
      /** @param {{ todoId: string }} args */
      run({ todoId }) {
        find(todoId).deletedAt = new Date().toISOString();
        return ok(null);
      },
    },
  ],
});
