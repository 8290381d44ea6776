import * as fc from "fast-check";
import { expect, test } from "vitest";
import { madeUpFleet } from "../../scripts/demo/fleet.ts";
import { madeUpReport } from "../../scripts/demo/reports.ts";
import { checkSchema } from "../support/spec.ts";

const DAY = 86_400_000;
const START = Date.UTC(2026, 5, 1);
const sum = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);

test("at any time, made-up reports fit the spec and add up", async () => {
  const [starts, offsets] = [fc.integer({ min: 0, max: DAY }), fc.integer({ min: -14 * DAY, max: DAY })];
  const addsUp = fc.property(starts, offsets, (start, offset) => {
    for (const host of madeUpFleet(START + start)) {
      const report = madeUpReport(host, { run: "a", seq: 1, timeMs: START + start + offset, intervalS: 60 });
      checkSchema("Report", report);
      for (const pool of report.pools) expect(sum(pool.held) + pool.free).toBe(pool.size);
      for (const { count, buckets } of Object.values(report.latency ?? {})) expect(sum(buckets)).toBe(count);
      const troubled = [...report.pools, ...(report.destinations ?? [])].filter(({ severity }) => severity !== "ok");
      expect(report.findings.map(({ subject }) => subject).sort()).toEqual(
        troubled.map(({ id, subject }) => id ?? subject).sort(),
      );
    }
  });
  await fc.assert(addsUp, { seed: 1, numRuns: 100 });
});
