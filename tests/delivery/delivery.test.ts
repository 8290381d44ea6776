import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { Part } from "../../scripts/stack/part.ts";
import { COLLECTOR } from "../../scripts/stack/paths.ts";
import { inPrivateNetwork, need } from "../support/need.ts";
import { checkSchema } from "../support/spec.ts";
import { startWorkers } from "../support/workers.ts";

let workers;
let fleetToken;
const running = [];

beforeAll(async () => {
  workers = await startWorkers();
  fleetToken = (await workers.api.withRole("collector")).token;
});
beforeEach((context) => need(context, inPrivateNetwork(), "a private network namespace"));
afterEach(() => Promise.all(running.splice(0).map((part) => part.kill())));
afterAll(() => workers?.stop());

/** The real collector. Started again under one name, it has the same state folder. */
function startCollector(name, { token = fleetToken, flags = [] } = {}) {
  const file = (ending) => join(workers.state, `${name}.${ending}`);
  writeFileSync(file("token"), `\uFEFF${token}\r\n`);
  const part = new Part({
    name,
    log: file("log"),
    command: [COLLECTOR, "run", "--url", workers.origin, "--token-file", file("token"), "--name", name, ...flags],
    env: { PORTGAUGE_INTERVAL: "1s", PORTGAUGE_NAMESPACES: "own", PORTGAUGE_STATE_DIR: file("state") },
  });
  running.push(part);
  const spool = join(file("state"), "spool/v1");
  const spooled = () => (existsSync(spool) ? readdirSync(spool).filter((each) => each.endsWith(".json.gz")) : []);
  return {
    part,
    spooled,
    readSpool: () => spooled().map((each) => JSON.parse(gunzipSync(readFileSync(join(spool, each))).toString())),
    log: () => readFileSync(part.log, "utf8"),
    replaceToken: (next) => writeFileSync(file("token"), next),
  };
}

const host = async (name) => (await workers.api.request("GET", `/api/v1/hosts/${name}`)).body;
const names = async () => (await workers.api.get("/api/v1/fleet")).hosts.map((each) => each.name);
const incidents = async (name) => (await workers.api.get(`/api/v1/incidents?host=${name}`)).incidents;
const count = (text, phrase) => text.split(phrase).length - 1;

test("a real report fits the spec, and a failed probe opens an incident", async () => {
  const probes = ["--probe", `panel=${new URL(workers.origin).host}`, "--probe", "db=127.0.0.1:1"];
  const collector = startCollector("probing", { flags: probes });
  await expect.poll(async () => (await incidents("probing")).map((each) => each.code)).toContain("probe-failed");

  const { report } = await host("probing");
  checkSchema("Report", report);
  expect(report.probes.map((each) => each.result)).toEqual(["open", "refused"]);
  expect(report.pools.length).toBeGreaterThan(0);
  expect(readFileSync(`/proc/${collector.part.pid}/cmdline`, "utf8") + collector.log()).not.toContain(fleetToken);
});

test("reports outlive an outage and kill -9, and the backlog is not taken for a second collector", async () => {
  const first = startCollector("patient");
  await expect.poll(names).toContain("patient");
  await workers.kill();
  await expect.poll(() => first.spooled().length).toBeGreaterThan(3);
  await first.part.kill();
  const backlog = first.readSpool();
  for (const report of backlog) checkSchema("Report", report);

  await workers.start();
  const second = startCollector("patient");
  await expect.poll(second.log).toContain("the panel is taking reports");
  await expect.poll(second.spooled).toEqual([]);
  const receipts = await workers.api.post("/api/v1/reports", backlog);
  expect(receipts.map((each) => each.result)).toEqual(backlog.map(() => "duplicate"));
  expect((await host("patient")).report.run).not.toBe(backlog[0].run);
  expect((await incidents("patient")).filter((each) => each.code !== "host-silent")).toEqual([]);
});

test("a refused token gets one line, and its replacement delivers what waited", async () => {
  const collector = startCollector("locked-out", { token: "not-a-token" });
  await expect.poll(() => collector.spooled().length).toBeGreaterThan(2);
  await expect.poll(collector.log).toMatch(/refused the token.*401/);
  collector.replaceToken(fleetToken);
  await expect.poll(collector.spooled).toEqual([]);
  expect(count(collector.log(), "refused the token")).toBe(1);
  expect((await host("locked-out")).report.reports_dropped ?? 0).toBe(0);
});

test("reports under another host's token get one line, and are counted", async () => {
  const { token } = await workers.api.withRole("collector", { host: "someone-else" });
  const collector = startCollector("impostor", { token });
  await expect.poll(collector.log).toMatch(/refused a report.*someone-else/);
  collector.replaceToken(fleetToken);
  await expect.poll(async () => (await host("impostor")).report?.reports_dropped).toBeGreaterThan(0);
  expect(count(collector.log(), "refused a report")).toBe(1);
});

test("after a clean stop an ephemeral host has left, and another falls silent", async () => {
  const collectors = [startCollector("leaver", { flags: ["--ephemeral"] }), startCollector("stayer")];
  await expect.poll(names).toEqual(expect.arrayContaining(["leaver", "stayer"]));
  for (const { part } of collectors) {
    process.kill(part.pid, "SIGTERM");
    expect(await part.ended).toBe("ended with status 0");
  }
  await expect.poll(async () => (await host("stayer")).severity).toBe("silent");
  expect(await names()).not.toContain("leaver");
  expect((await incidents("leaver")).filter((each) => each.resolved_at === null)).toEqual([]);
});

test("a backlog that follows the last report does not bring a host back", async () => {
  const collector = startCollector("late-leaver", { flags: ["--ephemeral"] });
  await expect.poll(names).toContain("late-leaver");
  collector.replaceToken("not-a-token");
  await expect.poll(() => collector.spooled().length).toBeGreaterThan(2);
  process.kill(collector.part.pid, "SIGTERM");
  await expect.poll(() => collector.readSpool().some((report) => report.leaving)).toBe(true);
  collector.replaceToken(fleetToken);
  await collector.part.ended;
  expect(collector.spooled()).toEqual([]);
  expect(await names()).not.toContain("late-leaver");
});
