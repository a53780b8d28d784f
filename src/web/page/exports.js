// What leaves the page: exports, recordings, links and saved pages.

/** The most that a message on Discord holds. */
const LONGEST_CHAT = 2000;

class Exporter {
  /** @type {Worker | undefined} */
  worker;
  /** What to do with the link that was asked for. */
  useLink = (/** @type {string} */ _fragment) => {};

  /** @param {Module} module */
  constructor(module) {
    this.module = module;
  }

  /** @param {Bytes} job */
  start(job) {
    const { call, compiled } = this.module;
    const address = URL.createObjectURL(new Blob([textOf("worker")], { type: "text/javascript" }));
    this.worker = new Worker(address);
    URL.revokeObjectURL(address);
    this.worker.onmessage = (/** @type {MessageEvent<[ModuleEvent, Bytes]>} */ { data: [event, bytes] }) => {
      if (event.kind === "download") return download(event.body, bytes);
      if (event.kind === "progress") {
        element("progress", HTMLProgressElement).value = event.body;
        return call({ export_progress: event.body });
      }
      this.end();
      call({ export_progress: null });
      if (event.kind === "exported") return call({ say: event.body });
      return event.kind === "problem" && call({ complain: event.body });
    };
    this.worker.postMessage([compiled, job]);
    part("exporting").hidden = false;
  }

  end() {
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    part("exporting").hidden = true;
  }

  /**
   * @param {string} name
   * @param {Bytes} take
   */
  offerRecording(name, take) {
    const choice = (/** @type {string} */ label, /** @type {() => unknown} */ get) =>
      button(label, () => {
        notice.classList.remove("untaken");
        get();
      });
    const notice = showNotice(
      `recording ${name}`,
      `Recorded ${name}.`,
      choice("Sound (WAV)", () => this.module.call({ export: [`--take=${name}`, "--", name.replace(/take$/i, "wav")] })),
      choice("Take", () => download(name, take)),
    );
    notice.classList.add("untaken");
  }

  hasUntakenRecording = () => document.querySelector(".untaken") !== null;

  /** @param {(fragment: string) => void} use */
  askForLink(use) {
    this.useLink = use;
    this.module.call("share");
  }

  /** @param {string} file */
  share(file) {
    this.askForLink((fragment) => {
      const link = location.href.split("#")[0] + fragment;
      const field = make("input", { id: "link", readOnly: true, ariaLabel: "Link to this song" });
      const news = `The link is copied. It has ${link.length.toLocaleString("en")} characters`;
      const isLocal = location.protocol === "file:";
      if (isLocal || link.length > LONGEST_CHAT) {
        const flaw = isLocal ? "and works only on this computer" : "which is too long for some chats, such as Discord";
        showNotice("link", `${news}, ${flaw}.`, field, button("Save as page", () => this.saveAsPage(file)));
      } else {
        showNotice("link", `${news}.`, field);
      }
      field.focus();
      copyFrom(field, link);
      field.blur();
    });
  }

  /** @param {string} file */
  saveAsPage(file) {
    this.askForLink((fragment) => download(`${file}.html`, EMPTY_PAGE.replace(/(id="song" type="text\/plain">)[^<]*/, `$1${fragment}`)));
  }
}
