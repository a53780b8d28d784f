// The page's end of the audio worklet.

class Sound {
  context = new AudioContext({ sampleRate: 48000, latencyHint: "interactive" });
  hasStarted = false;
  /** @type {(Bytes | "start")[]} Those that came before the worklet was ready. The first is the song. */
  waiting = [];
  /** @type {AudioWorkletNode | undefined} */
  node;
  /** The audio clock, less the seconds that have been played. */
  lead = Number.POSITIVE_INFINITY;
  played = 0;

  /**
   * @param {Bytes} wasm
   * @param {string} script
   * @param {Call} call
   */
  async connect(wasm, script, call) {
    // Chromium refuses a blob's address in a page that was opened from disk.
    await this.context.audioWorklet.addModule(`data:text/javascript,${encodeURIComponent(script)}`);
    const processorOptions = { wasm, song: this.waiting.shift() };
    const node = new AudioWorkletNode(this.context, "chipgrid", { outputChannelCount: [2], processorOptions });
    node.port.onmessage = (/** @type {MessageEvent<[number, boolean]>} */ { data }) => {
      this.played = (data[0] * 128) / this.context.sampleRate;
      if (data[0] > 0) this.lead = Math.min(this.lead + 1e-5, this.context.currentTime - this.played);
      call({ played: data });
    };
    node.onprocessorerror = () => call({ complain: "the sound has stopped because of a fault; save, and reload" });
    node.connect(this.context.destination);
    this.node = node;
    for (const message of this.waiting.splice(0)) this.send(message);
  }

  /** @param {Bytes | "start"} message */
  send(message) {
    if (this.node) this.node.port.postMessage(message);
    else this.waiting.push(message);
  }

  /** A browser allows sound only after a click or a key. Gives whether this was the first. */
  wake() {
    const isFirst = !this.hasStarted;
    this.hasStarted = true;
    if (isFirst) this.send("start");
    if (this.context.state !== "running") this.context.resume();
    return isFirst;
  }

  /** How many seconds of it have left the speakers. */
  heard() {
    const { contextTime = 0, performanceTime = 0 } = this.context.getOutputTimestamp();
    const now = contextTime + (performance.now() - performanceTime) / 1000;
    return Math.max(0, Math.min(this.played, now - this.lead));
  }
}
