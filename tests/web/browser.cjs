// Chromium with a profile of its own, and the page on a server of our own.

const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const zlib = require("node:zlib");
const puppeteer = require("puppeteer-core");

const ROOT = path.join(__dirname, "../..");
const PAGE = path.join(ROOT, "target/web/index.html");

/** Copies all that reaches the speakers into `window.tapped`, and notes when the first sound did. */
function tapTheSpeakers() {
  if (location.href === "about:blank") return;
  const script = `registerProcessor("tap", class extends AudioWorkletProcessor {
    process([sides]) { if (sides.length) this.port.postMessage(sides); return true; } })`;
  const load = AudioWorklet.prototype.addModule;
  AudioWorklet.prototype.addModule = async function (address) {
    await load.call(this, `data:text/javascript,${encodeURIComponent(script)}`);
    return load.call(this, address);
  };
  const connect = AudioNode.prototype.connect;
  window.tapped = [];
  AudioNode.prototype.connect = function (to) {
    const tap = new AudioWorkletNode(this.context, "tap");
    tap.port.onmessage = ({ data: [left, right] }) => {
      left.forEach((sample, index) => {
        if (tapped.length === 0 && Math.abs(sample) <= 0.01) return;
        window.firstSound ??= performance.now();
        tapped.push(sample, right[index]);
      });
    };
    connect.call(connect.call(this, tap), to);
    return connect.call(this, to);
  };
}

async function until(what, isSo) {
  for (const began = Date.now(); Date.now() - began < 60_000; ) {
    const found = await isSo();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`gave up waiting until ${what}`);
}

/** Runs `work` with a fresh profile, and cleans up after it. `options` go to Puppeteer's `launch`. */
async function withBrowser(work, options = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "chipgrid-"));
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(200, { "content-type": "text/html" }).end(fs.readFileSync(PAGE));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}/`;
  const launch = () =>
    puppeteer.launch({
      executablePath: "/usr/bin/chromium",
      // Chromium refuses to use its sandbox as root.
      args: ["--autoplay-policy=document-user-activation-required", "--no-proxy-server", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
      defaultViewport: { width: 1280, height: 760 },
      downloadBehavior: { policy: "allow", downloadPath: path.join(folder, "downloads") },
      userDataDir: path.join(folder, "profile"),
      ...options,
    });
  let browser = await launch();
  /** Ends the browser without warning, and starts it again with the same profile. */
  const restart = async () => {
    const ended = once(browser.process(), "exit");
    process.kill(-browser.process().pid, "SIGKILL");
    await ended;
    browser = await launch();
  };
  const faults = [];
  const ready = (page) => page.waitForSelector("body[data-ready]");
  const visit = async (url = address, prepare = async () => {}) => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(error));
    await page.evaluateOnNewDocument(tapTheSpeakers);
    await prepare(page);
    await page.goto(url);
    await ready(page);
    return page;
  };
  const file = (name) => path.join(folder, name);
  const downloaded = async (name) => {
    await until(`${name} is downloaded`, () => fs.existsSync(file(`downloads/${name}`)));
    return fs.readFileSync(file(`downloads/${name}`));
  };
  const chipgrid = (...words) =>
    execFileSync(path.join(ROOT, "target/debug/chipgrid"), words, { cwd: folder, stdio: "pipe" }).toString();
  try {
    await work({ address, visit, ready, restart, requests, file, downloaded, chipgrid });
    if (faults.length > 0) throw faults[0];
  } finally {
    await browser.close();
    server.close();
    fs.rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}

async function press(page, ...keys) {
  for (const key of keys) {
    const [last, ...modifiers] = key.split("+").reverse();
    for (const modifier of modifiers) await page.keyboard.down(modifier);
    await page.keyboard.press(last);
    for (const modifier of modifiers) await page.keyboard.up(modifier);
  }
}

async function prompt(page, line) {
  await page.focus("textarea");
  await press(page, "Control+k");
  await page.keyboard.type(`${line}\n`);
}

const shows = (page, selector, text) =>
  until(`${selector} shows ${text}`, () => page.$eval(selector, (it, text) => it.textContent.includes(text), text));

async function linkOf(page) {
  await page.click("#share");
  return page.$eval("#link", (field) => field.value);
}

/** The text of the song that the editor has, read out of its link. */
async function textIn(page) {
  const packed = Buffer.from((await linkOf(page)).split(/#chipgrid\d+-/)[1], "base64url");
  return JSON.parse(zlib.inflateSync(packed)).text;
}

/** All that a store of the library holds, read without the page's own code. */
const stored = (page, store = "songs") =>
  page.evaluate(
    (store) =>
      new Promise((resolve) => {
        indexedDB.open("chipgrid").onsuccess = ({ target: { result: database } }) => {
          database.transaction(store).objectStore(store).getAll().onsuccess = ({ target }) => resolve(target.result);
          database.close();
        };
      }),
    store,
  );

const isKept = (page, text) => until(`${text} is kept`, async () => (await stored(page)).find((song) => song.text.includes(text)));

async function crash(page) {
  const crashed = new Promise((resolve) => page.once("error", resolve));
  (await page.createCDPSession()).send("Page.crash").catch(() => {});
  await crashed;
}

const click = (page, label, within = "") => page.locator(`${within} button::-p-text(${label})`).click();
const upload = async (page, ...paths) => (await page.$("#files")).uploadFile(...paths);
const check = (name, work) => test(name, () => withBrowser(work));

module.exports = { PAGE, ROOT, check, click, crash, isKept, linkOf, press, prompt, shows, stored, textIn, until, upload, withBrowser };
