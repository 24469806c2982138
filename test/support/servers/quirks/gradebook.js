// A teacher's gradebook.
import { refuse, serve } from '../../../../bench/planted/kit.js';
import { add, array, by, drop, finder, ID, int, or, shape, str, sum, tool } from './long-forms.js';

const SLUG = { type: 'string', pattern: '^[a-z0-9]+(-[a-z0-9]+)*$', maxLength: 48 };
const num = (minimum, maximum) => ({ type: 'number', minimum, maximum });
const purge = (rows, test) => rows.filter(test).map((row) => rows.splice(rows.indexOf(row), 1)).length;
function table(columns, rows) {
  const cell = (value) =>
    String(value ?? '')
      .replace(/[\\|]/g, '\\$&')
      .replace(/\r\n|[\r\n]/g, '<br>');
  return [columns, columns.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}
const state = {
  students: [
    { id: 'stu-1', name: 'Imani Cole' },
    { id: 'stu-2', name: 'Felix Braun' },
  ],
  assignments: [
    { slug: 'fractions-quiz', title: 'Fractions quiz', max_points: 20, marks: [{ student_id: 'stu-1', points: 17 }] },
  ],
};
let serial = 2;
const student = finder(state.students, 'id', (k) => `Unknown student: ${k}`),
  work = finder(state.assignments, 'slug', (k) => `Unknown assignment: ${k}`);
const people = (rows) =>
    table(
      ['Student ID', 'Name'],
      rows.map((s) => [s.id, s.name]),
    ),
  works = (rows) =>
    table(
      ['Slug', 'Title', 'Max points', 'Marked'],
      rows.map((w) => [w.slug, w.title, w.max_points, w.marks.length]),
    );
const sheet = (w) =>
  `${works([w])}\n\n${table(
    ['Student ID', 'Name', 'Points'],
    w.marks.map((m) => [m.student_id, student(m.student_id).name, m.points]),
  )}`;
serve({
  name: 'gradebook',
  state,
  tools: [
    tool(
      'enroll_student',
      'Enroll a student. The name is trimmed.',
      null,
      { name: { ...str(80), pattern: '\\S' } },
      (a) => people([add(state.students, { id: `stu-${++serial}`, name: a.name.trim() })]),
    ),
    tool('list_students', 'List students by name.', null, {}, () => people([...state.students].sort(by('name')))),
    tool('remove_student', 'Remove a student and their marks.', null, { student_id: ID }, (a) => {
      const s = drop(state.students, student(a.student_id));
      return `Removed ${s.id} and ${sum(state.assignments, (w) => purge(w.marks, (m) => m.student_id === s.id))} mark(s).`;
    }),
    tool(
      'create_assignment',
      'Create an assignment with a unique slug.',
      null,
      { slug: SLUG, title: str(100), max_points: or(int(1, 1000), 100) },
      ({ slug, ...a }) => {
        if (state.assignments.some((w) => w.slug === slug)) refuse('That slug already exists.');
        return works([add(state.assignments, { slug, ...a, marks: [] })]);
      },
    ),
    tool('list_assignments', 'List assignments.', null, {}, () => works(state.assignments)),
    tool('get_assignment', 'Show an assignment with its marks.', null, { slug: SLUG }, (a) => sheet(work(a.slug))),
    tool(
      'enter_marks',
      'Enter or replace marks, all or none, one per student. They cannot exceed the maximum and are rounded to half points.',
      null,
      { slug: SLUG, marks: array(shape({ student_id: ID, points: num(0, 1000) }), 1, 40) },
      (a) => {
        const w = work(a.slug);
        if (new Set(a.marks.map((m) => student(m.student_id))).size < a.marks.length)
          refuse('A student appears twice.');
        if (a.marks.some((m) => m.points > w.max_points)) refuse(`The maximum is ${w.max_points}.`);
        for (const { student_id, points } of a.marks)
          (w.marks.find((m) => m.student_id === student_id) ?? add(w.marks, { student_id })).points =
            Math.round(points * 2) / 2;
        return sheet(w);
      },
    ),
    tool('delete_assignment', 'Delete an assignment that has no marks.', null, { slug: SLUG }, (a) => {
      const w = work(a.slug);
      if (w.marks.length) refuse('The assignment has marks.');
      return `Deleted ${drop(state.assignments, w).slug}.`;
    }),
    tool('class_report', 'Points earned and possible for each student, counting marked work only.', null, {}, () =>
      table(
        ['Student ID', 'Name', 'Earned', 'Possible'],
        state.students.map((s) => {
          const got = state.assignments.flatMap((w) =>
            w.marks.filter((m) => m.student_id === s.id).map((m) => [m.points, w.max_points]),
          );
          return [s.id, s.name, sum(got, (g) => g[0]), sum(got, (g) => g[1])];
        }),
      ),
    ),
  ],
});
