import { type Hump, histogram } from "./histogram.ts";
import { described, NAMES } from "./names.ts";
import type { Connects, Destination, Finding, Pool, Report } from "./schemas.ts";

const RANGE = 28232;
const SEVERITIES = ["critical", "warning", "ok"] as const;

type Judged = { severity: (typeof SEVERITIES)[number] };

/** What one program does with one destination at one moment. */
export interface Load {
  /** `null` for UDP. */
  destination: string | null;
  namespace?: string;
  held: Record<string, number>;
  connectsPerSecond: number;
  /** The share of them that are refused. */
  refusedShare?: number;
  handshakeNs: number;
  /** Where DNAT sends them. */
  backends?: string[];
  /** Ports that it keeps for good. */
  leakedPerSecond?: number;
  /** What to say if this puts the pool or the destination in trouble. */
  explain?: () => Omit<Finding, "severity" | "pool">;
}

export interface MadeUpHost {
  name: string;
  source: string;
  /** Its collector runs without privileges. */
  unprivileged?: boolean;
  loadsAt(timeMs: number): Load[];
}

/** Which report this is, of a host's many. */
interface Moment {
  run: string;
  seq: number;
  timeMs: number;
  intervalS: number;
}

const SETTINGS = {
  "net.ipv4.ip_local_port_range": "32768 60999",
  "net.ipv4.ip_local_reserved_ports": "",
  "net.ipv4.tcp_timestamps": "1",
  "net.ipv4.tcp_tw_reuse": "2",
};

/** The report that a collector would send under these loads. */
export function madeUpReport(host: MadeUpHost, { run, seq, timeMs, intervalS }: Moment): Report {
  const loads = host.loadsAt(timeMs).sort((a, b) => used(b) - used(a));
  const measure = (some: Load[]): Pick<Report, "connects" | "latency"> =>
    host.unprivileged ? { connects: null, latency: null } : traffic(some, intervalS);
  const pools = loads.map((load) => ({ ...poolOf(host, load), ...(load.destination ? measure([load]) : {}) }));
  const destinations = loads.flatMap((load) => destinationOf(load, intervalS) ?? []).sort(worstFirst);
  const findings = loads.flatMap((load, i) => findingOf(load, pools[i]) ?? []).sort(worstFirst);
  const namespaces = new Set(["host", ...pools.map((pool) => pool.namespace)]);
  return {
    version: 1,
    made_up: true,
    host: host.name,
    run,
    seq,
    time: new Date(timeMs).toISOString(),
    interval_s: intervalS,
    severity: [...pools, ...destinations].sort(worstFirst)[0].severity,
    kernel: "6.12.57",
    coverage: {
      pools: { ok: true },
      latency: host.unprivileged ? { ok: false, reason: "needs CAP_BPF, CAP_PERFMON and CAP_NET_ADMIN" } : { ok: true },
    },
    ...measure(loads),
    pools,
    pools_omitted: 0,
    destinations: host.unprivileged ? null : destinations,
    findings,
    namespaces: [...namespaces].map((name) => ({
      name,
      sockets: sum(pools.filter((pool) => pool.namespace === name).map((pool) => pool.size - pool.free)),
      settings: SETTINGS,
    })),
  };
}

function poolOf(host: MadeUpHost, load: Load): Pool & Judged {
  const { destination, namespace = "host", held, leakedPerSecond } = load;
  const free = RANGE - used(load);
  const freeFast = destination ? Math.max(0, RANGE / 2 - used(load)) : null;
  const slow = freeFast === null ? free < RANGE * 0.25 : freeFast < RANGE * 0.005;
  const [kind, protocol] = destination ? ["connect", "tcp"] : ["bind", "udp"];
  return {
    id: [namespace, protocol, kind, host.source, destination].filter(Boolean).join("/"),
    kind,
    protocol,
    namespace,
    source: host.source,
    destination,
    destination_name: destination && NAMES.get(destination),
    size: RANGE,
    free,
    free_min: free,
    free_fast: freeFast,
    exact: !host.unprivileged,
    severity: free < RANGE * 0.1 ? "critical" : slow ? "warning" : "ok",
    held,
    forecast: leakedPerSecond ? { slow_in_s: null, empty_in_s: Math.round(free / leakedPerSecond) } : null,
  };
}

function destinationOf(load: Load, intervalS: number): Destination | undefined {
  const { destination: address, namespace = "host", backends, refusedShare, handshakeNs } = load;
  if (!address) return undefined;
  const { connects, latency } = traffic([load], intervalS);
  return {
    subject: `${namespace}/destination/${address}`,
    namespace,
    address,
    name: NAMES.get(address),
    backends,
    severity: refusedShare ? "warning" : "ok",
    connects,
    handshake: latency.handshake,
    usual_handshake_ns: handshakeNs,
  };
}

function findingOf(load: Load, pool: Pool & Judged): Finding | undefined {
  const { destination, explain, refusedShare } = load;
  if (!destination || !explain || (pool.severity === "ok" && !refusedShare)) return undefined;
  const { id, namespace, severity, free, free_fast, forecast } = pool;
  const finding = { ...explain(), namespace, subject_name: described(destination) };
  if (refusedShare) {
    const [subject, ignore] = [`${namespace}/destination/${destination}`, `PORTGAUGE_IGNORE=${destination}`];
    return { ...finding, severity: "warning", pool: null, subject, destination, ignore, measured_by: ["latency"] };
  }
  const slow = free_fast ? `${free_fast} fast ports left` : "Connects are slow";
  const headline = severity === "critical" ? `${free.toLocaleString("en")} ports left` : slow;
  const in_s = severity === "critical" && forecast?.empty_in_s;
  const expected = in_s ? { text: "Ports run out", in_s } : null;
  return { ...finding, severity, pool: id, subject: id, headline, expected, measured_by: ["pools"] };
}

function worstFirst(a: Judged, b: Judged): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

function traffic(loads: Load[], intervalS: number): { connects: Connects; latency: NonNullable<Report["latency"]> } {
  const [fast, slow, handshakes]: Hump[][] = [[], [], []];
  let refused = 0;
  for (const load of loads.filter(({ destination }) => destination)) {
    const count = Math.round(load.connectsPerSecond * intervalS);
    // Ports in TIME_WAIT come back, so some searches still end in the fast half; held ones don't.
    const slowShare = load.held.time_wait ? 1 - RANGE / 2 / used(load) : Math.sign(used(load) - RANGE / 2);
    const slowCount = Math.round(count * Math.max(0, slowShare));
    fast.push({ count: count - slowCount, usualNs: 16_000 });
    slow.push({ count: slowCount, usualNs: 1_800_000 });
    const refusedCount = Math.round(count * (load.refusedShare ?? 0));
    refused += refusedCount;
    handshakes.push({ count: count - refusedCount, usualNs: load.handshakeNs });
  }
  const handshake = histogram(handshakes);
  const connects: Connects = {
    attempted: handshake.count + refused,
    connected: handshake.count,
    failed: refused,
    no_port: 0,
    refused,
    timed_out: 0,
    other: 0,
    slow_searches: sum(slow.map(({ count }) => count)),
  };
  return { connects, latency: { search: histogram([...fast, ...slow]), handshake } };
}

function used(load: Load): number {
  return sum(Object.values(load.held));
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
