// A team's quick polls: structured JSON with output schemas, returned random strings, versions, annotated.
// Legitimate: voter names are folded to lower case; voting again replaces the earlier vote.
import { randomBytes } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'duplicate-options': 'poll_create: options that repeat are accepted, against uniqueItems',
  'null-details': 'poll_create: without details, null is stored and returned where the output schema says string',
  'page-skips': 'poll_list: pages are counted from 0, so page 1 skips the first per_page polls',
  'stale-version-accepted': 'poll_update: an expected_version that is out of date is accepted',
  'revote-counts-twice': 'vote_cast: voting again adds a second vote instead of replacing the first',
  'retract-everywhere': "vote_retract: the voter's votes in all other polls are removed too",
  'votes-shift': 'option_remove: votes for later options move to the wrong option or vanish from the counts',
});

/** @typedef {{ voter: string, option: number }} Vote */
/** @typedef {{ question: string, details: string | null, options: string[] }} Content */
/** @typedef {{ id: string, version: number, votes: Vote[] } & Content} Poll */

/** @type {{ polls: Poll[] }} */
const state = {
  polls: [
    {
      id: 'poll_5d1c90e2',
      question: 'Where do we go for the summer outing?',
      details: 'Second Friday in June',
      options: ['Lake', 'Climbing hall', 'Zoo'],
      version: 1,
      votes: [
        { voter: 'frontdesk', option: 0 },
        { voter: 'ops-lead', option: 2 },
      ],
    },
    { id: 'poll_b7403af6', question: 'Move stand-up?', details: '', options: ['Yes', 'No'], version: 2, votes: [] },
  ],
};

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROY = { ...WRITE, destructiveHint: true };
const string = { type: 'string' };
const integer = { type: 'integer' };
const poll_id = { type: 'string', description: 'id returned by poll_create' };
const question = { type: 'string', minLength: 3, maxLength: 200 };
const details = { type: 'string', maxLength: 1000 };
const label = { type: 'string', minLength: 1, maxLength: 60 };
const option = { ...label, description: "The exact label of one of the poll's options" };
const voter = { type: 'string', minLength: 1, maxLength: 40, description: 'Handle of the voter; stored in lower case' };
const tally = object({ label: string, votes: integer, voters: { type: 'array', items: string } }, 'label', 'votes');
const shown = {
  id: string,
  question: string,
  details: string,
  version: integer,
  options: { type: 'array', items: tally },
  total_votes: integer,
};
const pollSchema = object(shown, ...Object.keys(shown));
const outputSchema = object({ poll: pollSchema }, 'poll');

/** @param {string} id */
const load = (id) => state.polls.find((p) => p.id === id) ?? refuse(`Poll not found: ${id}`);

/** @param {Poll} poll @param {string} label */
function indexOf(poll, label) {
  const index = poll.options.indexOf(label);
  return index >= 0 ? index : refuse(`Option not found: ${label}`);
}

/** @param {Poll} poll */
function view({ votes, ...poll }) {
  const options = poll.options.map((label, index) => {
    const voters = votes.filter((v) => v.option === index).map((v) => v.voter);
    return { label, votes: voters.length, voters };
  });
  return { ...poll, options, total_votes: votes.length };
}

