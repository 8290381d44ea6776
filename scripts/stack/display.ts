import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Panel } from "./panel.ts";
import { Part } from "./part.ts";
import { DISPLAY_SIM } from "./paths.ts";

const NAME = "simulated";

export function glassIn(state: string): string {
  return join(state, "glass.png");
}

/** Starts the simulated display, which the panel learns of the first time. */
export async function launchDisplay(panel: Panel, state: string): Promise<Part> {
  const { displays } = await panel.call<{ displays: { name: string }[] }>("GET", "displays");
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { token } = displays.some(({ name }) => name === NAME)
    ? await panel.call<{ token: string }>("POST", `displays/${NAME}/token`)
    : await panel.call<{ token: string }>("POST", "displays", { name: NAME, zone });
  rmSync(glassIn(state), { force: true });
  return new Part({
    name: "the simulated display",
    command: [DISPLAY_SIM, "--url", panel.origin, "--out", glassIn(state), "--no-glass-rest"],
    env: { PORTGAUGE_TOKEN: token, PORTGAUGE_ADMIN_TOKEN: undefined, no_proxy: "*" },
    log: join(state, "logs/display.log"),
  });
}
