import type { Connects } from "../api/types.ts";
import { count } from "../text/numbers.ts";

/** "db.internal (10.0.4.12:5432)", or the address alone. */
export function withName(address: string, name?: string | null): string {
  if (address === "*") return "any new destination";
  return name ? `${name} (${address})` : address;
}

/** A collector of the first release sends no `failed`. */
export function failedOf({ failed, no_port, refused, timed_out, other }: Connects): number {
  return failed ?? no_port + refused + timed_out + other;
}

/** The failed connects by cause, the most first: "40 refused, 2 with no route". */
export function causesOf(connects: Connects): string {
  const { no_port, refused, timed_out, unanswered } = connects;
  const { no_route = 0, no_source = 0, unreachable = 0, port_clash = 0, self_connected = 0 } = connects;
  const named: [number, string][] = [
    [no_port, "with no free port"],
    [refused, "refused"],
    unanswered ? [unanswered, "unanswered"] : [timed_out, "timed out"],
    [no_route, "with no route"],
    [no_source, "with no source address"],
    [unreachable, "unreachable"],
    [port_clash, "with a source port in use"],
    [self_connected, "connected to itself"],
  ];
  const causes = named.filter(([some]) => some).sort(([a], [b]) => b - a);
  const rest = failedOf(connects) - causes.reduce((sum, [some]) => sum + some, 0);
  if (causes.length && rest > 0) causes.push([rest, "other"]);
  return causes.map(([some, cause]) => `${count(some)} ${cause}`).join(", ");
}

/** A report has only buckets. As in the panel's answers, this is the upper edge of one: bucket i ends at 2^(i/4) ns. */
export function p99Of(buckets: Record<string, number>): number | null {
  const rising = Object.entries(buckets).sort(([a], [b]) => Number(a) - Number(b));
  let left = Math.ceil((rising.reduce((sum, [, some]) => sum + some, 0) * 99) / 100);
  for (const [bucket, some] of rising) {
    left -= some;
    if (some && left <= 0) return 2 ** (Number(bucket) / 4);
  }
  return null;
}
