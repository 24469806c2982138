// A medical practice: German, JSON in an envelope, string ids, annotations.
// Legitimate: a doctor's slot is booked once; cancelled appointments stay readable; deleting a patient cascades.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'umlauts-mangled': 'patient_anlegen: characters outside ASCII in the name are stored as Latin-1 mojibake',
  'phone-not-saved': 'patient_aendern: the reply shows the new telefon, which is not stored',
  'search-regex': 'patienten_suchen: suchtext is compiled as a regular expression, so "(" ends the process',
  'orphans-left': 'patient_loeschen: the appointments of the patient remain',
  'unknown-patient': 'termin_buchen: an unknown patient_id is accepted',
  'reason-too-strict': 'termin_buchen: grund is refused over 100 characters, although 300 are allowed',
  'move-despite-clash': 'termin_verschieben: a move to a taken slot is refused, but has already been stored',
  'cancel-all': 'termin_absagen: every appointment of the patient is cancelled',
  'until-exclusive': 'termine_auflisten: appointments on the day bis are left out',
  'sorted-by-time': 'termine_auflisten: sorts by the time of day and ignores the date',
});

/** @typedef {{ id: string, name: string, geburtsdatum: string, telefon: string | null }} Patient */
/** @typedef {{ patient_id: string, arzt: string, datum: string, uhrzeit: string, grund?: string }} Buchung */
/** @typedef {{ id: string, status: string } & Buchung} Termin */

/** @type {{ patienten: Patient[], termine: Termin[] }} */
const state = {
  patienten: [
    { id: 'PAT-0041', name: 'Jürgen Weiß', geburtsdatum: '1958-11-02', telefon: '030 5550141' },
    { id: 'PAT-0042', name: 'Selin Aydin', geburtsdatum: '1991-06-17', telefon: null },
  ],
  termine: [
    {
      id: 'TER-0043',
      patient_id: 'PAT-0041',
      arzt: 'Dr. Brandt',
      datum: '2025-05-12',
      uhrzeit: '11:00',
      grund: 'EKG',
      status: 'gebucht',
    },
  ],
};
let zaehler = 43;

const LESEN = { readOnlyHint: true };
const ANLEGEN = { readOnlyHint: false, destructiveHint: false };
const AENDERN = { readOnlyHint: false, destructiveHint: true, idempotentHint: true };
const patient_id = { type: 'string', description: 'Kennung des Patienten' };
const termin_id = { type: 'string', description: 'Kennung des Termins' };
const name = { type: 'string', minLength: 1, maxLength: 120, description: 'Vor- und Nachname' };
const telefon = { type: 'string', maxLength: 30 };
const datum = { type: 'string', format: 'date' };
const uhrzeit = { type: 'string', pattern: '^(0[89]|1[0-7]):(00|15|30|45)$', description: '08:00 bis 17:45' };
const arzt = { type: 'string', enum: ['Dr. Brandt', 'Dr. Nowak', 'Dr. Yilmaz'] };

/** @param {unknown} daten */
const ok = (daten) => ({ erfolg: true, daten });
/** @param {string} art */
const kennung = (art) => `${art}-${String(++zaehler).padStart(4, '0')}`;
/** @param {string} id */
const holePatient = (id) => state.patienten.find((p) => p.id === id) ?? refuse(`Patient ${id} nicht gefunden.`);
/** @param {string} id */
const holeTermin = (id) => state.termine.find((t) => t.id === id) ?? refuse(`Termin ${id} nicht gefunden.`);

/** @param {Termin} termin */
function pruefeFrei({ id, arzt, datum, uhrzeit }) {
  const andere = state.termine.filter((t) => t.id !== id && t.status === 'gebucht' && t.arzt === arzt);
  if (andere.some((t) => t.datum === datum && t.uhrzeit === uhrzeit)) refuse(`${arzt} ist zu dieser Zeit belegt.`);
}

