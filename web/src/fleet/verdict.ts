import type { Fleet } from "../api/types.ts";
import { clockTime } from "../text/time.ts";
import type { Status } from "../ui/severity.ts";

/** The panel's verdict, as a heading or a tab shows it. */
export function statusOf({ state, severity, headline, expected }: Fleet["verdict"]): Status {
  return {
    tone: state === "recovering" ? state : severity,
    text: expected ? `${expected.text} at ${clockTime(expected.at)}` : headline,
  };
}
