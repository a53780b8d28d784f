// The real page, in Chromium. The desktop program is the oracle.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const zlib = require("node:zlib");
const { PAGE, press, prompt, shows, until, withBrowser } = require("./browser.cjs");

const TUNE = "`0|ACEG|";
const STEREO = `format = 2\ntitle = "<img src=x onerror=alert(1)></script>"\ngrid = '''\n]a.#.<b>lead.#\n${TUNE}\n\`4|0.1.|\nE0p4.E0ek'''`;
const check = (name, work) => test(name, () => withBrowser(work));

async function linkOf(page) {
  await page.click("#share");
  return page.$eval("#link", (field) => field.value);
}

/** The first two seconds at the speakers must be the desktop's, bit for bit. */
async function assertPlays(page, { chipgrid, file }, song) {
  chipgrid("render", song, "-o", "desktop.wav", "--seconds", "4", "--format", "f32", "--channels", "2");
  const wav = fs.readFileSync(file("desktop.wav"));
  const made = new Float32Array(new Uint8Array(wav.subarray(wav.indexOf("data") + 8)).buffer);
  const first = made.findIndex((sample, index) => index % 2 === 0 && Math.abs(sample) > 0.01);
  await until("it has played", () => page.evaluate(() => tapped.length > 192_000));
  const played = await page.evaluate(() => tapped.slice(0, 192_000));
  assert.equal(played.findIndex((sample, index) => sample !== made[first + index]), -1);
}

check("one click plays the demo, with the desktop's samples and no other request", async (tools) => {
  assert.ok(fs.statSync(PAGE).size < 4e6);
  const page = await tools.visit();
  await shows(page, "#title", "First light");
  assert.equal(await page.evaluate(() => tapped.length), 0);
  await page.click("#play");
  await shows(page, "#play", "Pause");
  // It plays on while another tab hides it.
  await tools.visit();
  await assertPlays(page, tools, "first-light");
  assert.deepEqual(tools.requests, ["/", "/"]);
});

