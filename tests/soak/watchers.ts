import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { frameOfPng } from "../support/frames.ts";

/** Whether the top of the glass is black, as it is during trouble. "Recovering" has only a dashed border. */
export function glassIsAlarmed(file) {
  const shown = frameOfPng(readFileSync(file));
  return [20, 40, 60].every((row) => shown[row * 100] === 0);
}

export function footprint(pid) {
  const residentKiB = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  return { mebibytes: residentKiB / 1024, descriptors: readdirSync(`/proc/${pid}/fd`).length };
}

/** Opens and closes connections, to one steady destination and to many that come and go. Gives the way to stop. */
export async function startChurn(perSecond) {
  const server = createServer((socket) => socket.resume()).listen(8000, "0.0.0.0");
  await once(server, "listening");
  let count = 0;
  const timer = setInterval(() => {
    count += 1;
    for (const address of ["127.0.0.1", `127.1.${(count >> 8) & 255}.${count & 255}`]) {
      connect(8000, address).end();
    }
  }, 1000 / perSecond);
  return () => {
    clearInterval(timer);
    server.close();
  };
}
