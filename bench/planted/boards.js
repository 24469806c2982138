// Boards hold cards, which hold comments. An id is `insertedId`, then `_id`, then `id` or `boardId`, and replies
// nest it. Arguments that break the schema get a JSON-RPC error. Legitimate oddity: deletes cascade.
import { randomBytes } from 'node:crypto';
import { enforce, object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'orphan-card': 'addCard accepts a board that does not exist',
  'orphan-comment': 'commentOnCard accepts a card that does not exist',
  'cards-of-all-boards': 'findCards lists the cards of every board',
  'no-cascade': 'dropBoard leaves its cards readable',
  'drop-takes-siblings': "dropCard removes all the board's cards",
  'edit-hits-siblings': "editCard changes all the board's cards",
  'comment-lost': 'commentOnCard reports an id and stores nothing',
  'empty-details-ignored': 'editCard ignores details: ""',
  'title-optional': 'addCard accepts a card with no title',
  'points-untyped': 'editCard accepts points of any type',
  'lane-refused': 'addCard refuses the declared lane "review"',
  'unflagged-not-found': 'fetchBoard reports an unknown board without isError',
  'crash-on-unknown-card': 'editCard ends the process when the card does not exist',
});

/** @typedef {{ _id: string, boardId: string, title: string, details: string, lane: string, points?: number }} Card */

const newId = () => randomBytes(12).toString('hex');
const [roadmap, launch] = [newId(), newId()];

const state = {
  boards: [{ _id: roadmap, name: 'Roadmap', purpose: 'What ships next' }],
  /** @type {Card[]} */
  cards: [{ _id: launch, boardId: roadmap, title: 'Launch page', details: '', lane: 'doing', points: 3 }],
  comments: [{ _id: newId(), cardId: launch, message: 'Copy is ready.' }],
};

const id = { type: 'string' };
const lane = { type: 'string', enum: ['todo', 'doing', 'review', 'done'] };
const cardFields = {
  title: { type: 'string', minLength: 1 },
  details: { type: 'string' },
  lane,
  points: { type: 'integer', minimum: 0, maximum: 21 },
};

/** @param {string} id */
const board = (id, flagged = true) =>
  state.boards.find(({ _id }) => _id === id) ?? refuse('board not found', { flagged });

/** @param {string} id */
const card = (id) => state.cards.find(({ _id }) => _id === id) ?? refuse('card not found');

/** @param {string} boardId */
const cardsOn = (boardId) => state.cards.filter((card) => card.boardId === boardId);

/** @param {Card[]} doomed */
function dropCards(doomed) {
  state.cards = state.cards.filter((card) => !doomed.includes(card));
  state.comments = state.comments.filter(({ cardId }) => !doomed.some(({ _id }) => _id === cardId));
}

/** @param {object[]} collection @param {object} fields */
function insert(collection, fields) {
  const _id = newId();
  collection.push({ _id, ...fields });
  return { acknowledged: true, insertedId: _id };
}

serve({
  name: 'boards',
  state,
  rpcErrors: true,
  errorBody: (message) => ({ error: { message } }),
  tools: [
    {
      name: 'startBoard',
      description: 'Start a new kanban board',
      inputSchema: object(
        { name: { type: 'string', minLength: 1, maxLength: 60 }, purpose: { type: 'string' } },
        'name',
      ),
      /** @param {{ name: string, purpose?: string }} args */
      run: ({ name, purpose = '' }) => insert(state.boards, { name, purpose }),
    },
    {
      name: 'allBoards',
      description: 'Every board',
      inputSchema: object({}),
      run: () => ({ data: { boards: state.boards } }),
    },
    {
      name: 'fetchBoard',
      description: 'One board, with how many cards it has',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: string }} args */
      run: ({ id }) => ({ data: { board: board(id, !bug('unflagged-not-found')), cardCount: cardsOn(id).length } }),
    },
    {
      name: 'dropBoard',
      description: 'Delete a board together with its cards',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: string }} args */
      run({ id }) {
        state.boards.splice(state.boards.indexOf(board(id)), 1);
        if (!bug('no-cascade')) dropCards(cardsOn(id));
        return { acknowledged: true, deletedCount: 1 };
      },
    },
    {
      name: 'addCard',
      description: 'Add a card to an existing board',
      inputSchema: object({ boardId: id, ...cardFields }, 'boardId', 'title'),
      flaws: [
        bug('title-optional') && enforce('required', ['boardId']),
        bug('lane-refused') && enforce('lane.enum', ['todo', 'doing', 'done']),
      ],
      /** @param {Partial<Card> & { boardId: string, title: string }} args */
      run({ boardId, title, details = '', lane = 'todo', points }) {
        if (!bug('orphan-card')) board(boardId);
        return insert(state.cards, { boardId, title, details, lane, points });
      },
    },
    {
      name: 'findCards',
      description: 'The cards of one board, optionally of one lane',
      inputSchema: object({ boardId: id, lane }, 'boardId'),
      /** @param {{ boardId: string, lane?: string }} args */
      run({ boardId, lane }) {
        const own = cardsOn(board(boardId)._id);
        const cards = bug('cards-of-all-boards') ? state.cards : own;
        return { data: { cards: cards.filter((card) => !lane || card.lane === lane) } };
      },
    },
    {
      name: 'fetchCard',
      description: 'One card, with its comments',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: string }} args */
      run: ({ id }) => ({
        data: { card: { ...card(id), comments: state.comments.filter(({ cardId }) => cardId === id) } },
      }),
    },
    {
      name: 'editCard',
      description: 'Set some fields of one card',
      inputSchema: object({ id, ...cardFields }, 'id'),
      flaws: [bug('points-untyped') && skip('points.type')],
      /** @param {Partial<Card> & { id: string }} args */
      run({ id, title, details, lane, points }) {
        if (bug('crash-on-unknown-card') && !state.cards.some(({ _id }) => _id === id)) {
          throw new TypeError("Cannot read properties of null (reading 'boardId')");
        }
        for (const target of bug('edit-hits-siblings') ? cardsOn(card(id).boardId) : [card(id)]) {
          target.title = title ?? target.title;
          target.details = bug('empty-details-ignored') ? details || target.details : (details ?? target.details);
          target.lane = lane ?? target.lane;
          if (points !== undefined) target.points = points;
        }
        return { acknowledged: true, matchedCount: 1 };
      },
    },
    {
      name: 'dropCard',
      description: 'Delete one card together with its comments',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: string }} args */
      run({ id }) {
        dropCards(bug('drop-takes-siblings') ? cardsOn(card(id).boardId) : [card(id)]);
        return { acknowledged: true, deletedCount: 1 };
      },
    },
    {
      name: 'commentOnCard',
      description: 'Add a comment to an existing card',
      inputSchema: object(
        { cardId: id, message: { type: 'string', minLength: 1, maxLength: 500 } },
        'cardId',
        'message',
      ),
      /** @param {{ cardId: string, message: string }} args */
      run({ cardId, message }) {
        if (!bug('orphan-comment')) card(cardId);
        return insert(bug('comment-lost') ? [] : state.comments, { cardId, message });
      },
    },
  ],
});
