// Fuzzes every public route with schemathesis, on the real Workers. Usage: node api.ts PATH-OF-SCHEMATHESIS
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { ROOT } from "../../../scripts/stack/paths.ts";
import { inPrivateNetwork } from "../../support/need.ts";
import { startReceiver } from "../../support/receiver.ts";
import { criticalReport } from "../../support/reports.ts";
import { startWorkers } from "../../support/workers.ts";

// Not `positive_data_acceptance`: the schema can't say that a mute ends in the future, or that a time zone exists.
const CHECKS = [
  ...["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_headers_conformance"],
  ...["response_schema_conformance", "negative_data_rejection", "use_after_free"],
];

if (!inPrivateNetwork()) throw new Error("the fuzzer runs only in a private network namespace");
const receiver = await startReceiver();
receiver.replies.set("/fuzz", (response) => response.writeHead(200, { "content-type": "text/html" }).end("ok"));
const workers = await startWorkers();
try {
  await workers.api.post("/api/v1/reports", criticalReport());
  const fuzzer = spawn(
    resolve(process.argv[2]),
    [
      ...["run", join(ROOT, "api/openapi.yaml"), "--url", workers.origin, "--checks", CHECKS.join()],
      ...["--header", `Authorization: Bearer ${workers.adminToken}`, "--exclude-path-regex", "^/renderer/"],
      ...["--max-time", process.env.FUZZ_SECONDS ?? "120", "--max-redirects", "0", "--request-timeout", "60"],
      ...["--suppress-health-check", "all", "--warnings", "off", ...process.argv.slice(3)],
    ],
    {
      cwd: workers.state,
      stdio: "inherit",
      env: {
        ...process.env,
        SCHEMATHESIS_HOOKS: join(import.meta.dirname, "hooks.py"),
        FUZZ_RECEIVER: receiver.url("/fuzz"),
        NO_PROXY: "*",
      },
    },
  );
  const [status] = await once(fuzzer, "exit");
  // A failure in the alarm shows only here.
  const failed = workers.log().includes("Traceback");
  if (failed) console.error(workers.log());
  process.exitCode = status === 0 && !failed ? 0 : 1;
} finally {
  await workers.stop();
  receiver.stop();
}
