import { setTimeout as sleep } from "node:timers/promises";

/** Tries until the result is truthy, and gives it; once the time is up, gives the last. */
export async function poll<Value>(
  attempt: () => Value | Promise<Value>,
  forMs: number,
  everyMs: number,
): Promise<Value> {
  const deadline = Date.now() + forMs;
  for (;;) {
    const value = await attempt();
    if (value || Date.now() > deadline) return value;
    await sleep(everyMs);
  }
}
