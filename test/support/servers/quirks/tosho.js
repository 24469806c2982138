import { refuse, serve } from '../../../../bench/planted/kit.js';
import {
  ACT,
  ADD,
  add,
  BOOL,
  DEL,
  dflt,
  drop,
  finder,
  fits,
  has,
  INT,
  KEY,
  PUT,
  READ,
  S,
  TXT,
  tool,
} from './short-forms.js';

// A name that ends in "?" is optional.
// Handlers see only declared arguments, with defaults filled in.
const books = [
    { book_id: 'B101', title: 'こころ', author: '夏目漱石', copies: 2 },
    { book_id: 'B102', title: '雪国', author: '川端康成', copies: 1 },
  ],
  loans = [{ loan_id: 'L103', book_id: 'B101', borrower: '佐藤花子', renewals: 0, returned: false }];
let n = 103;
const book = finder(books, 'book_id', (i) => `図書 ${i} は見つかりません`),
  loan = finder(loans, 'loan_id', (i) => `貸出 ${i} は見つかりません`),
  book_id = KEY('図書ID'),
  loan_id = KEY('貸出ID');
const out = (f) => loans.filter((l) => !l.returned && fits(l, f)).length,
  view = (b) => ({ ...b, available: b.copies - out({ book_id: b.book_id }) }),
  active = (i) => (loan(i).returned ? refuse('返却済みです') : loan(i));
serve({
  name: 'tosho',
  state: { books, loans },
  errorBody: (error) => ({ error }),
  tools: [
    tool(
      'register_book',
      '図書を登録します。',
      ADD,
      { title: S(), author: S(), 'copies?': dflt(INT(1, 50, '所蔵冊数'), 1) },
      (a) => view(add(books, { book_id: `B${++n}`, ...a })),
    ),
    tool('get_book', '図書と貸出可能な冊数を返します。', READ, { book_id }, (a) => view(book(a.book_id))),
    tool(
      'search_books',
      '書名・著者の部分一致で検索します。省略すると全件です。',
      READ,
      { 'keyword?': dflt(TXT(100), '') },
      (a) => ({ items: books.filter((b) => has(b.title, a.keyword) || has(b.author, a.keyword)).map(view) }),
    ),
    tool(
      'update_book',
      '図書を更新します。所蔵冊数は貸出中の冊数より少なくできません。',
      PUT,
      { book_id, 'title?': S(), 'author?': S(), 'copies?': INT(1, 50) },
      (a) => {
        const b = book(a.book_id);
        if (a.copies < out({ book_id: b.book_id })) refuse('貸出中の冊数を下回ります');
        return view(Object.assign(b, a));
      },
    ),
    tool('lend_book', '在庫のある図書を貸し出します。一人3冊までです。', ADD, { book_id, borrower: S(40) }, (a) => {
      if (!view(book(a.book_id)).available) refuse('すべて貸出中です');
      if (out({ borrower: a.borrower }) >= 3) refuse('貸出は一人3冊までです');
      return add(loans, { loan_id: `L${++n}`, ...a, renewals: 0, returned: false });
    }),
    tool('renew_loan', '貸出を延長します（2回まで）。', ACT, { loan_id }, (a) => {
      const l = active(a.loan_id);
      if (l.renewals >= 2) refuse('延長は2回までです');
      l.renewals++;
      return l;
    }),
    tool('return_book', '返却を記録します。', ACT, { loan_id }, (a) =>
      Object.assign(active(a.loan_id), { returned: true }),
    ),
    tool('list_loans', '貸出の一覧です。', READ, { 'borrower?': S(40), 'returned?': BOOL }, (a) => ({
      items: loans.filter((l) => fits(l, a)),
    })),
    tool('delete_book', '貸出中でない図書を、貸出履歴ごと削除します。', DEL, { book_id }, (a) => {
      book(a.book_id);
      if (out(a)) refuse('貸出中のため削除できません');
      drop(books, (b) => fits(b, a));
      drop(loans, (l) => fits(l, a));
      return { deleted: a.book_id };
    }),
  ],
});
