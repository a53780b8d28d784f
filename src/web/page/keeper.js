// Saves the open songs to the library as they change, and goes on trying if it cannot.

const JOURNAL = "chipgrid-journal/";
const OLD_STORAGE = "chipgrid/";
const RETRY_MS = 1000;

/**
 * A browser may refuse even to show `localStorage`.
 * @template T
 * @param {(storage: Storage) => T} work
 */
function withLocalStorage(work) {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} start */
const entriesUnder = (start) => withLocalStorage((all) => Object.entries(all).filter(([key]) => key.startsWith(start))) ?? [];

/** The link between a song that is open in the editor and its record. */
class OpenSong {
  /** Each opening of a song writes under a name of its own, so that two never overwrite each other. */
  writer = newId();
  serial = 0;
  /** @type {Draft | undefined} What the library does not have yet. */
  draft;
  /** Some of the draft's files are only in memory. */
  hasNewFiles = false;

  /**
   * @param {SongRecord} [song] None for a song that is new to the library.
   * @param {Contents} contents
   */
  constructor(song, contents = new Map()) {
    this.id = song?.id ?? this.writer;
    this.base = song && stampOf(song);
    this.keys = new Map(song?.files);
    this.contents = contents;
  }

  /**
   * @param {Kept} kept
   * @param {Contents} newFiles By their paths.
   */
  change({ paths, ...song }, newFiles) {
    for (const [path, bytes] of newFiles) {
      const key = newId();
      this.contents.delete(this.keys.get(path) ?? "");
      this.keys.set(path, key);
      this.contents.set(key, bytes);
      this.hasNewFiles = true;
    }
    /** @type {[string, string][]} */
    const files = paths.map((path) => [path, this.keys.get(path) ?? ""]);
    const bytes = files.reduce((sum, [, key]) => sum + (this.contents.get(key)?.length ?? 0), song.text.length);
    const { id, base, writer } = this;
    this.draft = { ...song, id, base, writer, serial: ++this.serial, files, bytes, changed: Date.now() };
    return this.draft;
  }
}

class Keeper {
  library = new Library();
  /** @type {Map<number, OpenSong>} By their places in the editor. */
  open = new Map();
  /** @type {Contents} The files that the module has sent ahead of a song, by their paths. */
  newFiles = new Map();
  /** @type {Contents} Those that the library does not have yet. */
  snippets = new Map();
  /** @type {WholeSong[]} Those of the old storage that the library does not have yet. */
  oldSongs = [];
  /** @type {[string, string][]} */
  oldEntries = [];
  /** @type {Promise<void>} */
  writing = Promise.resolve();
  failedAt = 0;
  journalKey = JOURNAL + newId();
  hasAskedToPersist = false;

  /** @param {(song: OpenSong) => void} onCopied Another tab had saved the song, so this tab's went to a copy. */
  constructor(onCopied) {
    this.onCopied = onCopied;
  }

  unsaved = () => [...this.open.values()].filter((song) => song.draft);

  /** Takes in what the old page stored, and what a tab left as it closed. Gives the snippets. */
  async start(/** @type {Module} */ module) {
    this.oldEntries = entriesUnder(OLD_STORAGE);
    if (this.oldEntries.length > 0) {
      module.upgrade(Object.fromEntries(this.oldEntries.map(([key, value]) => [key.slice(OLD_STORAGE.length), value])));
    }
    const unsaved = new Map(this.snippets);
    await this.flush();
    return this.library.snippets().catch(() => unsaved);
  }

  /**
   * @param {number} document
   * @param {Kept} kept
   */
  keep(document, kept) {
    const song = this.open.get(document) ?? new OpenSong();
    this.open.set(document, song);
    song.change(kept, this.newFiles);
    this.newFiles = new Map();
    if (!this.hasAskedToPersist) navigator.storage?.persist();
    this.hasAskedToPersist = true;
  }

  /** @param {OldSong} old */
  keepOld({ id, note, changed, song: kept }) {
    const open = new OpenSong();
    const { base: _, ...song } = open.change(kept, this.newFiles);
    this.newFiles = new Map();
    this.oldSongs.push({ song: { ...song, id, note, changed }, versions: [], contents: open.contents });
  }

  /** Saves what there is to save, but after a failure only now and then. */
  tend() {
    const hasWork = this.unsaved().length > 0 || this.snippets.size > 0;
    if (this.failedAt === 0 ? hasWork : Date.now() > this.failedAt + RETRY_MS) this.flush();
  }

  /** Ends when all that was known is saved, or has failed to be. */
  flush() {
    this.writing = this.writing
      .then(() => this.write())
      .then(
        () => {
          this.failedAt = 0;
          showBanner("storage", "");
        },
        (error) => {
          this.failedAt = Date.now();
          const cause = error?.name === "QuotaExceededError" ? "is full. Delete some of My songs, or use" : "is refused. Use";
          showBanner("storage", `Your changes are not being kept: the browser's storage ${cause} Download before you leave.`);
        },
      );
    return this.writing;
  }

  async write() {
    const snippets = new Map(this.snippets);
    await this.library.saveSnippets(snippets);
    for (const [path, bytes] of snippets) if (this.snippets.get(path) === bytes) this.snippets.delete(path);
    // One song that does not fit must not hold the others back.
    const tries = [...this.unsaved().map((song) => this.save(song)), this.replayJournals(), this.moveOldStorage()];
    for (const outcome of await Promise.allSettled(tries)) if (outcome.status === "rejected") throw outcome.reason;
    if (this.unsaved().length === 0) withLocalStorage((storage) => storage.removeItem(this.journalKey));
  }

  /** @param {OpenSong} song */
  async save(song) {
    const draft = song.draft;
    if (!draft) return;
    const id = await this.library.save({ ...draft, id: song.id }, new Map(song.contents));
    if (song.draft === draft) Object.assign(song, { draft: undefined, hasNewFiles: false });
    if (id === song.id) return;
    song.id = id;
    this.onCopied(song);
  }

  /** A transaction does not outlive its page, but `localStorage` is written at once. Gives whether nothing is at risk. */
  writeJournal() {
    const unsaved = this.unsaved();
    if (unsaved.length === 0) return this.snippets.size === 0;
    const drafts = unsaved.map((song) => ({ ...song.draft, id: song.id }));
    const isWritten = withLocalStorage((storage) => {
      storage.setItem(this.journalKey, JSON.stringify(drafts));
      return true;
    });
    return isWritten && this.failedAt === 0 && !unsaved.some((song) => song.hasNewFiles);
  }

  async replayJournals() {
    for (const [key, drafts] of entriesUnder(JOURNAL).filter(([key]) => key !== this.journalKey)) {
      for (const draft of JSON.parse(drafts)) await this.library.save(draft, new Map());
      if (localStorage.getItem(key) === drafts) localStorage.removeItem(key);
    }
  }

  async moveOldStorage() {
    if (this.oldEntries.length === 0) return;
    // A saved file had no time, so it is listed after the unsaved work.
    const earliest = Math.min(...this.oldSongs.map(({ song }) => song.changed || Date.now()));
    for (const [index, { song }] of this.oldSongs.entries()) song.changed ||= earliest - 1 - index;
    await this.library.add(this.oldSongs);
    // An old page that is still open may have written since.
    for (const [key, value] of this.oldEntries) if (localStorage.getItem(key) === value) localStorage.removeItem(key);
    this.oldEntries = [];
    this.oldSongs = [];
  }
}
