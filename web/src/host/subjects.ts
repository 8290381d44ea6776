import type { Report } from "../api/types.ts";
import { withName } from "../destinations/destination.ts";
import { nameOf, originOf } from "../pools/pool.ts";

/** A name for each pool and destination of a report, by its subject. */
export function subjectNames({ pools, destinations }: Report): Map<string, string> {
  const names = new Map<string, string>();
  for (const pool of pools ?? []) names.set(pool.id, `Ports for ${nameOf(pool)}, ${originOf(pool)}`);
  for (const { subject, address, name } of destinations ?? []) names.set(subject, withName(address, name));
  return names;
}
