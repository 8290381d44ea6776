const FEATURES = new Map([
  ["exact", "exact counts"],
  ["bound_sockets", "idle bound sockets"],
  ["nat", "NAT pools"],
  ["binds", "failed bind() calls"],
  ["processes", "other users' processes"],
  ["namespaces", "other namespaces"],
]);

/** A key of a report's `coverage`, as words that can follow "not measured:". */
export function featureName(key: string): string {
  return FEATURES.get(key) ?? key.replaceAll("_", " ");
}
