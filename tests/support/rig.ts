import { setTimeout as sleep } from "node:timers/promises";
import { Panel } from "../../scripts/stack/panel.ts";
import { startReceiver } from "../panel/receiver.ts";
import { startWorkers } from "../support/workers.ts";

/** The Workers, and a webhook on loopback that gets every alert. */
export async function startRig() {
  const [workers, receiver] = await Promise.all([startWorkers(), startReceiver()]);
  await workers.api.post("/api/v1/channels", {
    name: "rig",
    kind: "webhook",
    url: receiver.url("/"),
    min_severity: "unknown",
  });
  const alerts = [];
  let deaf = false;
  receiver.replies.set("/", (response) => {
    if (deaf) return response.destroy();
    alerts.push(...JSON.parse(receiver.at("/").at(-1).body).alerts.map((alert) => ({ ...alert, heardAt: Date.now() })));
    response.end();
  });
  return {
    workers,
    panel: new Panel(workers.origin, workers.adminToken),
    alerts,
    /** While deaf, the webhook drops each call. */
    setDeaf(value) {
      deaf = value;
    },
    async stop() {
      receiver.stop();
      await workers.stop();
    },
  };
}

/** Waits for a value that is not false or missing, and gives it. */
export async function until(what, seconds, look) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(200)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`waited ${seconds} s for ${what}`);
}
