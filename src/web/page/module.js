// Calling the Rust module, and hearing its events.

/**
 * @param {WebAssembly.Module} compiled
 * @param {Listener} listen Its bytes last only until it returns.
 * @returns {Promise<Module>}
 */
async function instantiate(compiled, listen) {
  const view = (/** @type {number} */ at, /** @type {number} */ length) =>
    new Uint8Array(exported.memory.buffer, at >>> 0, length);
  const deliver = (/** @type {Bytes} */ bytes) => view(exported.inbox(bytes.length), bytes.length).set(bytes);

  /** @type {<T>(run: () => T, message: unknown, files?: Bytes[]) => T} */
  const send = (run, message, files = []) => {
    for (const file of files) {
      deliver(file);
      exported.page_file();
    }
    deliver(new TextEncoder().encode(JSON.stringify(message)));
    return run();
  };

  /** @type {(json: number, length: number, bytes: number, count: number) => void} */
  const event = (json, length, bytes, count) =>
    listen(JSON.parse(new TextDecoder().decode(view(json, length))), view(bytes, count));

  const instance = await WebAssembly.instantiate(compiled, { script: { event } });
  const exported = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
  return {
    compiled,
    upgrade: (entries) => send(exported.upgrade_storage, entries),
    start: (start, files) => send(exported.page_start, start, files),
    call: (call, files) => send(exported.page_call, call, files) !== 0,
    runExport: (job) => {
      deliver(job);
      exported.export_run();
    },
  };
}
