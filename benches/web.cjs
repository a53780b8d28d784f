// The page in Chromium: the wait for sound, the frame rate, and each built-in song's speed.

const { prompt, shows, until, withBrowser } = require("../tests/web/browser.cjs");

withBrowser(async ({ visit, downloaded }) => {
  const page = await visit();
  await page.evaluate(() => {
    addEventListener("pointerdown", () => {
      window.clicked ??= performance.now();
    });
    const put = CanvasRenderingContext2D.prototype.putImageData;
    window.frameCount = 0;
    CanvasRenderingContext2D.prototype.putImageData = function (...given) {
      window.frameCount++;
      put.apply(this, given);
    };
  });
  await page.click("#play");
  const wait = await until("it sounds", () => page.evaluate(() => window.firstSound - window.clicked));
  console.log(`from the click to sound: ${wait.toFixed(0)} ms`);

  await page.select("#songs", "rose-window");
  const frames = () => page.evaluate(() => window.frameCount);
  const before = await frames();
  await new Promise((resolve) => setTimeout(resolve, 10_000));
  console.log(`rose-window: ${((await frames()) - before) / 10} frames a second`);

  for (const song of await page.$$eval("#songs option", (all) => all.map((it) => it.value).slice(1))) {
    await page.select("#songs", song);
    await prompt(page, `render ${song}.wav --seconds 180`);
    const began = performance.now();
    await shows(page, "#message", `wrote ${song}.wav`);
    console.log(`${song}: ${(180_000 / (performance.now() - began)).toFixed(0)} times real time`);
    await downloaded(`${song}.wav`);
  }
});
