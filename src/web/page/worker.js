// One export. Its events go to the page.

self.onmessage = async (/** @type {MessageEvent<[WebAssembly.Module, Bytes]>} */ { data: [compiled, job] }) => {
  try {
    const module = await instantiate(compiled, (event, bytes) => {
      const copy = bytes.slice();
      postMessage([event, copy], { transfer: [copy.buffer] });
    });
    module.runExport(job);
  } catch (error) {
    postMessage([{ kind: "problem", body: `the export stopped: ${error}` }, new Uint8Array()]);
  }
};
