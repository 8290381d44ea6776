import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../../scripts/stack/paths.ts";

/** The JSON that one of the panel's test scripts prints. */
export function printedBy(script: string) {
  // A new __pycache__ would have make pack the panel again, under a stack that another test is running.
  const output = execFileSync(join(ROOT, ".tools/venv/bin/python"), ["-B", join("tests", script)], {
    cwd: join(ROOT, "worker-panel"),
    env: { ...process.env, PYTHONPATH: "src" },
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output.toString());
}
