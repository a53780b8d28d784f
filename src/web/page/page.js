// The page: its buttons, its picture, and the module's events. A song's text is only ever set as text.

const EMPTY_PAGE = `<!doctype html>\n${document.documentElement.outerHTML}`;
const TEND_MS = 250;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

const part = (/** @type {string} */ id) => element(`#${id}`, HTMLElement);
const textOf = (/** @type {string} */ id) => (part(id).textContent ?? "").trim();

/** @param {string} text */
function showProblem(text) {
  part("problem").textContent = text;
  part("problem").hidden = text === "";
}

/**
 * @param {string} name
 * @param {BlobPart} contents
 */
function download(name, contents) {
  const anchor = Object.assign(document.createElement("a"), { download: name });
  anchor.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

function toggleFullscreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

async function unpackWasm() {
  const packed = Uint8Array.from(atob(textOf("wasm")), (byte) => byte.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Page {
  canvas = element("canvas", HTMLCanvasElement);
  keys = element("textarea", HTMLTextAreaElement);
  small = matchMedia("(max-width: 699px), (max-height: 419px) and (pointer: coarse)");
  sound = new Sound();
  /** @type {Call} */
  call = () => false;
  /** @type {WebAssembly.Module | undefined} */
  compiled;
  /** @type {Worker | undefined} */
  worker;
  /** @type {Summary | undefined} */
  summary;
  /** What to do with the link that was asked for. */
  useLink = (/** @type {string} */ _fragment) => {};

  async start() {
    const [wasm, tabs] = await Promise.all([unpackWasm(), callTabs()]);
    this.compiled = await WebAssembly.compile(wasm);
    const { module, deliver } = await instantiate(this.compiled, (event, bytes) => this.hear(event, bytes));
    deliver(JSON.stringify({ link: location.hash.startsWith("#chipgrid") ? location.hash : textOf("song"), ...tabs }));
    module.page_start();
    this.call = (call) => {
      deliver(JSON.stringify(call));
      return module.page_call() !== 0;
    };
    listenToKeys(this.keys, this.sound, this.call);
    listenToPointer(this.canvas, this.sound, this.call);
    this.listenToButtons();
    this.listenToWindow();
    this.draw();
    this.keys.focus();
    if (!this.sound.context.audioWorklet) throw new Error("a browser gives sound only to https, localhost or a file");
    await this.sound.connect(wasm, textOf("worklet"), this.call);
    document.body.dataset.ready = "";
  }

  /** @param {string} line */
  run(line) {
    showProblem("");
    this.sound.wake();
    this.call({ line });
    this.keys.focus();
  }

  listenToButtons() {
    const files = element("#files", HTMLInputElement);
    for (const button of document.querySelectorAll("button")) {
      const line = button.dataset.line;
      if (line) button.onclick = () => this.run(line);
    }
    part("play").onclick = () => this.run(this.sound.hasStarted ? "pause" : "");
    part("open").onclick = () => files.click();
    part("share").onclick = () => this.askForLink((fragment) => this.share(fragment));
    part("page").onclick = () => this.askForLink((fragment) => this.saveAsPage(fragment));
    part("fullscreen").onclick = () => this.run("fullscreen");
    part("fullscreen").hidden = !document.fullscreenEnabled;
    files.onchange = () => {
      this.open(files.files);
      files.value = "";
    };
    for (const list of document.querySelectorAll("select")) {
      list.onchange = () => {
        const file = this.summary?.file.replaceAll('"', "");
        this.run(list.id === "export" ? `render "${file}.${list.value}"` : `open ${list.value}`);
        list.value = "";
      };
    }
    this.canvas.onmousedown = (event) => {
      event.preventDefault();
      this.keys.focus();
    };
  }

  listenToWindow() {
    const tend = () => this.call({ tend: Date.now() });
    setInterval(tend, TEND_MS);
    addEventListener("pagehide", tend);
    addEventListener("beforeunload", (event) => {
      tend();
      if (this.summary?.is_recording || this.summary?.is_at_risk) event.preventDefault();
    });
    addEventListener("hashchange", () => location.hash.startsWith("#chipgrid") && this.run(`open ${location.hash}`));
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      this.open(event.dataTransfer?.files);
    });
  }

  /** @param {FileList | null | undefined} files */
  open(files) {
    this.run("");
    openFiles([...(files ?? [])], this.call);
  }

  /** @param {(fragment: string) => void} use */
  askForLink(use) {
    this.useLink = use;
    this.call("share");
  }

  /** @param {string} fragment */
  share(fragment) {
    const field = element("#link", HTMLInputElement);
    field.hidden = false;
    field.onblur = () => {
      field.hidden = true;
    };
    field.focus();
    copyFrom(field, location.href.split("#")[0] + fragment);
    const isLocal = location.protocol === "file:";
    this.call({ say: isLocal ? "copied; this link works only here, so send a saved page" : "the link is copied" });
  }

  /** @param {string} fragment */
  saveAsPage(fragment) {
    download(`${this.summary?.file}.html`, EMPTY_PAGE.replace(/(id="song" type="text\/plain">)[^<]*/, `$1${fragment}`));
  }

  /** The editor is drawn in whole device pixels, so that it stays crisp. */
  draw() {
    requestAnimationFrame(() => this.draw());
    document.body.classList.toggle("player", this.small.matches);
    const { width, height } = element("main", HTMLElement).getBoundingClientRect();
    const pixel = Math.max(1, Math.floor(devicePixelRatio)) / devicePixelRatio;
    const size = [width, height].map((side) => Math.max(1, Math.floor(side / pixel)));
    const [across, down] = this.small.matches ? [width, height] : size.map((side) => side * pixel);
    Object.assign(this.canvas.style, { width: `${across}px`, height: `${down}px` });
    const now = performance.now() / 1000;
    this.call({ draw: { size: this.small.matches ? null : [size[0], size[1]], now, heard: this.sound.heard() } });
  }

  /** @param {Summary} summary */
  show(summary) {
    // A reload should not go back to a link that has been left.
    if (this.summary?.is_link && !summary.is_link) history.replaceState(null, "", location.href.split("#")[0]);
    this.summary = summary;
    document.title = `${summary.title}${summary.is_unsaved ? " *" : ""} - Chipgrid`;
    part("title").textContent = summary.title;
    part("message").textContent = summary.message;
    part("play").textContent = summary.is_playing ? "Pause" : "Play";
    part("record").setAttribute("aria-pressed", String(summary.is_recording));
    const buttons = part("parts").children;
    while (buttons.length > summary.parts.length) buttons[buttons.length - 1].remove();
    summary.parts.forEach(([label, isOn], index) => {
      const onclick = () => this.run(`part ${index + 1}`);
      if (!buttons[index]) part("parts").append(Object.assign(document.createElement("button"), { onclick }));
      buttons[index].textContent = label.split(":")[0];
      buttons[index].setAttribute("aria-pressed", String(isOn));
    });
  }

  /** @param {Bytes} job */
  startExport(job) {
    const address = URL.createObjectURL(new Blob([textOf("worker")], { type: "text/javascript" }));
    this.worker = new Worker(address);
    URL.revokeObjectURL(address);
    this.worker.onmessage = (/** @type {MessageEvent<[ModuleEvent, Bytes]>} */ { data: [event, bytes] }) => {
      if (event.kind === "download") return download(event.body, bytes);
      if (event.kind === "progress") {
        element("progress", HTMLProgressElement).value = event.body;
        return this.call({ export_progress: event.body });
      }
      this.endExport();
      this.call({ export_progress: null });
      if (event.kind === "exported") return this.call({ say: event.body });
      return event.kind === "problem" && this.call({ complain: event.body });
    };
    this.worker.postMessage([this.compiled, job]);
    part("exporting").hidden = false;
  }

  endExport() {
    if (this.worker) this.worker.onmessage = null;
    this.worker?.terminate();
    part("exporting").hidden = true;
  }

  /**
   * The module is in the middle of a call, so nothing here may call it.
   * @type {Listener}
   */
  hear(event, bytes) {
    switch (event.kind) {
      case "get":
      case "set":
      case "remove":
      case "keys":
        return useStorage(event, bytes);
      case "library":
        part("songs").append(...event.body[0].map((name) => new Option(name)));
        part("lessons").append(...event.body[1].map((name) => new Option(name)));
        break;
      case "picture": {
        const [width, height] = event.body;
        if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
        const pixels = new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length);
        this.canvas.getContext("2d", { alpha: false })?.putImageData(new ImageData(pixels, width), 0, 0);
        break;
      }
      case "summary":
        this.show(event.body);
        break;
      case "audio":
        this.sound.send(bytes.slice());
        break;
      case "copy":
        copyFrom(this.keys, event.body);
        this.keys.value = "";
        break;
      case "paste":
        navigator.clipboard.readText().then(
          (text) => this.call({ paste: text.toWellFormed() }),
          () => this.call({ complain: "the browser lets the page paste only with Ctrl+V" }),
        );
        break;
      case "fullscreen":
        toggleFullscreen();
        break;
      case "download":
        download(event.body, bytes);
        break;
      case "link":
        queueMicrotask(() => this.useLink(event.body));
        break;
      case "export":
        this.startExport(bytes.slice());
        break;
      case "cancel_export":
        this.endExport();
        break;
      case "problem":
        showProblem(event.body);
        break;
    }
    return true;
  }
}

(async () => new Page().start())().catch((error) => showProblem(`Chipgrid cannot run here: ${error.message}`));
