// A five-a-side league: Markdown tables, team codes chosen by the caller, returned match numbers.
// Legitimate: pipes, backslashes and line breaks in cells are escaped; a team with matches cannot be removed.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'pipe-unescaped': 'list_teams: a "|" in a name is not escaped, so the row gets an extra column',
  'self-match': 'record_match: a team can play itself',
  'goals-swapped': 'correct_score: the home and away goals are swapped',
  'away-missed': 'list_matches: filtering by team leaves out its away matches',
  'draw-no-points': 'standings: a draw earns no point',
  'remove-with-matches': 'remove_team: a team with matches is removed, and its matches point to nothing',
  'negative-goals': 'record_match: negative home goals are accepted',
  'update-hits-ground-mates': 'update_team: a new name is also given to the other teams with the same ground',
});

/** @typedef {{ code: string, name: string, ground: string }} Team */
/** @typedef {{ home_goals: number, away_goals: number }} Score */
/** @typedef {{ id: number, date: string, home: string, away: string } & Score} Match */

/** @type {{ teams: Team[], matches: Match[] }} */
const state = {
  teams: [
    { code: 'mill-lane', name: 'Mill Lane Rovers', ground: 'Rec Ground' },
    { code: 'dockside', name: 'Dockside Athletic', ground: 'Pier Park' },
    { code: 'old-boys', name: 'Old Boys', ground: 'Rec Ground' },
  ],
  matches: [{ id: 1, date: '2025-01-12', home: 'mill-lane', away: 'dockside', home_goals: 3, away_goals: 1 }],
};
let lastId = 1;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const code = { type: 'string', pattern: '^[a-z0-9-]+$', minLength: 2, maxLength: 32, description: 'Team code' };
const label = { type: 'string', minLength: 1, maxLength: 60 };
const goals = { type: 'integer', minimum: 0, maximum: 50 };
const match_id = { type: 'integer', description: 'ID of the match' };

/** @param {string | number} value */
const escaped = (value) =>
  String(value)
    .replace(/[\\|]/g, '\\$&')
    .replace(/\r\n|[\r\n]/g, '<br>');
/** @param {string[]} head @param {(string | number)[][]} rows */
const table = (head, rows, cell = escaped) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
/** @param {Team[]} teams */
const teamTable = (teams, cell = escaped) =>
  table(
    ['Code', 'Name', 'Ground'],
    teams.map((t) => [t.code, t.name, t.ground]),
    cell,
  );
/** @param {Match[]} matches */
const matchTable = (matches) =>
  table(
    ['ID', 'Date', 'Home', 'Away', 'Home goals', 'Away goals'],
    matches.map((m) => [m.id, m.date, m.home, m.away, m.home_goals, m.away_goals]),
  );
/** @param {string} code */
const loadTeam = (code) => state.teams.find((t) => t.code === code) ?? refuse(`No team has the code ${code}.`);
/** @param {number} id */
const loadMatch = (id) => state.matches.find((m) => m.id === id) ?? refuse(`No match has the ID ${id}.`);
/** @param {string} code */
const played = (code) => state.matches.filter((m) => m.home === code || m.away === code);

