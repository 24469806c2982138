import { words } from '../../core/text.js';
import type { Guess } from '../operations.js';

/** Verbs only order the guesses. One that is missing here costs a few calls, so the table need not be complete. */
const VERBS: Record<Guess, string> = {
  create:
    'create add new make mkdir insert register post start schedule book place submit record log request file issue enqueue erstellen erstelle anlegen hinzufuegen hinzufügen neu neue neuer neues crear agregar añadir nuevo nueva creer créer ajouter nouveau criar adicionar crea aggiungi maak toevoegen aanmaken voeg cadastrar inserir creare aggiungere skapa dodaj 创建 新建 添加 作成 追加 создать добавить',
  put: 'set put save write store upsert remember speichern schreiben setzen guardar escribir enregistrer ecrire salvar salva opslaan 保存 сохранить',
  append: 'append anhaengen anhängen',
  read: 'get read fetch show view describe lookup recall retrieve load inspect info details detail stat cat peek lesen holen abrufen anzeigen zeigen obtener leer ver mostrar obtenir lire afficher obter ler leggi ottieni haal toon bekijk voir consulter consultar mostra visualizza zeige visa pobierz 获取 查看 取得 получить',
  list: 'list ls all browse index keys enumerate auflisten liste alle listar lister elenca lijst 列出 列表 一覧 список',
  search:
    'search find query filter grep suchen suche finden buscar chercher rechercher pesquisar cerca zoek 搜索 查询 検索 найти поиск',
  update:
    'update edit modify change patch amend revise rename replace aktualisieren aendern ändern bearbeiten actualizar cambiar alterar changer editar modificar modifier atualizar aggiorna modifica wijzig wijzigen bewerk aggiornare modificare cambia uppdatera zmien 更新 修改 編集 обновить изменить',
  delete:
    'delete remove del rm rmdir drop erase destroy discard scrap forget purge unlink trash loeschen löschen entfernen eliminar borrar supprimer excluir remover apagar elimina rimuovi verwijder verwijderen deletar cancella eliminare radera usun 删除 削除 удалить',
  wipe: 'clear reset wipe truncate flush prune clean cleanup leeren zuruecksetzen vaciar vider limpar',
  move: 'move mv verschieben mover deplacer',
  copy: 'copy cp duplicate clone kopieren copiar copier copia duplica duplicar dupliquer',
  act: 'complete close reopen cancel archive restore approve reject send mark assign unassign publish void pay lock unlock toggle enable disable finish stop pause resume ship apply increment incr decrement decr return verify execute run sync import merge init claim release transfer',
  compute:
    'convert calculate compute count check validate compare parse format summary summarize stats statistics status estimate diff',
};

const GUESSES = new Map(
  Object.entries(VERBS).flatMap(([guess, verbs]) => verbs.split(' ').map((verb) => [verb, guess as Guess] as const)),
);
/** The table has infinitives, and descriptions say "Affiche", "Elimina" or "Zeigt". */
const CONJUGATED = new Map(
  [...GUESSES].flatMap(([verb, guess]) => {
    const [, stem] = /^(.{4,}?)(?:e?n|[aei]r)$/.exec(verb) ?? [];
    return stem ? ['a', 'e', 't', 'et'].map((ending) => [stem + ending, guess] as const) : [];
  }),
);

/** These are nouns as often, so they count only when a name has no other verb. */
export const ALSO_NOUNS = new Set(
  'post book place record log request file issue schedule store list index keys all info details detail status stats summary query filter view change patch release transfer return run check format estimate copy trash start lock archive import mark alle liste neu'.split(
    ' ',
  ),
);
const FILLERS = new Set(
  'a an the by to from for of on in with as my one single many multiple batch bulk manage tool id ids and or'.split(
    ' ',
  ),
);
const READING: (Guess | undefined)[] = ['read', 'list', 'search', 'compute'];

export const isReading = (guess: Guess | undefined) => READING.includes(guess);

/** The verb of a name, what it suggests, and the other words. `nouns` are those of the server's other tools. */
export function readName(
  all: readonly string[],
  nouns?: ReadonlySet<string>,
): { verb?: string; guess?: Guess; others: string[] } {
  const verbs = all.filter((word) => GUESSES.has(word));
  const free = verbs.filter((word) => !ALSO_NOUNS.has(word) || !nouns?.has(stemOf(word)));
  const known = free.length > 0 ? free : verbs;
  const sure = known.filter((word) => !ALSO_NOUNS.has(word));
  // "get_or_create" writes.
  const writing = sure.find((word) => !isReading(GUESSES.get(word)));
  const isJoined = all.includes('or') || all.includes('and') || sure.length > 1;
  const leads = known[0] === all[0] && (sure.length === 0 || all.indexOf(sure[0] ?? '') < all.length - 1);
  const verb =
    (isJoined && all[0] !== 'list' && (all.includes('or') || all.includes('and') || sure[0] === 'search')
      ? writing
      : undefined) ??
    (leads ? known[0] : undefined) ??
    sure[0] ??
    known.findLast((word) => isReading(GUESSES.get(word))) ??
    known.find((word) => word === all[1] && GUESSES.get(word) === 'copy' && nouns?.has(stemOf(all[0] ?? '')));
  const unspaced = verb
    ? undefined
    : [...GUESSES.keys()].find((each) => /\p{Script=Han}/u.test(each) && all.join('').includes(each));
  const others = all.filter((word, i) => i !== all.indexOf(verb ?? '') && !FILLERS.has(word) && word !== 'all');
  return {
    verb: verb ?? unspaced,
    guess:
      verb === 'check' && /^(in|out)$/.test(all[all.indexOf(verb) + 1] ?? '')
        ? 'act'
        : GUESSES.get(verb ?? unspaced ?? ''),
    others: unspaced ? others.map((word) => word.replace(unspaced, '')) : others,
  };
}

/** What the first word of a description suggests: "Creates a note". */
export function guessFromDescription(description: string): Guess | undefined {
  const [first = ''] = words(description.slice(0, 40));
  const guess =
    [first, first.replace(/s$/, ''), first.replace(/es$/, ''), first.replace(/ies$/, 'y')]
      .map((word) => GUESSES.get(word))
      .find(Boolean) ?? CONJUGATED.get(first);
  return /^returns?$/.test(first) ? 'read' : /^adds? up\b/i.test(description) ? 'compute' : guess;
}

/** The same for a noun's singular and its plural, in the languages of the table. */
export const stemOf = (word: string) =>
  word.length < 4 ? word.replace(/(?<=..)s$/, '') : word.replace(/(?<=[^s])s$/, '').replace(/(?<=...)[iyen]+$/, '');

/** A verb that says what a tool does even when every tool's name has it. */
export const isSureVerb = (word: string) => GUESSES.has(word) && GUESSES.get(word) !== 'act' && !ALSO_NOUNS.has(word);
