import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT } from "../../scripts/stack/paths.ts";
import { listen } from "../support/server.ts";

const FONT = readFileSync(join(ROOT, "worker-panel/src/panel/parts/board/fonts/700.woff2"));
const square = (left, colour) => `position:absolute;top:0;left:${left}px;width:100px;height:100px;background:${colour}`;
const PLAIN = `<!doctype html><div style="${square(0, "#c0c0c0")}"></div>`;
// After the grey square come two that turn black late: an image, and one that waits for a font.
const SLOW = `${PLAIN}<img src="/image" style="${square(100, "none")}"><div id="late"></div>
  <style>@font-face{font-family:late;src:url(/font)}</style>
  <script>document.fonts.load("9px late").then(() => { late.style = "${square(200, "#000")}" })</script>`;
const IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"><rect width="100" height="100"/></svg>';

const PAGES = {
  "/plain": { body: PLAIN },
  "/slow": { body: SLOW },
  "/image": { body: IMAGE, type: "image/svg+xml", delayMs: 1000 },
  "/font": { body: FONT, type: "font/woff2", delayMs: 1500 },
  "/broken": { body: PLAIN, status: 503 },
  "/leaves": { body: '<script>onload = () => location.replace("/broken")</script>' },
};

/** Someone else's site, on loopback. It hangs up on any path that it doesn't know. */
export async function serveSite() {
  const requests = [];
  const server = await listen(async ({ url, headers }, response) => {
    const path = url.split("?")[0];
    requests.push({ path, url, headers });
    if (!PAGES[path]) return response.destroy();
    const { body, type = "text/html", status = 200, delayMs = 0 } = PAGES[path];
    await setTimeout(delayMs);
    response.writeHead(status, { "Content-Type": type }).end(body);
  });
  return { ...server, requests, paths: () => requests.map(({ path }) => path) };
}
