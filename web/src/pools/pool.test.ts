import { expect, test } from "vitest";
import { fullnessOf, holdersOf, nameOf, originOf, outlookOf, portsOf, slowPointOf } from "./pool.ts";

test.each([
  ["at half, while only connect() takes ports", { free: 900, free_fast: 400 }, 0.5],
  ["later, when bind() holds ports of the slow half", { free: 700, free_fast: 500 }, 0.8],
  ["at half, once it is passed", { free: 50, free_fast: 0 }, 0.5],
  ["nowhere while it is balanced", { free: 400, free_fast: 400, balanced: true }, null],
  ["nowhere for UDP", { free: 50, free_fast: null }, null],
])("a pool gets slow %s", (_, pool, point) => {
  expect(slowPointOf({ size: 1000, ...pool })).toBe(point);
});

test("a pool without ports is full", () => {
  expect(fullnessOf({ size: 0, free: 0 })).toBe(1);
});

test.each([
  ["nat", "10.9.2.1", "10.9.2.2:443", "NAT to 10.9.2.2:443", "TCP translated to 10.9.2.1"],
  ["nat", "*", "10.9.2.2:443", "NAT to 10.9.2.2:443", "TCP against the stated limit"],
  ["range", "0.0.0.0:20000-20199", null, "TCP from 0.0.0.0:20000-20199", "ports that a program picks by itself"],
])("a %s pool of %s says what it is", (kind, source, destination, name, origin) => {
  const pool = { kind, source, destination, protocol: "tcp", namespace: "host" };
  expect([nameOf(pool), originOf(pool)]).toEqual([name, origin]);
});

test("an inferred number is marked", () => {
  expect([true, false].map((exact) => portsOf({ exact }, 6332))).toEqual(["6,332", "≈6,332"]);
});

test("a holder that this version doesn't know is still shown", () => {
  const holders = holdersOf({ held: { time_wait: 2, bound: 0, fin_wait: 7 } });
  expect(holders.map(({ label }) => label)).toEqual(["fin wait", "in TIME_WAIT"]);
});

test("what has already happened is not forecast", () => {
  const outlook = (free, free_fast, empty_in_s) =>
    outlookOf({ free, free_fast, forecast: { slow_in_s: 0, empty_in_s } }, "2026-06-01T12:00:00Z");
  expect(outlook(900, 400, null)).toMatch(/^gets slow around/);
  expect(outlook(90, 0, 60)).toMatch(/^runs out around/);
  expect(outlook(0, 0, 0)).toBeNull();
});
