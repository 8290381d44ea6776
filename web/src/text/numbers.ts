const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fractional = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const twoDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

export function count(value: number): string {
  return (Math.abs(value) < 100 ? fractional : whole).format(value);
}

export function compact(value: number): string {
  return short.format(value);
}

export function bytes(value: number): string {
  return value < 1e9 ? `${count(value / 1e6)} MB` : `${count(value / 1e9)} GB`;
}

/** "1 host", "2 hosts". */
export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Rounded down, as on the board, so that only a full pool reads 100%; and only an empty one reads 0%. */
export function percent(share: number): string {
  // 0.29 * 100 is just under 29.
  const hundredths = Math.floor(share * 100 + 1e-9);
  return share > 0 && hundredths === 0 ? "<1%" : `${hundredths}%`;
}

const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
] as const;

/** Two digits: a histogram's buckets are 19% apart. */
export function nanoseconds(value: number): string {
  const rounded = Number(value.toPrecision(2));
  const [size, unit] = UNITS.find(([size]) => rounded >= size) ?? [1, "ns"];
  return `${twoDigits.format(rounded / size)} ${unit}`;
}