serve({
  name: 'praxis',
  state,
  errorBody: (meldung) => ({ erfolg: false, fehler: { meldung } }),
  tools: [
    {
      name: 'patient_anlegen',
      description: 'Nimmt einen neuen Patienten in die Kartei auf.',
      inputSchema: object({ name, geburtsdatum: datum, telefon }, 'name', 'geburtsdatum'),
      annotations: ANLEGEN,
      /** @param {{ name: string, geburtsdatum: string, telefon?: string }} args */
      run({ name, geburtsdatum, telefon }) {
        const patient = { id: kennung('PAT'), name, geburtsdatum, telefon: telefon ?? null };
        if (bug('umlauts-mangled')) patient.name = Buffer.from(name).toString('latin1');
        state.patienten.push(patient);
        return ok(patient);
      },
    },
    {
      name: 'patient_abrufen',
      description: 'Liefert die Stammdaten eines Patienten.',
      inputSchema: object({ patient_id }, 'patient_id'),
      annotations: LESEN,
      /** @param {{ patient_id: string }} args */
      run: ({ patient_id }) => ok(holePatient(patient_id)),
    },
    {
      name: 'patienten_suchen',
      description: 'Sucht nach einem Teil des Namens (Groß-/Kleinschreibung egal). Ohne Suchtext: alle Patienten.',
      inputSchema: object({ suchtext: { type: 'string', maxLength: 120 } }),
      annotations: LESEN,
      /** @param {{ suchtext?: string }} args */
      run({ suchtext = '' }) {
        if (bug('search-regex')) return ok(state.patienten.filter((p) => new RegExp(suchtext, 'i').test(p.name)));
        return ok(state.patienten.filter((p) => p.name.toLowerCase().includes(suchtext.toLowerCase())));
      },
    },
    {
      name: 'patient_aendern',
      description: 'Ändert Name oder Telefonnummer. Nicht angegebene Felder bleiben erhalten.',
      inputSchema: object({ patient_id, name, telefon }, 'patient_id'),
      annotations: AENDERN,
      /** @param {{ patient_id: string, name?: string, telefon?: string }} args */
      run({ patient_id, name, telefon }) {
        const patient = holePatient(patient_id);
        const neu = { ...patient, name: name ?? patient.name, telefon: telefon ?? patient.telefon };
        Object.assign(patient, bug('phone-not-saved') ? { name: neu.name } : neu);
        return ok(neu);
      },
    },
    {
      name: 'patient_loeschen',
      description: 'Löscht einen Patienten endgültig, samt allen seinen Terminen.',
      inputSchema: object({ patient_id }, 'patient_id'),
      annotations: AENDERN,
      /** @param {{ patient_id: string }} args */
      run({ patient_id }) {
        state.patienten.splice(state.patienten.indexOf(holePatient(patient_id)), 1);
        if (!bug('orphans-left')) state.termine = state.termine.filter((t) => t.patient_id !== patient_id);
        return ok({ geloescht: patient_id });
      },
    },
    {
      name: 'termin_buchen',
      description: 'Bucht für einen vorhandenen Patienten eine Viertelstunde. Der Arzt muss dann frei sein.',
      inputSchema: object(
        { patient_id, arzt, datum, uhrzeit, grund: { type: 'string', maxLength: 300 } },
        'patient_id',
        'arzt',
        'datum',
        'uhrzeit',
      ),
      annotations: ANLEGEN,
      flaws: [bug('reason-too-strict') && enforce('grund.maxLength', 100)],
      /** @param {Buchung} args */
      run({ patient_id, arzt, datum, uhrzeit, grund = '' }) {
        if (!bug('unknown-patient')) holePatient(patient_id);
        const termin = { id: kennung('TER'), patient_id, arzt, datum, uhrzeit, grund, status: 'gebucht' };
        pruefeFrei(termin);
        state.termine.push(termin);
        return ok(termin);
      },
    },
    {
      name: 'termin_abrufen',
      description: 'Liefert einen Termin, auch einen abgesagten.',
      inputSchema: object({ termin_id }, 'termin_id'),
      annotations: LESEN,
      /** @param {{ termin_id: string }} args */
      run: ({ termin_id }) => ok(holeTermin(termin_id)),
    },
    {
      name: 'termine_auflisten',
      description: 'Listet Termine chronologisch, auch abgesagte. Die Tage von und bis zählen jeweils mit.',
      inputSchema: object({ arzt, von: datum, bis: datum }),
      annotations: LESEN,
      /** @param {{ arzt?: string, von?: string, bis?: string }} args */
      run({ arzt, von, bis }) {
        /** @param {Termin} t */
        const zeit = (t) => (bug('sorted-by-time') ? t.uhrzeit : `${t.datum}T${t.uhrzeit}`);
        const treffer = state.termine
          .filter((t) => (!arzt || t.arzt === arzt) && (!von || t.datum >= von))
          .filter((t) => !bis || (bug('until-exclusive') ? zeit(t) : t.datum) <= bis);
        return ok(treffer.sort((a, b) => zeit(a).localeCompare(zeit(b))));
      },
    },
    {
      name: 'termin_verschieben',
      description: 'Verlegt einen gebuchten Termin auf eine freie Zeit beim selben Arzt.',
      inputSchema: object({ termin_id, datum, uhrzeit }, 'termin_id', 'datum', 'uhrzeit'),
      annotations: AENDERN,
      /** @param {{ termin_id: string, datum: string, uhrzeit: string }} args */
      run({ termin_id, datum, uhrzeit }) {
        const termin = holeTermin(termin_id);
        if (termin.status !== 'gebucht') refuse('Ein abgesagter Termin lässt sich nicht verschieben.');
        if (bug('move-despite-clash')) Object.assign(termin, { datum, uhrzeit });
        pruefeFrei({ ...termin, datum, uhrzeit });
        return ok(Object.assign(termin, { datum, uhrzeit }));
      },
    },
    {
      name: 'termin_absagen',
      description: 'Sagt einen Termin ab und gibt die Zeit frei. Er bleibt mit dem Status "abgesagt" erhalten.',
      inputSchema: object({ termin_id }, 'termin_id'),
      annotations: AENDERN,
      /** @param {{ termin_id: string }} args */
      run({ termin_id }) {
        const termin = holeTermin(termin_id);
        const betroffen = bug('cancel-all')
          ? state.termine.filter((t) => t.patient_id === termin.patient_id)
          : [termin];
        for (const t of betroffen) t.status = 'abgesagt';
        return ok(termin);
      },
    },
  ],
});