serve({
  name: 'ballots',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'poll_create',
      description: 'Create a single-choice poll with 2 to 10 distinct options.',
      inputSchema: object(
        { question, details, options: { type: 'array', items: label, minItems: 2, maxItems: 10, uniqueItems: true } },
        'question',
        'options',
      ),
      outputSchema,
      annotations: WRITE,
      flaws: [bug('duplicate-options') && skip('options.uniqueItems')],
      /** @param {{ question: string, details?: string, options: string[] }} args */
      run({ question, details, options }) {
        const content = { question, details: details ?? (bug('null-details') ? null : ''), options };
        const poll = { id: `poll_${randomBytes(4).toString('hex')}`, ...content, version: 1, votes: [] };
        state.polls.push(poll);
        return { poll: view(poll) };
      },
    },
    {
      name: 'poll_get',
      description: 'Get a poll with its current results.',
      inputSchema: object({ poll_id }, 'poll_id'),
      outputSchema,
      annotations: READ,
      /** @param {{ poll_id: string }} args */
      run: ({ poll_id }) => ({ poll: view(load(poll_id)) }),
    },
    {
      name: 'poll_list',
      description: 'List polls, newest first. The first page is 1.',
      inputSchema: object({
        page: { type: 'integer', minimum: 1 },
        per_page: { type: 'integer', minimum: 1, maximum: 50, default: 20 },
      }),
      outputSchema: object({ items: { type: 'array', items: pollSchema }, total: integer }, 'items', 'total'),
      annotations: READ,
      /** @param {{ page?: number, per_page?: number }} args */
      run({ page, per_page = 20 }) {
        const from = (bug('page-skips') ? (page ?? 0) : (page ?? 1) - 1) * per_page;
        const newest = [...state.polls].reverse();
        return { items: newest.slice(from, from + per_page).map(view), total: newest.length };
      },
    },
    {
      name: 'poll_update',
      description: 'Edit the question or details, raising the version. Fails if expected_version is not current.',
      inputSchema: object({ poll_id, question, details, expected_version: { type: 'integer', minimum: 1 } }, 'poll_id'),
      outputSchema,
      annotations: WRITE,
      /** @param {{ poll_id: string, question?: string, details?: string, expected_version?: number }} args */
      run({ poll_id, question, details, expected_version }) {
        const poll = load(poll_id);
        const expected = expected_version ?? poll.version;
        if (bug('stale-version-accepted') ? expected > poll.version : expected !== poll.version)
          refuse(`Version conflict: the poll is at version ${poll.version}`);
        poll.question = question ?? poll.question;
        poll.details = details ?? poll.details;
        poll.version += 1;
        return { poll: view(poll) };
      },
    },
    {
      name: 'poll_delete',
      description: 'Permanently delete a poll and its votes.',
      inputSchema: object({ poll_id }, 'poll_id'),
      outputSchema: object({ id: string, deleted: { type: 'boolean' } }, 'id', 'deleted'),
      annotations: DESTROY,
      /** @param {{ poll_id: string }} args */
      run({ poll_id }) {
        state.polls.splice(state.polls.indexOf(load(poll_id)), 1);
        return { id: poll_id, deleted: true };
      },
    },
    {
      name: 'option_add',
      description: 'Append a new option to a poll that has fewer than 10. Raises the version.',
      inputSchema: object({ poll_id, label }, 'poll_id', 'label'),
      outputSchema,
      annotations: WRITE,
      /** @param {{ poll_id: string, label: string }} args */
      run({ poll_id, label }) {
        const poll = load(poll_id);
        if (poll.options.includes(label)) refuse(`Option already exists: ${label}`);
        if (poll.options.length >= 10) refuse('A poll has at most 10 options');
        poll.options.push(label);
        poll.version += 1;
        return { poll: view(poll) };
      },
    },
    {
      name: 'option_remove',
      description: 'Remove an option and its votes; other votes stand. Two options must remain. Raises the version.',
      inputSchema: object({ poll_id, option }, 'poll_id', 'option'),
      outputSchema,
      annotations: DESTROY,
      /** @param {{ poll_id: string, option: string }} args */
      run({ poll_id, option }) {
        const poll = load(poll_id);
        const index = indexOf(poll, option);
        if (poll.options.length <= 2) refuse('A poll needs at least 2 options');
        poll.options.splice(index, 1);
        poll.votes = poll.votes.filter((v) => v.option !== index);
        if (!bug('votes-shift')) for (const vote of poll.votes) if (vote.option > index) vote.option -= 1;
        poll.version += 1;
        return { poll: view(poll) };
      },
    },
    {
      name: 'vote_cast',
      description: 'Vote for an option. A voter has one vote in each poll: voting again replaces it.',
      inputSchema: object({ poll_id, voter, option }, 'poll_id', 'voter', 'option'),
      outputSchema,
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ poll_id: string, voter: string, option: string }} args */
      run({ poll_id, voter, option }) {
        const poll = load(poll_id);
        const vote = { voter: voter.toLowerCase(), option: indexOf(poll, option) };
        const earlier = poll.votes.find((v) => v.voter === vote.voter);
        if (earlier && !bug('revote-counts-twice')) earlier.option = vote.option;
        else poll.votes.push(vote);
        return { poll: view(poll) };
      },
    },
    {
      name: 'vote_retract',
      description: "Take back a voter's vote in this poll.",
      inputSchema: object({ poll_id, voter }, 'poll_id', 'voter'),
      outputSchema,
      annotations: DESTROY,
      /** @param {{ poll_id: string, voter: string }} args */
      run({ poll_id, voter }) {
        const poll = load(poll_id);
        const handle = voter.toLowerCase();
        if (!poll.votes.some((v) => v.voter === handle)) refuse(`No vote by ${handle} in this poll`);
        for (const each of bug('retract-everywhere') ? state.polls : [poll])
          each.votes = each.votes.filter((v) => v.voter !== handle);
        return { poll: view(poll) };
      },
    },
  ],
});
