// How long a real exhaustion takes to reach the frame and an alert, with every setting at its default.
import { setTimeout as sleep } from "node:timers/promises";
import { launchCollector } from "../../scripts/stack/collector.ts";
import { holdPorts, setSysctl } from "../support/ports.ts";
import { startRig, until } from "../support/rig.ts";

// The collector samples as it starts and every 10 s from then, so just after that is the worst case.
const TRIALS = [
  { after: 10.5, fails: true },
  { after: 15, fails: true },
  { after: 19, fails: true },
  { after: 10.5, fails: false },
];

setSysctl("ip_local_port_range", "20000 20999");
const { workers, panel, alerts, stop } = await startRig();
const frame = async () => (await workers.api.request("GET", "/display/frame.bin")).headers;

console.log(`${"From the last port taken, to:".padEnd(54)}a changed frame.bin (target 15 s)   the alert`);
for (const [trial, { after, fails }] of TRIALS.entries()) {
  const host = `trial-${trial}`;
  const env = { PORTGAUGE_NAME: host, PORTGAUGE_NAMESPACES: "own", PORTGAUGE_EPHEMERAL: "true" };
  const collector = await launchCollector(panel, workers.state, env);
  const due = sleep(after * 1000);
  await until("a calm host", 60, async () => (await workers.api.get("/api/v1/fleet")).severity === "ok");
  const calm = (await frame()).get("etag");
  await due;

  const release = await holdPorts(9000 + trial, fails ? 1001 : 950);
  const exhaustedAt = Date.now();
  const changed = await until("a changed frame", 60, () => frame().then((now) => now.get("etag") !== calm && now));
  const toFrame = (Date.now() - exhaustedAt) / 1000;
  const alert = await until("the alert", 60, () =>
    alerts.find((each) => each.host === host && each.severity === "critical"),
  );
  const toAlert = (alert.heardAt - exhaustedAt) / 1000;
  const drawn = `${toFrame.toFixed(1)} s, by ${changed.get("x-frame-engine")}`;
  const what = `${after % 10} s after a sample; ${fails ? "a connect fails (target 3 s)" : "95% full, and none fails"}`;
  console.log(`  ${what.padEnd(52)}${drawn.padEnd(36)}${toAlert.toFixed(1)} s`);
  release();
  await collector.stop();
  await workers.api.call("DELETE", `/api/v1/hosts/${host}`);
  // A critical that closely follows another waits for the rest of its storm.
  await sleep(3000);
}
await stop();
