import * as fc from "fast-check";
import { expect, test } from "vitest";
import { causesOf, p99Of } from "./destination.ts";

test.each([
  [{ refused: 2, other: 40, no_route: 40, failed: 42 }, "40 with no route, 2 refused"],
  [{ timed_out: 3, other: 4, unanswered: 7, failed: 7 }, "7 unanswered"],
  [{ refused: 5, other: 9, cancelled: 9, failed: 5 }, "5 refused"],
  [{ timed_out: 1, other: 8 }, "1 timed out, 8 other"],
  [{ other: 8 }, ""],
])("the causes of %o are %j", (counts, causes) => {
  expect(causesOf({ attempted: 99, no_port: 0, refused: 0, timed_out: 0, other: 0, ...counts })).toBe(causes);
});

test("p99 is the top of the bucket that holds the 99th of each hundred", async () => {
  const property = fc.property(
    fc.array(fc.integer({ min: 0, max: 150 }), { maxLength: 400, size: "max" }),
    (samples) => {
      const buckets = { 0: 0 };
      for (const bucket of samples) buckets[bucket] = (buckets[bucket] ?? 0) + 1;
      const bucket = samples.toSorted((a, b) => a - b).find((_, at) => (at + 1) * 100 >= samples.length * 99);
      expect(p99Of(buckets)).toBe(samples.length ? 2 ** (bucket / 4) : null);
    },
  );
  await fc.assert(property, { seed: 1 });
});