serve({
  name: 'league',
  state,
  errorBody: (message) => `**Error:** ${message}`,
  tools: [
    {
      name: 'add_team',
      description: 'Enter a team under a unique code of your choice. The ground defaults to Rec Ground.',
      inputSchema: object({ code, name: label, ground: label }, 'code', 'name'),
      annotations: WRITE,
      /** @param {{ code: string, name: string, ground?: string }} args */
      run({ code, name, ground = 'Rec Ground' }) {
        if (state.teams.some((t) => t.code === code)) refuse(`The code ${code} is taken.`);
        state.teams.push({ code, name, ground });
        return `### Team added\n\n${teamTable([loadTeam(code)])}`;
      },
    },
    {
      name: 'list_teams',
      description: 'All teams, as a Markdown table of code, name and ground.',
      inputSchema: object({}),
      annotations: READ,
      run: () => `### Teams\n\n${teamTable(state.teams, bug('pipe-unescaped') ? String : escaped)}`,
    },
    {
      name: 'update_team',
      description: 'Change the name or ground of one team.',
      inputSchema: object({ code, name: label, ground: label }, 'code'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ code: string, name?: string, ground?: string }} args */
      run({ code, name, ground }) {
        const team = loadTeam(code);
        const targets = bug('update-hits-ground-mates') ? state.teams.filter((t) => t.ground === team.ground) : [team];
        for (const target of targets) target.name = name ?? target.name;
        team.ground = ground ?? team.ground;
        return `### Team updated\n\n${teamTable([team])}`;
      },
    },
    {
      name: 'remove_team',
      description: 'Remove a team. Refused while it has recorded matches.',
      inputSchema: object({ code }, 'code'),
      annotations: DESTROY,
      /** @param {{ code: string }} args */
      run({ code }) {
        const team = loadTeam(code);
        if (played(code).length > 0 && !bug('remove-with-matches')) refuse(`${code} still has recorded matches.`);
        state.teams = state.teams.filter((t) => t !== team);
        return `Removed team **${code}**.`;
      },
    },
    {
      name: 'record_match',
      description: 'Record the result of a match between two different teams.',
      inputSchema: object(
        { date: { type: 'string', format: 'date' }, home: code, away: code, home_goals: goals, away_goals: goals },
        'date',
        'home',
        'away',
        'home_goals',
        'away_goals',
      ),
      annotations: WRITE,
      flaws: [bug('negative-goals') && skip('home_goals.minimum')],
      /** @param {Omit<Match, 'id'>} args */
      run({ date, home, away, home_goals, away_goals }) {
        if (loadTeam(home) === loadTeam(away) && !bug('self-match')) refuse('A team cannot play itself.');
        const match = { id: ++lastId, date, home, away, home_goals, away_goals };
        state.matches.push(match);
        return `### Match recorded\n\n${matchTable([match])}`;
      },
    },
    {
      name: 'list_matches',
      description: 'All matches, or those that one team played at home or away.',
      inputSchema: object({ team: code }),
      annotations: READ,
      /** @param {{ team?: string }} args */
      run({ team }) {
        const found = team ? played(team).filter((m) => m.home === team || !bug('away-missed')) : state.matches;
        return `### Matches (${found.length})\n\n${matchTable(found)}`;
      },
    },
    {
      name: 'correct_score',
      description: 'Replace the score of a recorded match.',
      inputSchema: object({ match_id, home_goals: goals, away_goals: goals }, 'match_id', 'home_goals', 'away_goals'),
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ match_id: number } & Score} args */
      run({ match_id, home_goals, away_goals }) {
        const match = loadMatch(match_id);
        match.home_goals = bug('goals-swapped') ? away_goals : home_goals;
        match.away_goals = bug('goals-swapped') ? home_goals : away_goals;
        return `Score of match **${match_id}** corrected.`;
      },
    },
    {
      name: 'delete_match',
      description: 'Delete a match. It no longer counts in the standings.',
      inputSchema: object({ match_id }, 'match_id'),
      annotations: DESTROY,
      /** @param {{ match_id: number }} args */
      run({ match_id }) {
        state.matches.splice(state.matches.indexOf(loadMatch(match_id)), 1);
        return `Deleted match **${match_id}**.`;
      },
    },
    {
      name: 'standings',
      description: 'The league table, most points first: 3 points for a win, 1 for a draw.',
      inputSchema: object({}),
      annotations: READ,
      run() {
        const rows = state.teams.map(({ code }) => {
          const margins = played(code).map((m) => (m.home_goals - m.away_goals) * (m.home === code ? 1 : -1));
          const won = margins.filter((n) => n > 0).length;
          const drawn = margins.filter((n) => n === 0).length;
          const points = won * 3 + (bug('draw-no-points') ? 0 : drawn);
          return { points, cells: [code, margins.length, won, drawn, margins.length - won - drawn, points] };
        });
        rows.sort((a, b) => b.points - a.points);
        return table(
          ['Team', 'Played', 'Won', 'Drawn', 'Lost', 'Points'],
          rows.map((r) => r.cells),
        );
      },
    },
  ],
});
