// The audio thread. It plays, and tells the page at which block it took each message.

const BLOCKS_A_REPORT = 2;

class ChipgridProcessor extends AudioWorkletProcessor {
  /** @param {AudioWorkletNodeOptions} options */
  constructor({ processorOptions: { wasm, song } }) {
    super();
    const instance = new WebAssembly.Instance(new WebAssembly.Module(wasm), { script: { event: () => {} } });
    this.module = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
    this.blocks = 0;
    this.hasStarted = false;
    this.take(song);
    this.port.onmessage = (/** @type {MessageEvent<Bytes | "start">} */ { data }) => {
      if (data === "start") {
        this.hasStarted = true;
        return;
      }
      this.take(data);
      this.port.postMessage([this.blocks, true]);
    };
  }

  /** @param {Bytes} message */
  take(message) {
    const at = this.module.inbox(message.length);
    new Uint8Array(this.module.memory.buffer, at, message.length).set(message);
    this.module.audio_message();
  }

  /**
   * @param {Float32Array[][]} _inputs
   * @param {Float32Array[][]} outputs
   */
  process(_inputs, [[left, right]]) {
    if (!this.hasStarted) return true;
    const at = this.module.audio_block();
    const frames = new Float32Array(this.module.memory.buffer, at, 2 * left.length);
    for (let index = 0; index < left.length; index++) {
      left[index] = frames[2 * index];
      right[index] = frames[2 * index + 1];
    }
    if (++this.blocks % BLOCKS_A_REPORT === 0) this.port.postMessage([this.blocks, false]);
    return true;
  }
}

registerProcessor("chipgrid", ChipgridProcessor);
