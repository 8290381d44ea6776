import type { Severity } from "../api/types.ts";

/** A severity, or "recovering", which is neither calm nor an alarm. */
export type Tone = Severity | "recovering";

export interface Status {
  tone: Tone;
  text: string;
}

interface Look {
  label: string;
  /** Each has a shape and mark of its own, on a 16 by 16 grid, so that colour is never needed. */
  shape: string;
  mark: string;
  /** For the tab's icon, which no style sheet reaches. */
  colour: string;
}

const CIRCLE = "M8 .5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15z";

/** Worst first. */
export const SEVERITIES: Record<Severity, Look> = {
  critical: {
    label: "Critical",
    shape: "M4.9.5h6.2l4.4 4.4v6.2l-4.4 4.4H4.9L.5 11.1V4.9z",
    mark: "m5.5 5.5 5 5m0-5-5 5",
    colour: "#d93a30",
  },
  silent: {
    label: "Silent",
    shape: "M3 1h10a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H3a2 2 0 0 1-2-2V3a2 2 0 0 1 2-2z",
    mark: "M4.8 8h6.4",
    colour: "#8a5cd0",
  },
  warning: {
    label: "Warning",
    shape: "M7 1.3a1.15 1.15 0 0 1 2 0l6.8 12a1.15 1.15 0 0 1-1 1.7H1.2a1.15 1.15 0 0 1-1-1.7z",
    mark: "M8 5.8v3.4m0 2.9v.1",
    colour: "#c77d00",
  },
  unknown: {
    label: "Unknown",
    shape: CIRCLE,
    mark: "M6 6.2a2 2 0 1 1 2 2v.6m0 2.9v.1",
    colour: "#6f7782",
  },
  ok: { label: "OK", shape: CIRCLE, mark: "m4.8 8.2 2.2 2.2 4.2-4.6", colour: "#22904f" },
};

export const WORST_FIRST = Object.keys(SEVERITIES) as Severity[];

export const TONES: Record<Tone, Look> = {
  ...SEVERITIES,
  recovering: {
    label: "Recovering",
    shape:
      "M6.9.5a1.6 1.6 0 0 1 2.2 0l6.4 6.4a1.6 1.6 0 0 1 0 2.2l-6.4 6.4a1.6 1.6 0 0 1-2.2 0L.5 9.1a1.6 1.6 0 0 1 0-2.2z",
    mark: "M8 11.2V5M5.4 7.5 8 4.9l2.6 2.6",
    colour: "#2f6fd0",
  },
};

/** Whether it says that nothing is wrong now. Only a fresh answer can say that. */
export function isReassuring(tone: Tone): boolean {
  return tone === "ok" || tone === "recovering";
}

/** The icon as a `data:` URL. */
export function iconUrl(tone: Tone): string {
  const { shape, mark, colour } = TONES[tone];
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="${shape}" fill="${colour}"/><path d="${mark}" fill="none" stroke="#fff" stroke-width="1.8" stroke-linecap="round"/></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}
