// Structured content, pydantic schemas, UUIDs, docstrings, no annotations. Lists come wrapped in `result`.
// Legitimate: null means "leave alone"; a lent book cannot be removed; returned loans are hidden by default.
import { randomUUID } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'year-as-text': 'get_book returns the year as a string, against its outputSchema',
  'author-ascii': 'the author is stored without its non-ASCII characters',
  'shelf-not-saved': 'edit_book replies with the new shelf and keeps the old one',
  'edit-nulls-year': 'edit_book clears the year when none is given',
  'genre-filter-ignored': 'find_books ignores genre',
  'removed-still-found': 'find_books still returns a removed book',
  'unknown-book-crashes': 'get_book ends the process for an id that does not exist',
  overlending: 'checkout_book lends a book that has no copy left',
  'days-unbounded': 'checkout_book does not enforce the longest loan',
  'return-keeps-copy': 'a returned copy does not become available again',
  'borrower-filter-inverted': 'list_loans returns the loans of everyone but the borrower',
  'delete-unknown-loan': 'delete_loan reports success for a loan that does not exist',
});

/**
 * @typedef {import('./kit.js').Schema} Schema
 * @typedef {{ title: string, author: string, genre: string, year: number | null, shelf: string | null, copies: number }} Fields
 * @typedef {Fields & { id: string }} Book
 * @typedef {{ id: string, book_id: string, borrower: string, due_date: string, status: string }} Loan
 */

const dune = '6f1c2a9e-3b7d-4c58-9a41-0d2e8b5f7c13';
/** @type {{ books: Book[], loans: Loan[] }} */
const state = {
  books: [
    { id: dune, title: 'Dune', author: 'Frank Herbert', genre: 'fiction', year: 1965, shelf: 'A3', copies: 2 },
    {
      id: 'b84d07f2-91ae-4e36-8c05-7a6f3d1e92b4',
      title: 'SPQR',
      author: 'Mary Beard',
      genre: 'history',
      year: 2015,
      shelf: null,
      copies: 1,
    },
  ],
  loans: [
    {
      id: '2e9a5c71-d40b-47f3-b6e8-c15f08a3d927',
      book_id: dune,
      borrower: 'Ines Duarte',
      due_date: '2025-06-01',
      status: 'active',
    },
  ],
};
/** @type {Book[]} */
const removed = [];