check("a typed tune survives a reload and a crash, and its link opens in a fresh profile", async (tools) => {
  const gridOf = async (page) => tools.chipgrid("run", await linkOf(page), "--ticks", "0").split("\n")[0];
  let page = await tools.visit();
  await page.click("[data-line=new]");
  await page.keyboard.type(TUNE);
  const typed = await gridOf(page);
  assert.match(typed, /^`0\|ACEG/);
  await page.reload();
  await tools.ready(page);
  assert.equal(await gridOf(page), typed);

  const crashed = new Promise((resolve) => page.once("error", resolve));
  (await page.createCDPSession()).send("Page.crash").catch(() => {});
  await crashed;
  page = await tools.visit();
  assert.equal(await gridOf(page), typed);
  const link = await linkOf(page);
  await withBrowser(async (fresh) => {
    const friend = await fresh.visit(link);
    await friend.click("#play");
    await assertPlays(friend, fresh, link);
  });
});

check("two tabs each keep their own work", async ({ visit }) => {
  const copies = (page) => page.evaluate(() => Object.values(localStorage).join());
  const first = await visit();
  await first.keyboard.type("zzz");
  await until("it is kept", async () => (await copies(first)).includes("zzz"));
  const second = await visit();
  await second.keyboard.type("yyy");
  await until("both are kept", async () => /zzz.*yyy|yyy.*zzz/s.test(await copies(second)));
});

check("a full storage is reported", async ({ address, visit }) => {
  const page = await visit(address);
  await page.evaluate(() => {
    for (let size = 2 ** 22; size > 100; size /= 2) {
      try {
        localStorage.setItem(size, "x".repeat(size));
      } catch {}
    }
  });
  await page.keyboard.type("z");
  await shows(page, "#message", "storage is full or refused");
});

check("a saved page plays from disk, whoever saved it, and a title stays text", async (tools) => {
  fs.writeFileSync(tools.file("wide.toml"), STEREO);
  tools.chipgrid("render", "wide.toml", "-o", "desktop.html");
  const page = await tools.visit(`file://${tools.file("desktop.html")}`);
  await shows(page, "#title", "<img src=x onerror=alert(1)></script>");
  await shows(page, "#parts", "<b>lead");
  assert.equal(await page.$("img, b"), null);
  await page.click("#page");
  await tools.downloaded("wide.html");
  const again = await tools.visit(`file://${tools.file("downloads/wide.html")}`);
  await again.click("canvas");
  await assertPlays(again, tools, "wide.toml");
  await prompt(again, "render a.wav --bars 1");
  await tools.downloaded("a.wav");
});

check("every export is the desktop's, and one can be cancelled", async ({ visit, downloaded, chipgrid, file }) => {
  const page = await visit();
  for (const ending of await page.$$eval("#export option", (all) => all.map((it) => it.value).slice(1))) {
    await prompt(page, `render a.${ending} --bars 2`);
    chipgrid("render", "first-light", "-o", `b.${ending}`, "--bars", "2");
    assert.ok((await downloaded(`a.${ending}`)).equals(fs.readFileSync(file(`b.${ending}`))), ending);
    await shows(page, "#message", `wrote a.${ending}`);
  }
  await page.select("#export", "mid");
  await downloaded("first-light.mid");
  await shows(page, "#message", "wrote first-light.mid");
  await prompt(page, "render long.gif --bars 9999");
  await until("it has begun", () => page.$eval("progress", (bar) => bar.value > 0 && bar.value < 0.5));
  await page.click("[data-line=cancel]");
  await shows(page, "#message", "cancelled");
  await prompt(page, "projector");
  await shows(page, "#message", "needs the desktop program");
});

check("a take of live edits renders on the desktop as it was played", async (tools) => {
  fs.writeFileSync(tools.file("wide.toml"), STEREO);
  const page = await tools.visit(tools.chipgrid("share", "wide.toml", "--base", tools.address));
  await page.click("#record");
  await press(page, "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Alt+ArrowUp");
  await prompt(page, "seek 3");
  await until("it has played", () => page.evaluate(() => tapped.length > 400_000));
  await page.click("#record");
  const take = (await tools.downloaded("wide-1.take")).toString();
  assert.match(take, / edit .* land/s);
  tools.chipgrid("render", "downloads/wide-1.take", "-o", "take.wav", "--format", "f32");
  const played = Buffer.from(new Float32Array(await page.evaluate(() => tapped.slice(200_000, 300_000))).buffer);
  assert.ok(fs.readFileSync(tools.file("take.wav")).includes(played));
});

check("files open, a sample is added, the clipboard works, and saving downloads", async (tools) => {
  tools.chipgrid("render", "01-beep", "-o", "notes.mid", "--bars", "2");
  tools.chipgrid("render", "01-beep", "-o", "hit.wav", "--seconds", "0.2");
  fs.writeFileSync(tools.file("patch.orca"), "D4..\n.:03C");
  const page = await tools.visit();
  const open = async (name) => (await page.$("#files")).uploadFile(tools.file(name));
  await open("patch.orca");
  await shows(page, "#title", "patch");
  await open("notes.mid");
  await shows(page, "#title", "A beep");
  await page.click("[data-line=new]");
  await open("hit.wav");
  // The file is read in the background, and a new song is unsaved even without it.
  await until("the sample is kept", () => page.evaluate(() => Object.keys(localStorage).join().includes("hit.wav")));
  await until("the song is unsaved", async () => (await page.title()).includes("untitled *"));
  await page.keyboard.type("é#");
  await press(page, "Control+a", "Control+c", "ArrowDown", "Control+v");
  await prompt(page, "save-as mine");
  assert.match((await tools.downloaded("mine.toml")).toString(), /é#\né#.*7 = "hit.wav"/s);
  // The imported song was never saved, so it comes back first.
  await page.reload();
  await shows(page, "#title", "A beep");
  await prompt(page, "save-as notes");
  await tools.downloaded("notes.toml");
  await prompt(page, "open mine.toml");
  await shows(page, "#title", "mine");
});

check("a bad link is explained, and a good one replaces no unsaved work", async ({ address, visit, chipgrid }) => {
  const link = chipgrid("share", "01-beep", "--base", address).trim();
  await shows(await visit(link.slice(0, -9)), "#problem", "cut short");
  const bomb = zlib.deflateSync(Buffer.alloc(200e6)).toString("base64url");
  const page = await visit(`${address}#chipgrid1-${bomb}`);
  await shows(page, "#problem", "more than a song may");
  await page.keyboard.type("zzz");
  await page.evaluate((link) => location.assign(link), link);
  await shows(page, "#title", "A beep");
  await page.select("#songs", "first-light");
  assert.match(chipgrid("run", await linkOf(page), "--ticks", "0"), /^zzz/);
});

check("on a phone it is a player, with parts and zones by touch", async (tools) => {
  const zone = "\n[[zones]]\narea = [16, 0, 16, 24]\ndo = 'toggle:a'";
  fs.writeFileSync(tools.file("wide.toml"), STEREO + zone);
  const viewport = { width: 390, height: 760, deviceScaleFactor: 3, isMobile: true, hasTouch: true };
  const page = await tools.visit(tools.chipgrid("share", "wide.toml", "--base", tools.address), (it) => it.setViewport(viewport));
  assert.deepEqual(await page.$eval("canvas", (it) => [it.width, it.clientWidth]), [160, 390]);
  await page.tap("#play");
  await page.tap("#parts button");
  await page.waitForSelector("#parts [aria-pressed=false]");
  const { x, y } = await (await page.$("canvas")).boundingBox();
  await page.touchscreen.tap(x + 300, y + 100);
  await page.waitForSelector("#parts [aria-pressed=true]");
});
