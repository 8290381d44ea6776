// The destinations of the made-up fleet.

export const APP = "10.0.4.12:443";
export const SEARCH = "10.0.4.30:9200";
export const DATABASE = "10.0.6.5:5432";
export const CACHE = "10.0.6.9:6379";
export const PAYMENTS = "10.96.0.40:8443";

export const NAMES = new Map([
  [APP, "app.internal"],
  [DATABASE, "db.internal"],
  [CACHE, "cache.internal"],
  [PAYMENTS, "payments.internal"],
]);

/** "db.internal (10.0.6.5:5432)", as a collector writes it. */
export function described(address: string): string {
  return NAMES.has(address) ? `${NAMES.get(address)} (${address})` : address;
}
