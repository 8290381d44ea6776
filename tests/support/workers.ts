import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { originOf, vacant } from "../../scripts/stack/address.ts";
import { isHealthy } from "../../scripts/stack/panel.ts";
import { launchWorkers, type WorkersOptions } from "../../scripts/stack/workers.ts";
import { Api } from "./api.ts";
import { scratchFolder } from "./scratch.ts";

/** Starts both Workers on workerd, as `make run` does, with a new state and a free port. */
export async function startWorkers(options: Partial<WorkersOptions> = {}) {
  const state = scratchFolder();
  const address = await vacant({ ip: "127.0.0.1", port: 0 });
  const origin = originOf(address);
  const adminToken = randomBytes(24).toString("hex");
  let part;
  let earlierLog = "";

  const workers = {
    origin,
    adminToken,
    /** A client with the admin's token. */
    api: new Api(origin, adminToken),
    /** A folder that goes when they stop. */
    state: state.path,
    /** Of every start. */
    log: () => earlierLog + readFileSync(part.log, "utf8"),
    until: (what: string, done: () => boolean) => part.until(what, done),
    /** `kill -9`; their state stays. */
    kill: () => part.kill(),
    /** Starts them again after `kill`, at the same origin and with the same state. */
    async start(changes: typeof options = {}) {
      if (part) earlierLog = workers.log();
      part = launchWorkers({ address, state: state.path, adminToken, ...options, ...changes });
      await part.until("answer", () => isHealthy(origin));
    },
    async stop() {
      await part?.stop();
      state.remove();
    },
  };
  try {
    await workers.start();
  } catch (error) {
    await workers.stop();
    throw error;
  }
  return workers;
}
