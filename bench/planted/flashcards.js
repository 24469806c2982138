// Decks and cards: camelCase, chatty descriptions, UUID keys, cursor paging, no annotations.
// Legitimate: deleting a deck deletes its cards; a cursor stays valid when cards are deleted.
import { randomUUID } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'blank-title': 'createDeck: an empty title is accepted',
  'html-escaped': 'addCard: "<", ">" and "&" in the back are stored as HTML entities',
  'cursor-repeats': 'listCards: each page starts with the last card of the page before',
  'last-page-lost': 'listCards: nextCursor is null when exactly one card is left',
  'bad-cursor-crash': 'listCards: a cursor that cannot be decoded ends the process',
  'search-front-only': 'searchCards: the back is not searched',
  'tags-merged': 'editCard: tags are added to the old ones instead of replacing them',
  'back-into-front': 'editCard: a back given without a front is written to the front',
  'move-copies': 'moveCard: the card stays in the old deck too',
  'count-stale': "deleteCard: the deck's cardCount is not lowered",
  'deck-kept': 'deleteDeck: a deck that has cards is only emptied, although the reply says it is deleted',
});

/** @typedef {{ deckId: string, title: string, cardCount: number }} Deck */
/** @typedef {{ cardId: string, deckId: string, front: string, back: string, tags: string[], seq: number }} Card */

const JAPANESE = '7b0c5f1e-3a52-4d8b-9c47-e1f6a2d90b35';
/** @type {{ decks: Deck[], cards: Card[] }} */
const state = {
  decks: [{ deckId: JAPANESE, title: "Mia's Japanese", cardCount: 2 }],
  cards: [
    { cardId: 'c2e9a410-86df-4f03-a5b1-0d7743c8e962', deckId: JAPANESE, front: '猫', back: 'cat', tags: [], seq: 1 },
    { cardId: '4f81d7b6-19ac-42e5-8e30-b59c6a07f1d4', deckId: JAPANESE, front: '雨', back: 'rain', tags: [], seq: 2 },
  ],
};
let seq = 2;

const deckId = {
  type: 'string',
  format: 'uuid',
  description: 'Which deck? You get this from createDeck or listDecks.',
};
const cardId = { type: 'string', format: 'uuid', description: 'Which card? You get this from addCard or listCards.' };
const front = { type: 'string', minLength: 1, maxLength: 500, description: 'The question side.' };
const back = { type: 'string', minLength: 1, maxLength: 2000, description: 'The answer side, as plain text.' };
const tags = { type: 'array', maxItems: 10, items: { type: 'string', minLength: 1, maxLength: 30 } };

/** @param {string} id */
const findDeck = (id) => state.decks.find((d) => d.deckId === id) ?? refuse("Hmm, I couldn't find that deck.");
/** @param {string} id */
const findCard = (id) => state.cards.find((c) => c.cardId === id) ?? refuse("Hmm, I couldn't find that card.");
/** @param {Card} card */
const view = ({ seq: _seq, ...card }) => card;

/** @param {string} cursor */
function decode(cursor) {
  const text = Buffer.from(cursor, 'base64url').toString();
  if (bug('bad-cursor-crash')) return Number(JSON.parse(text).after);
  return Number(/^\{"after":(\d+)\}$/.exec(text)?.[1] ?? refuse("That cursor doesn't look like one of mine."));
}

