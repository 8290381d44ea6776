import type { Host } from "../api/types.ts";
import { fullnessOf, nameOf } from "../pools/pool.ts";
import { search } from "../text/search.ts";

type Order = (a: Host, b: Host) => number;

/** What wasn't measured goes last. */
function highestFirst(measure: (host: Host) => number | null): Order {
  return (a, b) => (measure(b) ?? -1e9) - (measure(a) ?? -1e9);
}

const names = new Intl.Collator("en", { numeric: true });

/** By their names in the address. The panel's own order, worst first, breaks ties. */
export const ORDERS = new Map<string, { label: string; order: Order }>([
  ["", { label: "Worst first", order: () => 0 }],
  ["name", { label: "By name", order: (a, b) => names.compare(a.name, b.name) }],
  ["fullness", { label: "Fullest pool", order: highestFirst(({ pool }) => pool && fullnessOf(pool)) }],
  ["left", { label: "Fewest ports left", order: highestFirst(({ pool }) => pool && -pool.free) }],
  ["search", { label: "Slowest search", order: highestFirst((host) => host.search_p99_ns) }],
  ["handshake", { label: "Slowest handshake", order: highestFirst((host) => host.handshake_p99_ns) }],
]);

export function selectHosts(hosts: Host[], query: string, severity: string, sort: string): Host[] {
  return search(hosts, query, ({ name, pool, finding }) => [
    name,
    pool && nameOf(pool),
    finding?.code,
    finding?.headline,
    finding?.subject_name,
    finding?.summary,
  ])
    .filter((host) => !severity || host.severity === severity)
    .sort(ORDERS.get(sort)?.order ?? (() => 0));
}
