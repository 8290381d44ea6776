import type { Histogram } from "./schemas.ts";

/** How durations spread over the buckets around their usual one. */
const SHAPE: [offset: number, share: number][] = [
  [-3, 0.03],
  [-2, 0.09],
  [-1, 0.19],
  [1, 0.19],
  [2, 0.11],
  [3, 0.05],
  [4, 0.025],
  [5, 0.012],
  [6, 0.003],
];

/** `count` durations of about `usualNs`. */
export interface Hump {
  count: number;
  usualNs: number;
}

export function histogram(humps: Hump[]): Histogram {
  const result = { count: 0, sum_ns: 0, buckets: {} as Record<string, number> };
  const add = (bucket: number, count: number): void => {
    if (!count) return;
    result.buckets[bucket] = (result.buckets[bucket] ?? 0) + count;
    result.count += count;
    result.sum_ns += count * Math.round(2 ** ((bucket - 0.5) / 4));
  };
  for (const { count, usualNs } of humps) {
    const usual = Math.ceil(4 * Math.log2(usualNs));
    const around = SHAPE.map(([offset, share]) => [usual + offset, Math.floor(count * share)]);
    for (const [bucket, some] of around) add(bucket, some);
    add(usual, count - around.reduce((sum, [, some]) => sum + some, 0));
  }
  return result;
}
