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
  clock = { time: 0, seenAt: 0 };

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
    node.onprocessorerror = () => call({ complain: "the sound has stopped because of a fault; reload the page" });
    node.connect(this.context.destination);
    this.node = node;
    for (const message of this.waiting.splice(0)) this.send(message);
  }

  /** @param {Bytes | "start"} message */
  send(message) {
    if (this.node) this.node.port.postMessage(message);
    else this.waiting.push(message);
  }

  isAsleep = () => !this.hasStarted || this.context.state !== "running";

  /** A browser allows sound only after a click or a key. Gives whether it was asleep. */
  wake() {
    const wasAsleep = this.isAsleep();
    // Otherwise an iPhone's silent switch mutes it.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    if (!this.hasStarted) this.send("start");
    this.hasStarted = true;
    if (wasAsleep) this.context.resume();
    return wasAsleep;
  }

  /** How many seconds of it have left the speakers. `getOutputTimestamp` would say, but Safari 15.1 to 17 get it wrong. */
  heard() {
    const { currentTime, baseLatency, outputLatency = 0 } = this.context;
    if (currentTime !== this.clock.time) this.clock = { time: currentTime, seenAt: performance.now() };
    // The audio clock moves by whole buffers, and the picture should not.
    const since = Math.min((performance.now() - this.clock.seenAt) / 1000, baseLatency);
    return Math.max(0, Math.min(this.played, currentTime + since - baseLatency - outputLatency - this.lead));
  }
}
