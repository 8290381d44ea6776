import { churn, leak, refusals } from "./causes.ts";
import { APP, CACHE, DATABASE, PAYMENTS, SEARCH } from "./names.ts";
import type { Load, MadeUpHost } from "./reports.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/**
 * Twelve hosts. At `startMs` one has a leak, one churns, and one is about to recover. A destination has lost a backend,
 * and fails on four of the five hosts that use it.
 */
export function madeUpFleet(startMs: number): MadeUpHost[] {
  /** 0 until `from` before the start, then rising to 1 by `to` before it. */
  const ramp = (time: number, from: number, to: number): number =>
    Math.min(1, Math.max(0, (time - startMs + from) / (from - to)));

  const payments = (program: string, time: number, seed: number, hasOldRules = true): Load => {
    const [live, third] = [["10.244.1.17:8443", "10.244.2.9:8443"], "10.244.3.21:8443"];
    const perSecond = 24 * demand(time, seed);
    if (time < startMs - 17 * MINUTE) return refusals(program, PAYMENTS, perSecond, [...live, third]);
    return refusals(program, PAYMENTS, perSecond, live, hasOldRules ? third : undefined);
  };

  const edge = (n: number): MadeUpHost => ({
    name: `edge-0${n}`,
    source: `10.0.1.${n}`,
    loadsAt(time) {
      const badDeploy = n === 3 ? ramp(time, 42 * MINUTE, 38 * MINUTE) : 0;
      const perSecond = (1 - badDeploy) * 150 * demand(time, n) + badDeploy * 365 * wobble(time, n);
      return [churn("nginx", APP, perSecond), churn("nginx", SEARCH, 35 * demand(time, n + 20))];
    },
  });
  const api = (n: number): MadeUpHost => ({
    name: `api-0${n}`,
    source: `10.0.2.${n}`,
    loadsAt(time) {
      const leakedAt = (at: number): number => (n === 2 ? 27_500 * ramp(at, 5 * HOUR, -12 * MINUTE) : 0);
      return [
        { ...leak("java", CACHE, Math.round(leakedAt(time))), leakedPerSecond: leakedAt(time) - leakedAt(time - 1000) },
        steady(DATABASE, 900 * demand(time, n + 40)),
        churn("java", SEARCH, 60 * demand(time, n + 50)),
        payments("java", time, n + 110),
      ];
    },
  });
  const node = (n: number): MadeUpHost => ({
    name: `node-0${n}`,
    source: `10.0.8.${n}`,
    loadsAt: (time) => [
      { ...churn("node", APP, 110 * demand(time, n + 60)), namespace: `shop/checkout-${n}` },
      { ...steady(CACHE, 2400 * demand(time, n + 70)), namespace: `shop/cart-${n}` },
      { ...payments("node", time, n + 120, n === 1), namespace: `shop/checkout-${n}` },
    ],
  });
  const batch: MadeUpHost = {
    name: "batch-01",
    source: "10.0.3.1",
    loadsAt(time) {
      // A job runs for 20 minutes in every 6 hours; one ends just after the start.
      const untilEnd = (((startMs + MINUTE / 2 - time) % (6 * HOUR)) + 6 * HOUR) % (6 * HOUR);
      return [churn("python3", DATABASE, (untilEnd < 20 * MINUTE ? 270 : 6) * wobble(time, 80))];
    },
  };
  const resolver: MadeUpHost = {
    name: "dns-01",
    source: "10.0.0.53",
    loadsAt: (time) => [{ ...steady(APP, 0), destination: null, held: { bound: Math.round(5200 * demand(time, 90)) } }],
  };
  const database: MadeUpHost = {
    name: "db-01",
    source: "10.0.6.5",
    unprivileged: true,
    loadsAt: (time) => [steady("10.0.6.6:5432", 30 * demand(time, 100))],
  };
  return [...[1, 2, 3, 4].map(edge), ...[1, 2, 3].map(api), ...[1, 2].map(node), batch, resolver, database];
}

function steady(destination: string, open: number): Load {
  return { destination, held: { established: Math.round(open) }, connectsPerSecond: open / 300, handshakeNs: 280_000 };
}

/** The load through the day, from 0.35 at night to 1 in the afternoon. */
function demand(time: number, seed: number): number {
  const hourOfDay = time / HOUR - new Date(time).getTimezoneOffset() / 60;
  return (0.675 + 0.325 * Math.cos(((hourOfDay - 15) / 24) * 2 * Math.PI)) * wobble(time, seed);
}

/** Within 7% of 1, and the same for the same time and seed. */
function wobble(time: number, seed: number): number {
  const minutes = time / MINUTE;
  return (
    1 +
    0.035 * Math.sin(minutes / 17 + seed) +
    0.02 * Math.sin(minutes / 2.3 + seed * 7) +
    0.015 * Math.sin(minutes * 1.9 + seed * 3)
  );
}
