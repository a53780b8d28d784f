// My songs.

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} bytes */
const sizeOf = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** The first row of notes, which tells one untitled song from another. */
const firstTune = (/** @type {SongRecord} */ song) => song.text.match(/^\.*(`.{1,40})/m)?.[1].replace(/\.+$/, "") ?? "";

class SongList {
  dialog = element("#library", HTMLDialogElement);
  /** @type {WholeSong[]} Those that were deleted on this visit, the latest last. */
  deleted = [];
  /** The module's answer to `retitle`. */
  retitled = "";

  /** @param {Address} address */
  constructor(address) {
    this.address = address;
    this.library = address.library;
    this.module = address.module;
    part("mine").onclick = () => this.act(async () => this.dialog.showModal());
    part("close").onclick = () => this.dialog.close();
    part("undelete").onclick = () => this.act(() => this.undelete());
  }

  /**
   * Does a thing once all typing is saved, and then shows the list as it is.
   * @param {() => Promise<unknown>} work
   */
  async act(work) {
    try {
      await this.address.settle();
      await work();
      if (this.dialog.open) await this.show();
    } catch (error) {
      part("space").textContent = `The browser's storage is full or refused: ${error instanceof Error && error.message}`;
    }
  }

  async show() {
    const songs = await this.library.list();
    part("rows").replaceChildren(...songs.map((song) => this.row(song)));
    const last = this.deleted.at(-1);
    part("undelete").hidden = !last;
    part("undelete").textContent = `Undo: bring back ${last?.song.title}`;
    const bytes = songs.reduce((sum, song) => sum + song.bytes, 0);
    const count = songs.length === 1 ? "1 song takes" : `${songs.length} songs take`;
    part("space").textContent =
      songs.length === 0 ? "Whatever you change is kept here as you type." : `${count} ${sizeOf(bytes)}, in this browser only.`;
  }

  /** @param {SongRecord} song */
  row(song) {
    const action = (/** @type {string} */ label, /** @type {() => Promise<unknown>} */ work) => button(label, () => this.act(work));
    const title = action(song.title, () => this.open(song.id));
    title.className = "title";
    const about = [DATES.format(song.changed), sizeOf(song.bytes), song.note, firstTune(song)].filter(Boolean);
    const row = make("li", {}, title, make("small", {}, about.join(" · ")));
    row.ariaCurrent = String(song.id === this.address.current()?.id);
    row.append(
      button("Rename", () => this.askForTitle(song, title)),
      action("Duplicate", () => this.duplicate(song)),
      action("Download", () => this.download(song)),
      button("Versions", () => this.toggleVersions(song, row)),
      action("Delete", () => this.delete(song)),
    );
    return row;
  }

  /** @param {string} id */
  async open(id) {
    const song = await this.library.song(id);
    if (!song) return;
    showBanner("problem", "");
    await this.address.open(song);
    this.dialog.close();
  }

  /**
   * A text that cannot be read stays as it is.
   * @param {SongRecord} song
   * @param {string} title
   */
  withTitle(song, title) {
    this.retitled = song.text;
    this.module.call({ retitle: [song.text, title] });
    return { title, text: this.retitled, note: "" };
  }

  /**
   * @param {SongRecord} song
   * @param {HTMLElement} place
   */
  askForTitle(song, place) {
    const field = make("input", { value: song.title, className: "title", ariaLabel: "Title" });
    field.onkeydown = (event) => event.key === "Enter" && !event.isComposing ? field.blur() : undefined;
    field.onblur = () => {
      const title = field.value.trim().toWellFormed();
      if (!this.dialog.open || title === "" || title === song.title) return field.replaceWith(place);
      return this.act(async () => {
        // The song that is playing plays on.
        if (song.id !== this.address.current()?.id) return this.library.revise(song, this.withTitle(song, title));
        this.module.call({ line: `title "${title}"` });
        return this.address.settle();
      });
    };
    place.replaceWith(field);
    field.select();
  }

  /** @param {SongRecord} song */
  async duplicate(song) {
    const copy = { ...song, ...this.withTitle(song, `${song.title} copy`), id: newId(), writer: newId(), changed: Date.now() };
    await this.library.add([{ song: copy, versions: [], contents: await this.library.contents([song]) }]);
  }

  /** @param {SongRecord} song */
  async download(song) {
    const [kept, files] = forModule(song, await this.library.contents([song]));
    this.module.call({ download: kept }, files);
  }

  /**
   * @param {SongRecord} song
   * @param {HTMLElement} row
   */
  async toggleVersions(song, row) {
    const shown = row.querySelector("ol");
    if (shown) return shown.remove();
    const goBack = async (/** @type {SongRecord} */ version) =>
      this.open(await this.library.revise(song, { ...version, changed: Date.now() }));
    const line = (/** @type {SongRecord} */ version) =>
      make("li", {}, button(`Go back to ${DATES.format(version.changed)}`, () => this.act(() => goBack(version))), make("small", {}, firstTune(version)));
    const lines = (await this.library.versions(song.id)).reverse().map(line);
    row.append(make("ol", {}, ...(lines.length > 0 ? lines : ["There is no earlier version yet."])));
  }

  /** @param {SongRecord} song */
  async delete(song) {
    const whole = await this.library.remove(song.id);
    if (whole.song) this.deleted.push(whole);
    if (song.id === this.address.current()?.id) await this.address.open("new");
    // There may be room now for what did not fit.
    await this.address.settle();
  }

  async undelete() {
    const whole = this.deleted.at(-1);
    if (!whole) return;
    // Another tab may have saved it again meanwhile.
    const id = (await this.library.song(whole.song.id)) ? newId() : whole.song.id;
    await this.library.add([{ ...whole, song: { ...whole.song, id } }]);
    this.deleted.pop();
  }
}
