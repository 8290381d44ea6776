import * as fc from "fast-check";
import { expect, test } from "vitest";
import { GLOSSARY, splitAtTerms } from "./glossary.ts";
import { nanoseconds, percent } from "./numbers.ts";
import { duration } from "./time.ts";

test("only a full pool reads 100%, and only an empty one 0%", () => {
  expect([0, 1 / 28232, 0.46, 28231 / 28232, 1].map(percent)).toEqual(["0%", "<1%", "46%", "99%", "100%"]);
  expect([0.007, 0.29, 0.949].map(percent)).toEqual(["<1%", "29%", "94%"]);
});

test("a latency takes the unit that it has after rounding", () => {
  const shown = [0, 840, 999, 16_384, 996_000, 4_590_000, 1.2e10].map(nanoseconds);
  expect(shown).toEqual(["0 ns", "840 ns", "1 µs", "16 µs", "1 ms", "4.6 ms", "12 s"]);
});

test("a latency reads back within 5%", async () => {
  const sizes = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };
  const property = fc.property(fc.integer({ min: 1, max: 9e11 }), (value) => {
    const [number, unit] = nanoseconds(value).split(" ");
    expect(Math.abs((Number(number) * sizes[unit]) / value - 1)).toBeLessThanOrEqual(0.05);
  });
  await fc.assert(property, { seed: 1 });
});

test("a duration has at most two units, and is never negative", () => {
  const shown = [-3, 59.9, 60, 3600, 11_100, 187_200].map(duration);
  expect(shown).toEqual(["0 s", "59 s", "1 min", "1 h", "3 h 5 min", "2 d 4 h"]);
});

test("a term is found as a whole word only", () => {
  expect(splitAtTerms("in TIME_WAIT; not nf_conntrack_count")).toEqual([
    "in ",
    "TIME_WAIT",
    "; not nf_conntrack_count",
  ]);
});

test("cutting a text at its terms loses nothing", async () => {
  const words = fc.array(fc.oneof(fc.string(), fc.constantFrom(...Object.keys(GLOSSARY))));
  const property = fc.property(words, (parts) => {
    const pieces = splitAtTerms(parts.join(" "));
    expect(pieces.join("")).toBe(parts.join(" "));
    expect(pieces.filter((piece, index) => index % 2 && !GLOSSARY[piece])).toEqual([]);
  });
  await fc.assert(property, { seed: 1 });
});
