import type { Pool } from "../api/types.ts";
import { withName } from "../destinations/destination.ts";
import { count } from "../text/numbers.ts";
import { clockTime, dayAndTime } from "../text/time.ts";

export function fullnessOf({ size, free }: Pool): number {
  return size ? Math.max(0, size - free) / size : 1;
}

/** The fullness at which the slow search begins; `null` where there is none. Once passed, it was at about half. */
export function slowPointOf(pool: Pool): number | null {
  if (pool.free_fast === null || pool.balanced || !pool.size) return null;
  const fullness = fullnessOf(pool);
  return pool.free_fast ? Math.min(1, fullness + pool.free_fast / pool.size) : Math.min(0.5, fullness);
}

function sourceOf({ source }: Pool): string {
  return source === "*" ? "any address" : source;
}

/** Its destination, or what else its sockets have in common. */
export function nameOf(pool: Pool): string {
  if (pool.destination)
    return `${pool.kind === "nat" ? "NAT to " : ""}${withName(pool.destination, pool.destination_name)}`;
  return `${pool.protocol.toUpperCase()} from ${sourceOf(pool)}`;
}

function chooserOf(pool: Pool): string {
  const protocol = pool.protocol.toUpperCase();
  if (pool.kind === "range") return "ports that a program picks by itself";
  if (pool.kind === "nat")
    return `${protocol} ${pool.source === "*" ? "against the stated limit" : `translated to ${pool.source}`}`;
  return pool.destination ? `${protocol} from ${sourceOf(pool)}` : `ports chosen by ${pool.kind}()`;
}

/** What tells it from others of the same name. */
export function originOf(pool: Pool): string {
  const call = chooserOf(pool);
  return pool.namespace === "host" ? call : `${call} in ${pool.namespace}`;
}

/** A count of its ports, marked if it was inferred. */
export function portsOf(pool: Pool, ports: number): string {
  return `${pool.exact ? "" : "≈"}${count(ports)}`;
}

/** "runs out around 14:36 CET", from the forecast of a report made at that time. */
export function outlookOf({ forecast, free, free_fast }: Pool, reportedAt: string): string | null {
  const around = (seconds: number): string =>
    `around ${(seconds < 43_200 ? clockTime : dayAndTime)(Date.parse(reportedAt) + seconds * 1000)}`;
  if (free && typeof forecast?.empty_in_s === "number") return `runs out ${around(forecast.empty_in_s)}`;
  if (free_fast && typeof forecast?.slow_in_s === "number") return `gets slow ${around(forecast.slow_in_s)}`;
  return null;
}

export interface Holder {
  label: string;
  colour: string;
  ports: number;
}

const HOLDERS = new Map([
  ["reserved", ["reserved", "--edge"]],
  ["bound", ["taken by bind()", "--violet"]],
  ["established", ["open", "--blue"]],
  ["time_wait", ["in TIME_WAIT", "--teal"]],
  ["close_wait", ["in CLOSE_WAIT", "--rose"]],
  ["fin_wait2", ["in FIN_WAIT2", "--sand"]],
  ["syn_sent", ["in SYN_SENT", "--text"]],
  ["other", ["in other states", "--calm-fill"]],
]);

/** What holds its ports, the most first. */
export function holdersOf(pool: Pool): Holder[] {
  return Object.entries(pool.held ?? {})
    .filter(([, ports]) => ports > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([key, ports]) => {
      const [label, colour] = HOLDERS.get(key) ?? [key.replaceAll("_", " "), "--calm-fill"];
      return { label, colour: `var(${colour})`, ports };
    });
}
