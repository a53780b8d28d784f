// The person's songs, in IndexedDB. Each change is one transaction, so a song is never half saved.
//
// `songs` has a record for each. `versions` has its earlier records, and `files` its samples and maps, both under keys
// that begin with its id. The files are apart so that a key press does not write them again.

const STORES = ["songs", "versions", "files", "snippets"];
const VERSION_EVERY_MS = 120_000;
const MOST_VERSIONS = 50;

const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((number) => number.toString(36)).join("");
/** Tells one saved state of a song from every other. */
const stampOf = (/** @type {SongRecord} */ song) => `${song.writer}:${song.serial}`;
const keysOf = (/** @type {string} */ id) => IDBKeyRange.bound([id], [id, []]);

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answerTo(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openDatabase() {
  const request = indexedDB.open("chipgrid", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("songs", { keyPath: "id" }).createIndex("writer", "writer");
    request.result.createObjectStore("versions", { keyPath: ["id", "changed"] });
    request.result.createObjectStore("files");
    request.result.createObjectStore("snippets");
  };
  const database = await answerTo(request);
  // A newer page, in another tab, must be able to upgrade it.
  database.onversionchange = () => database.close();
  return database;
}

/**
 * Keeps a song's record as an earlier version. With too many, they are thinned out, the old ones most.
 * @param {Stores} stores
 * @param {SongRecord} song
 * @param {SongRecord} successor
 */
async function addVersion({ versions, files }, song, successor) {
  versions.put(song);
  /** @type {SongRecord[]} */
  const all = await answerTo(versions.getAll(keysOf(song.id)));
  if (all.length <= MOST_VERSIONS) return;
  const gaps = all.slice(1, -1).map((it, index) => (all[index + 2].changed - all[index].changed) / (successor.changed - it.changed));
  const [dropped] = all.splice(1 + gaps.indexOf(Math.min(...gaps)), 1);
  versions.delete([dropped.id, dropped.changed]);
  const used = new Set([...all, successor].flatMap((version) => version.files.map(([, key]) => key)));
  for (const [, key] of dropped.files) if (!used.has(key)) files.delete([song.id, key]);
}

/**
 * @param {Stores} stores
 * @param {SongRecord} song
 * @param {Contents} contents
 */
async function putSong({ songs, files }, song, contents) {
  for (const [, key] of song.files) {
    const isStored = await answerTo(files.getKey([song.id, key]));
    if (!isStored && contents.has(key)) files.put(contents.get(key), [song.id, key]);
  }
  songs.put(song);
}

class Library {
  /** @type {Promise<IDBDatabase> | undefined} */
  database;

  /**
   * @template T
   * @param {IDBTransactionMode} mode
   * @param {(stores: Stores) => Promise<T>} work
   */
  async transact(mode, work) {
    this.database ??= openDatabase();
    try {
      const transaction = (await this.database).transaction(STORES, mode);
      const ended = new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      const [songs, versions, files, snippets] = STORES.map((name) => transaction.objectStore(name));
      const [result] = await Promise.all([work({ songs, versions, files, snippets }), ended]);
      return result;
    } catch (error) {
      // The connection may be lost, so the next try makes another.
      this.database?.then((database) => database.close()).catch(() => {});
      this.database = undefined;
      throw error;
    }
  }

  /** @returns {Promise<SongRecord[]>} The newest first. */
  async list() {
    const all = await this.transact("readonly", ({ songs }) => answerTo(songs.getAll()));
    return all.sort((one, other) => other.changed - one.changed);
  }

  /** @type {(id: string) => Promise<SongRecord | undefined>} */
  song = (id) => this.transact("readonly", ({ songs }) => answerTo(songs.get(id)));

  /** @type {(writer: string) => Promise<SongRecord | undefined>} */
  lastSavedBy = (writer) => this.transact("readonly", ({ songs }) => answerTo(songs.index("writer").get(writer)));

  /** @type {(id: string) => Promise<SongRecord[]>} The oldest first. */
  versions = (id) => this.transact("readonly", ({ versions }) => answerTo(versions.getAll(keysOf(id))));

  /** @type {(songs: SongRecord[]) => Promise<Contents>} */
  contents = (songs) =>
    this.transact("readonly", async ({ files }) => {
      const contents = new Map();
      for (const { id, files: named } of songs) {
        for (const [, key] of named) {
          const bytes = contents.get(key) ?? (await answerTo(files.get([id, key])));
          if (bytes) contents.set(key, bytes);
        }
      }
      return contents;
    });

  /**
   * Gives the id under which it was saved. That is another if someone else has saved the song since `base`.
   * @param {Draft} draft
   * @param {Contents} contents
   */
  save({ base, ...song }, contents) {
    return this.transact("readwrite", async (stores) => {
      /** @type {SongRecord | undefined} */
      let stored = await answerTo(stores.songs.get(song.id));
      while (stored && stored.writer !== song.writer && stampOf(stored) !== base) {
        // The same draft always leads to the same copy, so it is safe to save it twice.
        song.id += `.${song.writer}`;
        song.note = "edited in two tabs";
        stored = await answerTo(stores.songs.get(song.id));
      }
      if (!stored) return putSong(stores, song, contents).then(() => song.id);
      const isOwn = stored.writer === song.writer;
      if (isOwn && stored.serial >= song.serial) return song.id;
      // Versions are filed by their times, and a clock can be set back.
      song.changed = Math.max(song.changed, stored.changed + 1);
      song.note ??= stored.note;
      const losesMuch = song.text.length < 0.75 * stored.text.length;
      const period = (/** @type {SongRecord} */ it) => Math.floor(it.changed / VERSION_EVERY_MS);
      if (!isOwn || losesMuch || period(song) !== period(stored)) await addVersion(stores, stored, song);
      await putSong(stores, song, contents);
      return song.id;
    });
  }

  /**
   * Saves a change that was not made in the editor.
   * @param {SongRecord} song
   * @param {Partial<SongRecord>} change
   * @param {Contents} contents
   */
  revise(song, change, contents = new Map()) {
    return this.save({ ...song, changed: Date.now(), ...change, base: stampOf(song), writer: newId() }, contents);
  }

  /**
   * Adds songs, with any versions of theirs. One whose id is there already is left out.
   * @param {WholeSong[]} wholes
   */
  add(wholes) {
    return this.transact("readwrite", async (stores) => {
      for (const { song, versions, contents } of wholes) {
        if (await answerTo(stores.songs.getKey(song.id))) continue;
        stores.songs.put(song);
        for (const version of versions) stores.versions.put({ ...version, id: song.id });
        for (const [key, bytes] of contents) stores.files.put(bytes, [song.id, key]);
      }
    });
  }

  /**
   * Gives all that it took out, for `add` to put back.
   * @param {string} id
   * @returns {Promise<WholeSong>}
   */
  remove(id) {
    return this.transact("readwrite", async ({ songs, versions, files }) => {
      const song = await answerTo(songs.get(id));
      const earlier = await answerTo(versions.getAll(keysOf(id)));
      const keys = /** @type {string[][]} */ (await answerTo(files.getAllKeys(keysOf(id))));
      const bytes = await answerTo(files.getAll(keysOf(id)));
      songs.delete(id);
      versions.delete(keysOf(id));
      files.delete(keysOf(id));
      return { song, versions: earlier, contents: new Map(keys.map(([, key], index) => [key, bytes[index]])) };
    });
  }

  /** @returns {Promise<Contents>} By their paths. */
  snippets() {
    return this.transact("readonly", async ({ snippets }) => {
      const [paths, bytes] = await Promise.all([answerTo(snippets.getAllKeys()), answerTo(snippets.getAll())]);
      return new Map(paths.map((path, index) => [String(path), bytes[index]]));
    });
  }

  /** @param {Contents} contents By their paths. */
  saveSnippets(contents) {
    return this.transact("readwrite", async ({ snippets }) => {
      for (const [path, bytes] of contents) snippets.put(bytes, path);
    });
  }
}
