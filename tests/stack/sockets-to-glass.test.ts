import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DISPLAY_SIM } from "../../scripts/stack/paths.ts";
import { launchBrowser } from "../support/browser.ts";
import { frameOfPng } from "../support/frames.ts";
import { make } from "../support/make.ts";
import { inPrivateNetwork, need } from "../support/need.ts";
import { holdPorts, setSysctl } from "../support/ports.ts";
import { watchProcesses } from "../support/processes.ts";

test("950 held ports reach the API, a browser and the glass", { timeout: 300_000 }, async (context) => {
  need(context, inPrivateNetwork(), "a private network namespace");
  onTestFinished(setSysctl("ip_local_port_range", "20000 20999"));
  const started = watchProcesses();
  const run = make("run", { PORTGAUGE_NAME: "edge-03", PORTGAUGE_BROWSER_DEADLINE_S: "60" });
  const { link, api } = await run.ready();

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(link);
  await page.getByRole("heading", { level: 1, name: "All clear" }).waitFor();
  expect(await api.get("/api/v1/fleet")).toMatchObject({ severity: "ok", hosts: [{ name: "edge-03" }] });
  expect(await api.get("/api/v1/board")).toContain("All clear");
  const frame = () => api.request("GET", "/display/frame.bin?display=simulated");
  const calm = await frame();
  expect(frameOfPng(readFileSync(run.printed("Glass"))).equals(calm.body)).toBe(true);

  onTestFinished(await holdPorts(9000, 950));

  const host = () => api.get("/api/v1/hosts/edge-03");
  await expect.poll(async () => (await host()).severity).toBe("critical");
  const { report, pool } = await host();
  expect(pool).toMatchObject({ destination: "127.0.0.1:9000", size: 1000 });
  expect(pool.free).toBeLessThanOrEqual(50);
  expect(report.findings[0]).toMatchObject({ code: "many-connections", severity: "critical", pool: pool.id });

  await page.reload();
  const row = page
    .getByRole("row", { name: /edge-03/ })
    .filter({ hasText: /\d left/ })
    .first();
  await expect.poll(() => row.innerText()).toContain("Critical");
  expect(Number(/(\d+) left/.exec(await row.innerText())[1])).toBeLessThanOrEqual(50);
  await browser.close();

  const alarming = await frame();
  expect(alarming.headers.get("x-frame-engine")).toBe("browser");
  expect(alarming.body.equals(calm.body)).toBe(false);
  // The running simulator would show it too, but only at its next poll.
  const { token } = await api.post("/api/v1/displays/simulated/token");
  const glass = join(run.state, "glass-now.png");
  const showsTheFrame = async () => {
    const { body } = await frame();
    execFileSync(DISPLAY_SIM, ["--url", api.origin, "--token", token, "--out", glass, "--once"]);
    return !body.equals(calm.body) && frameOfPng(readFileSync(glass)).equals(body);
  };
  // The collector's next report may change the headline between the two fetches.
  await expect.poll(showsTheFrame).toBe(true);

  process.kill(run.part.pid, "SIGTERM");
  await run.part.ended;
  await expect.poll(started, { timeout: 10_000 }).toEqual([]);
});
