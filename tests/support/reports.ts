import { randomBytes } from "node:crypto";

const run = randomBytes(8).toString("hex");
let seq = 0;

/** A pool with ports to spare. */
export function pool(fields = {}) {
  const { source = "10.0.1.3", destination = "10.0.4.12:443" } = fields;
  return {
    id: `connect tcp host ${source} ${destination}`,
    kind: "connect",
    protocol: "tcp",
    namespace: "host",
    source,
    destination,
    size: 28232,
    free: 27000,
    free_min: fields.free ?? 27000,
    free_fast: 12884,
    exact: true,
    ...fields,
  };
}

/** A critical finding on the default pool. */
export function finding(fields = {}) {
  return {
    code: "time-wait-churn",
    severity: "critical",
    pool: pool().id,
    summary: "nginx opens a new connection for each request.",
    relief: "Let the kernel reuse TIME_WAIT.",
    fix: "Keep connections to the upstream alive.",
    ...fields,
  };
}

/** A calm host's next report, made now. */
export function report(fields = {}) {
  seq += 1;
  return {
    version: 1,
    host: "edge-03",
    run,
    seq,
    time: new Date().toISOString(),
    interval_s: 60,
    severity: "ok",
    coverage: { latency: { ok: true } },
    connects: { attempted: 1200, no_port: 0, refused: 0, timed_out: 0, other: 0 },
    latency: {
      search: { count: 1200, sum_ns: 18_000_000, buckets: { 56: 1200 } },
      handshake: { count: 1200, sum_ns: 1_140_000_000, buckets: { 80: 1200 } },
    },
    pools: [pool()],
    pools_omitted: 0,
    findings: [],
    ...fields,
  };
}

/** The next report of a host that has 297 connects left. */
export function criticalReport(fields = {}) {
  return report({
    severity: "critical",
    pools: [pool({ free: 297, free_fast: 0, severity: "critical" })],
    findings: [finding()],
    ...fields,
  });
}

/** A destination whose connects all succeed, in under a millisecond. */
export function destination(fields = {}) {
  const { address = "10.0.4.12:5432" } = fields;
  return {
    subject: `host/destination/${address}`,
    namespace: "host",
    address,
    name: "db.internal",
    severity: "ok",
    connects: { attempted: 600, no_port: 0, refused: 0, timed_out: 0, other: 0, failed: 0 },
    handshake: { count: 600, sum_ns: 280_000_000, buckets: { 76: 600 } },
    usual_handshake_ns: 480_000,
    ...fields,
  };
}

/** The next report of a host that has that many of its 600 connects to the default destination refused. */
export function refusedReport(severity, refused, fields = {}) {
  const connects = { attempted: 600, no_port: 0, refused, timed_out: 0, other: 0, failed: refused };
  const listed = destination({ severity, connects });
  const found = finding({
    code: "connect-refused",
    severity,
    pool: null,
    subject: listed.subject,
    subject_name: `${listed.name} (${listed.address})`,
    label: "Refused connects",
    headline: "Connects are refused",
    summary: `${listed.name} (${listed.address}) refused ${refused} of 600 connects by orders.`,
    relief: null,
    fix: `Start the service, and check that it listens on ${listed.address}.`,
    destination: listed.address,
    failed_connects: refused,
    measured_by: ["latency"],
    ignore: `PORTGAUGE_IGNORE=${listed.address}`,
  });
  return report({ severity, connects, destinations: [listed], findings: [found], ...fields });
}
