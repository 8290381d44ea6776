// How long a real exhaustion takes to reach the frame and an alert, with every setting at its default.
import { setTimeout as sleep } from "node:timers/promises";
import { launchCollector } from "../../scripts/stack/collector.ts";
import { holdPorts, setSysctl } from "../support/ports.ts";
import { startRig, until } from "../support/rig.ts";

// The collector samples as it starts and every 10 s from then, so the first is near the worst case.
const SECONDS_AFTER_START = [10.5, 5, 9];

setSysctl("ip_local_port_range", "20000 20999");
const { workers, panel, alerts, stop } = await startRig();
const frame = async () => (await workers.api.request("GET", "/display/frame.bin")).headers;

console.log("From the last port taken, to:   a changed frame.bin (target 15 s)   the alert (target 25 s)");
for (const [trial, after] of SECONDS_AFTER_START.entries()) {
  const host = `trial-${trial}`;
  const env = { PORTGAUGE_NAME: host, PORTGAUGE_NAMESPACES: "own", PORTGAUGE_EPHEMERAL: "true" };
  const collector = await launchCollector(panel, workers.state, env);
  const due = sleep(after * 1000);
  await until("a calm host", 60, async () => (await workers.api.get("/api/v1/fleet")).severity === "ok");
  const calm = (await frame()).get("etag");
  await due;

  const release = await holdPorts(9000 + trial, 1000);
  const exhaustedAt = Date.now();
  const changed = await until("a changed frame", 60, () => frame().then((now) => now.get("etag") !== calm && now));
  const toFrame = (Date.now() - exhaustedAt) / 1000;
  const alert = await until("the alert", 60, () =>
    alerts.find((each) => each.host === host && each.severity === "critical"),
  );
  const toAlert = (alert.heardAt - exhaustedAt) / 1000;
  const drawn = `${toFrame.toFixed(1)} s, by ${changed.get("x-frame-engine")}`;
  console.log(`  ${`${after % 10} s after a sample`.padEnd(30)}${drawn.padEnd(36)}${toAlert.toFixed(1)} s`);
  release();
  await collector.stop();
}
await stop();
