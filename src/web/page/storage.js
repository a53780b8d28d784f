// The browser's storage, and the other tabs that share it.

const KEY_START = "chipgrid/";
const ROLL_CALL_MS = 80;

/**
 * @param {StorageQuestion} question
 * @param {Bytes} bytes
 * @returns {string | boolean}
 */
function useStorage(question, bytes) {
  try {
    if (question.kind === "keys") {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_START));
      return JSON.stringify(keys.map((key) => key.slice(KEY_START.length)));
    }
    const key = KEY_START + question.body;
    if (question.kind === "get") return localStorage.getItem(key) ?? false;
    if (question.kind === "set") localStorage.setItem(key, new TextDecoder().decode(bytes));
    else localStorage.removeItem(key);
    return true;
  } catch {
    // It is full, or refused. The module says so.
    return false;
  }
}

/** @returns {Promise<{ tab: string, other_tabs: string[] }>} */
async function callTabs() {
  const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
  /** @type {string[]} */
  const others = [];
  const channel = new BroadcastChannel("chipgrid");
  channel.onmessage = ({ data }) => (data === "who" ? channel.postMessage(tab) : others.push(String(data)));
  channel.postMessage("who");
  await new Promise((resolve) => setTimeout(resolve, ROLL_CALL_MS));
  return { tab, other_tabs: others };
}
