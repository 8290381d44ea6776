const address = $state({ path: location.pathname, search: location.search, hash: location.hash });

function readAddress(): void {
  Object.assign(address, { path: location.pathname, search: location.search, hash: location.hash });
}

/** The address bar, as state. */
export const route = {
  get path(): string {
    return address.path;
  },
  get hash(): string {
    return address.hash.slice(1);
  },
  /** A parameter of the query, or "". */
  param(name: string): string {
    return new URLSearchParams(address.search).get(name) ?? "";
  },
  /** This page's address with parameters changed; "" removes one. */
  with(changes: Record<string, string>): string {
    return withQuery(address.path, { ...Object.fromEntries(new URLSearchParams(address.search)), ...changes });
  },
};

export function withQuery(path: string, parameters: Record<string, string>): string {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return query.size ? `${path}?${query.toString().replaceAll("%3A", ":")}` : path;
}

/** A path's parts, decoded; one that can't be stays as it is. */
export function segmentsOf(path: string): string[] {
  const segments = path.split("/").filter(Boolean);
  try {
    return segments.map(decodeURIComponent);
  } catch {
    return segments;
  }
}

export function hostPath(name: string): string {
  return `/hosts/${encodeURIComponent(name)}`;
}

export function destinationPath(address: string): string {
  return `/destinations/${encodeURIComponent(address)}`;
}

export function incidentPath(id: string): string {
  return `/incidents/${encodeURIComponent(id)}`;
}

export function navigate(to: string, { replace = false } = {}): void {
  const from = location.pathname;
  history[replace ? "replaceState" : "pushState"](null, "", to);
  if (location.pathname !== from) scrollTo(0, 0);
  else document.getElementById(location.hash.slice(1))?.scrollIntoView();
  readAddress();
}

function followLink(event: MouseEvent): void {
  const link = (event.target as Element).closest("a");
  if (!link || link.origin !== location.origin || link.target || link.hasAttribute("download")) return;
  if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  if (link.hash && link.pathname === location.pathname && link.search === location.search) return;
  event.preventDefault();
  navigate(link.href, { replace: link.href === location.href });
}

addEventListener("popstate", readAddress);
addEventListener("click", followLink);