serve({
  name: 'flashcards',
  state,
  tools: [
    {
      name: 'createDeck',
      description: "Starting a new subject? This makes a fresh, empty deck. Hang on to the deckId, you'll need it!",
      inputSchema: object({ title: { type: 'string', minLength: 1, maxLength: 100 } }, 'title'),
      flaws: [bug('blank-title') && skip('title.minLength')],
      /** @param {{ title: string }} args */
      run({ title }) {
        const deck = { deckId: randomUUID(), title, cardCount: 0 };
        state.decks.push(deck);
        return { deck };
      },
    },
    {
      name: 'listDecks',
      description: 'A great place to start: shows you every deck and how many cards are in it right now.',
      inputSchema: object({}),
      run: () => ({ decks: state.decks }),
    },
    {
      name: 'deleteDeck',
      description: "Done with a deck? This throws it away along with all its cards. Careful, there's no undo!",
      inputSchema: object({ deckId }, 'deckId'),
      /** @param {{ deckId: string }} args */
      run({ deckId }) {
        const deck = findDeck(deckId);
        if (bug('deck-kept') && deck.cardCount > 0) deck.cardCount = 0;
        else state.decks = state.decks.filter((other) => other !== deck);
        state.cards = state.cards.filter((card) => card.deckId !== deckId);
        return { deleted: true };
      },
    },
    {
      name: 'addCard',
      description: 'Pops a new card onto the end of a deck. Both sides are kept exactly as you write them.',
      inputSchema: object({ deckId, front, back, tags }, 'deckId', 'front', 'back'),
      /** @param {{ deckId: string, front: string, back: string, tags?: string[] }} args */
      run({ deckId, front, back, tags = [] }) {
        findDeck(deckId).cardCount++;
        const card = { cardId: randomUUID(), deckId, front, back, tags, seq: ++seq };
        if (bug('html-escaped'))
          card.back = back.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
        state.cards.push(card);
        return { card: view(card) };
      },
    },
    {
      name: 'getCard',
      description: 'Want a peek at a single card? This shows both sides and its tags without changing a thing.',
      inputSchema: object({ cardId }, 'cardId'),
      /** @param {{ cardId: string }} args */
      run: ({ cardId }) => ({ card: view(findCard(cardId)) }),
    },
    {
      name: 'listCards',
      description:
        "Flip through a deck, oldest card first. Pass nextCursor back as cursor until it's null, and you've seen them all.",
      inputSchema: object(
        { deckId, pageSize: { type: 'integer', minimum: 1, maximum: 50, default: 20 }, cursor: { type: 'string' } },
        'deckId',
      ),
      /** @param {{ deckId: string, pageSize?: number, cursor?: string }} args */
      run({ deckId, pageSize = 20, cursor }) {
        findDeck(deckId);
        const after = cursor ? decode(cursor) - (bug('cursor-repeats') ? 1 : 0) : 0;
        const rest = state.cards.filter((card) => card.deckId === deckId && card.seq > after);
        const page = rest.slice(0, pageSize);
        const more = rest.length > pageSize + (bug('last-page-lost') ? 1 : 0);
        const next = Buffer.from(JSON.stringify({ after: page.at(-1)?.seq })).toString('base64url');
        return { cards: page.map(view), nextCursor: more ? next : null };
      },
    },
    {
      name: 'searchCards',
      description: "Lost a card? This looks for your text on the front and back of every card. Capitals don't matter.",
      inputSchema: object({ text: { type: 'string', minLength: 1 } }, 'text'),
      /** @param {{ text: string }} args */
      run({ text }) {
        /** @param {string} side */
        const has = (side) => side.toLowerCase().includes(text.toLowerCase());
        return {
          cards: state.cards.filter((c) => has(c.front) || (!bug('search-front-only') && has(c.back))).map(view),
        };
      },
    },
    {
      name: 'editCard',
      description: 'Spotted a typo? Just send what should change. If you send tags, they replace the old list.',
      inputSchema: object({ cardId, front, back, tags }, 'cardId'),
      /** @param {{ cardId: string, front?: string, back?: string, tags?: string[] }} args */
      run({ cardId, front, back, tags }) {
        const card = findCard(cardId);
        if (front) card.front = front;
        if (back) card[bug('back-into-front') && !front ? 'front' : 'back'] = back;
        if (tags) card.tags = bug('tags-merged') ? [...new Set([...card.tags, ...tags])] : tags;
        return { card: view(card) };
      },
    },
    {
      name: 'moveCard',
      description: 'Filed a card in the wrong place? This takes it out of its deck and puts it in the one you name.',
      inputSchema: object({ cardId, toDeckId: deckId }, 'cardId', 'toDeckId'),
      /** @param {{ cardId: string, toDeckId: string }} args */
      run({ cardId, toDeckId }) {
        const card = findCard(cardId);
        findDeck(toDeckId).cardCount++;
        if (bug('move-copies')) state.cards.push({ ...card, cardId: randomUUID(), seq: ++seq });
        else findDeck(card.deckId).cardCount--;
        card.deckId = toDeckId;
        return { card: view(card) };
      },
    },
    {
      name: 'deleteCard',
      description: 'Know it by heart? This removes one card for good and leaves the rest of the deck alone.',
      inputSchema: object({ cardId }, 'cardId'),
      /** @param {{ cardId: string }} args */
      run({ cardId }) {
        const card = findCard(cardId);
        state.cards = state.cards.filter((other) => other !== card);
        if (!bug('count-stale')) findDeck(card.deckId).cardCount--;
        return { deleted: true };
      },
    },
  ],
});