/** @param {string} title @param {Record<string, Schema>} properties @param {string[]} required @returns {Schema} */
function model(title, properties, ...required) {
  /** @param {string} name */
  const titled = (name) => name.replaceAll('_', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
  const entries = Object.entries(properties).map(([name, s]) => [name, s.$ref ? s : { ...s, title: titled(name) }]);
  return { ...object(Object.fromEntries(entries), ...required), title };
}

/** @param {Schema} schema */
const optional = (schema) => ({ anyOf: [schema, { type: 'null' }], default: null });
const text = { type: 'string' };
const integer = { type: 'integer' };
const uuid = { type: 'string', format: 'uuid' };
const name = { type: 'string', minLength: 1, maxLength: 200 };
const year = { type: 'integer', minimum: 1450, maximum: 2100 };
const genre = { $ref: '#/$defs/Genre' };
const Genre = { enum: ['fiction', 'history', 'science', 'poetry'], title: 'Genre', type: 'string' };
const copies = { type: 'integer', minimum: 1, maximum: 50, default: 1 };
const BookIn = model(
  'BookIn',
  { title: name, author: name, genre, year: optional(year), shelf: optional(text), copies },
  'title',
  'author',
  'genre',
);
const BookOut = model(
  'Book',
  {
    id: uuid,
    title: text,
    author: text,
    genre,
    year: optional(integer),
    shelf: optional(text),
    copies: integer,
    available: integer,
  },
  'id',
  'title',
  'author',
  'genre',
  'copies',
  'available',
);
const LoanOut = model(
  'Loan',
  {
    id: uuid,
    book_id: uuid,
    borrower: text,
    due_date: { ...text, format: 'date' },
    status: { ...text, enum: ['active', 'returned'] },
  },
  'id',
  'book_id',
  'borrower',
  'due_date',
  'status',
);
const bookOutput = { $defs: { Genre }, ...BookOut };

/** @param {string} tool @param {string} item */
const listOutput = (tool, item) =>
  model(`${tool}Output`, { result: { type: 'array', items: { $ref: `#/$defs/${item}` } } }, 'result');

/** @param {string} id */
const findBook = (id) => state.books.find((book) => book.id === id) ?? refuse(`No book with id ${id}`);

/** @param {string} id */
const findLoan = (id) => state.loans.find((loan) => loan.id === id) ?? refuse(`No loan with id ${id}`);

/** @param {string} id */
const loansOf = (id) => state.loans.filter((loan) => loan.book_id === id);

/** @param {Book} book */
function view(book) {
  const out = loansOf(book.id).filter((loan) => loan.status === 'active' || bug('return-keeps-copy'));
  return { ...book, available: book.copies - out.length };
}

serve({
  name: 'library',
  state,
  errorBody: (message) => `Error executing tool: ${message}`,
  tools: [
    {
      name: 'add_book',
      description:
        'Add a book to the catalogue.\n\nArgs:\n    book: The details of the book.\n\nReturns:\n    The stored book.',
      inputSchema: {
        $defs: { BookIn, Genre },
        ...model('add_bookArguments', { book: { $ref: '#/$defs/BookIn' } }, 'book'),
      },
      outputSchema: bookOutput,
      /** @param {{ book: Partial<Fields> & Pick<Fields, 'title' | 'author' | 'genre'> }} args */
      run({ book: { title, author, genre, year = null, shelf = null, copies = 1 } }) {
        const book = { id: randomUUID(), title, author, genre, year, shelf, copies };
        state.books.push(bug('author-ascii') ? { ...book, author: author.replace(/[^ -~]/g, '') } : book);
        return view(book);
      },
    },
    {
      name: 'get_book',
      description: 'Look up one book. `available` is the number of copies that are not out on loan.',
      inputSchema: model('get_bookArguments', { book_id: uuid }, 'book_id'),
      outputSchema: bookOutput,
      /** @param {{ book_id: string }} args */
      run({ book_id }) {
        if (bug('unknown-book-crashes') && !state.books.some(({ id }) => id === book_id)) throw new Error('KeyError');
        const book = view(findBook(book_id));
        return bug('year-as-text') && book.year !== null ? { ...book, year: String(book.year) } : book;
      },
    },
    {
      name: 'find_books',
      description:
        'Search the catalogue. With no arguments, returns every book.\n\nArgs:\n    query: Part of the title or author, in any case.\n    genre: Only books of this genre.',
      inputSchema: {
        $defs: { Genre },
        ...model('find_booksArguments', { query: optional(text), genre: optional(genre) }),
      },
      outputSchema: { $defs: { Book: BookOut, Genre }, ...listOutput('find_books', 'Book') },
      /** @param {{ query?: string | null, genre?: string | null }} args */
      run: ({ query, genre }) => ({
        result: [...state.books, ...(bug('removed-still-found') ? removed : [])]
          .filter(
            ({ title, author }) => !query || [title, author].some((s) => s.toLowerCase().includes(query.toLowerCase())),
          )
          .filter((book) => !genre || bug('genre-filter-ignored') || book.genre === genre)
          .map(view),
      }),
    },
    {
      name: 'edit_book',
      description: 'Correct the record of a book. Arguments that are omitted or None are left unchanged.',
      inputSchema: model(
        'edit_bookArguments',
        { book_id: uuid, title: optional(name), year: optional(year), shelf: optional(text) },
        'book_id',
      ),
      outputSchema: bookOutput,
      /** @param {{ book_id: string, title?: string | null, year?: number | null, shelf?: string | null }} args */
      run({ book_id, title, year, shelf }) {
        const book = findBook(book_id);
        book.title = title ?? book.title;
        book.year = year ?? (bug('edit-nulls-year') ? null : book.year);
        if (!bug('shelf-not-saved')) book.shelf = shelf ?? book.shelf;
        return view({ ...book, shelf: shelf ?? book.shelf });
      },
    },
    {
      name: 'remove_book',
      description: 'Remove a book and its loan history. Fails while a copy is out on loan.',
      inputSchema: model('remove_bookArguments', { book_id: uuid }, 'book_id'),
      outputSchema: model('remove_bookOutput', { result: text }, 'result'),
      /** @param {{ book_id: string }} args */
      run({ book_id }) {
        const book = findBook(book_id);
        if (loansOf(book_id).some(({ status }) => status === 'active')) refuse('The book has active loans');
        removed.push(...state.books.splice(state.books.indexOf(book), 1));
        state.loans = state.loans.filter((loan) => loan.book_id !== book_id);
        return { result: `Removed '${book.title}'` };
      },
    },
    {
      name: 'checkout_book',
      description: 'Lend a copy of a book, creating a loan. Fails when no copy is available.',
      inputSchema: model(
        'checkout_bookArguments',
        { book_id: uuid, borrower: name, days: { type: 'integer', minimum: 1, maximum: 60, default: 21 } },
        'book_id',
        'borrower',
      ),
      outputSchema: LoanOut,
      flaws: [bug('days-unbounded') && skip('days.maximum')],
      /** @param {{ book_id: string, borrower: string, days?: number }} args */
      run({ book_id, borrower, days = 21 }) {
        if (view(findBook(book_id)).available < 1 && !bug('overlending')) refuse('No copies available');
        const due_date = new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
        const loan = { id: randomUUID(), book_id, borrower, due_date, status: 'active' };
        state.loans.push(loan);
        return loan;
      },
    },
    {
      name: 'return_book',
      description: 'Mark an active loan as returned, which makes the copy available again.',
      inputSchema: model('return_bookArguments', { loan_id: uuid }, 'loan_id'),
      outputSchema: LoanOut,
      /** @param {{ loan_id: string }} args */
      run({ loan_id }) {
        const loan = findLoan(loan_id);
        if (loan.status === 'returned') refuse('The loan was already returned');
        return Object.assign(loan, { status: 'returned' });
      },
    },
    {
      name: 'list_loans',
      description:
        'List loans.\n\nArgs:\n    borrower: Only the loans of this borrower.\n    include_returned: Also list finished loans.',
      inputSchema: model('list_loansArguments', {
        borrower: optional(text),
        include_returned: { type: 'boolean', default: false },
      }),
      outputSchema: { $defs: { Loan: LoanOut }, ...listOutput('list_loans', 'Loan') },
      /** @param {{ borrower?: string | null, include_returned?: boolean }} args */
      run: ({ borrower, include_returned }) => ({
        result: state.loans
          .filter((loan) => include_returned || loan.status === 'active')
          .filter((loan) => !borrower || (loan.borrower === borrower) !== bug('borrower-filter-inverted')),
      }),
    },
    {
      name: 'delete_loan',
      description: 'Erase a loan that was recorded by mistake.\n\nRaises:\n    ValueError: If there is no such loan.',
      inputSchema: model('delete_loanArguments', { loan_id: uuid }, 'loan_id'),
      outputSchema: model('delete_loanOutput', { result: { type: 'boolean' } }, 'result'),
      /** @param {{ loan_id: string }} args */
      run({ loan_id }) {
        if (!bug('delete-unknown-loan')) findLoan(loan_id);
        state.loans = state.loans.filter(({ id }) => id !== loan_id);
        return { result: true };
      },
    },
  ],
});
