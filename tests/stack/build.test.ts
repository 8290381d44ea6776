import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/stack/paths.ts";

const make = (...args) =>
  execFileSync("make", args, { cwd: ROOT, env: { ...process.env, MAKEFLAGS: "" }, encoding: "utf8" });
const planAfterChanging = (file) => make("--dry-run", `--what-if=${file}`, "web/dist/index.html");

test("the dashboard is built again for its source, and not for the types that lint makes", () => {
  make("web/src/api/schema.d.ts");
  expect(planAfterChanging("web/src/main.ts")).toContain("vite build");
  expect(planAfterChanging("web/src/api/schema.d.ts")).not.toContain("vite build");
});
