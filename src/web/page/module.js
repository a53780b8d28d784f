// Calling the Rust module, and hearing its events.

/**
 * @param {WebAssembly.Module} compiled
 * @param {Listener} listen Its bytes last only until it returns.
 */
async function instantiate(compiled, listen) {
  const view = (/** @type {number} */ at, /** @type {number} */ length) =>
    new Uint8Array(module.memory.buffer, at >>> 0, length);

  /** @param {string | Bytes} message */
  function deliver(message) {
    const bytes = typeof message === "string" ? new TextEncoder().encode(message) : message;
    view(module.inbox(bytes.length), bytes.length).set(bytes);
  }

  /** @type {(json: number, length: number, bytes: number, count: number) => boolean} */
  const event = (json, length, bytes, count) => {
    const answer = listen(JSON.parse(new TextDecoder().decode(view(json, length))), view(bytes, count));
    if (typeof answer === "string") deliver(answer);
    return answer !== false;
  };

  const instance = await WebAssembly.instantiate(compiled, { script: { event } });
  const module = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
  return { module, deliver };
}
