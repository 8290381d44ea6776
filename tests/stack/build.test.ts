import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/stack/paths.ts";

const planAfterChanging = (file) =>
  execFileSync("make", ["--dry-run", `--what-if=${file}`, "web/dist/index.html"], {
    cwd: ROOT,
    env: { ...process.env, MAKEFLAGS: "" },
    encoding: "utf8",
  });

test("the dashboard is built again for its source, and not for the types that lint makes", () => {
  execFileSync("make", ["web/src/api/schema.d.ts"], { cwd: ROOT });
  expect(planAfterChanging("web/src/main.ts")).toContain("vite build");
  expect(planAfterChanging("web/src/api/schema.d.ts")).not.toContain("vite build");
});
