import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { ROOT } from "../../scripts/stack/paths.ts";
import { need } from "../support/need.ts";
import { scratchFolder } from "../support/scratch.ts";

let folder;
beforeEach(() => {
  const scratch = scratchFolder();
  folder = scratch.path;
  cpSync(join(ROOT, "scripts/setup"), folder, { recursive: true });
  chmodSync(folder, 0o755);
  return scratch.remove;
});

function writeProgram(path, text) {
  mkdirSync(join(path, ".."), { recursive: true });
  writeFileSync(path, `#!/bin/sh\necho ${text}\n`, { mode: 0o755 });
}

/** A PATH that holds these of the machine's programs, and no others. */
function pathWith(programs) {
  const bin = join(folder, "bin");
  mkdirSync(bin, { recursive: true });
  for (const program of programs.split(" ")) {
    symlinkSync(execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim(), join(bin, program));
  }
  return bin;
}

describe("system packages, without the rights to install them", () => {
  beforeEach((context) => need(context, spawnSync("unshare", ["--user", "true"]).status === 0, "user namespaces"));

  function ask(groups, { apt }) {
    writeFileSync(
      join(folder, "system-packages.txt"),
      "build here program bash\nbuild lacking program no-such\nbuild gone file /no/such\ntest later program no-such\nbench also program bash\n",
    );
    const bin = pathWith("bash dirname grep");
    if (apt) writeProgram(join(bin, "apt-get"), "apt-get ran");
    // In a new user namespace with no mapping, even root is nobody.
    const script = ["env", `PATH=${bin}`, join(folder, "system-packages.sh"), ...groups];
    return spawnSync("unshare", ["--user", ...script], { encoding: "utf8" });
  }

  test("one line names all that the groups lack", () => {
    const { status, stdout, stderr } = ask(["build"], { apt: true });
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toContain("sudo apt-get update && sudo apt-get install -y --no-install-recommends lacking gone\n");
  });

  test("without apt, they are listed", () => {
    expect(ask(["build", "test"], { apt: false }).stderr).toMatch(/Debian names.*: lacking gone later\n/);
  });

  test("nothing is said when nothing lacks", () => {
    expect(ask(["bench"], { apt: true })).toMatchObject({ status: 0, stdout: "", stderr: "" });
  });
});

describe("Node, on a machine without micromamba", () => {
  function fetchNode({ installed, tamper }) {
    const version = /oldest=22\S+ version=(\S+)/.exec(readFileSync(join(folder, "toolchain.sh"), "utf8"))[1];
    const name = `node-v${version}-linux-${process.arch}`;
    const release = join(folder, "mirror", `v${version}`);
    writeProgram(join(release, name, "bin/node"), "fetched");
    execFileSync("tar", ["-czf", `${name}.tar.gz`, name], { cwd: release });
    const sum = createHash("sha256").update(tamper ? "other bytes" : readFileSync(join(release, `${name}.tar.gz`)));
    writeFileSync(join(release, "SHASUMS256.txt"), `${sum.digest("hex")}  ${name}.tar.gz\n`);
    const bin = pathWith("bash curl cut grep gzip mkdir mktemp mv rm sha256sum sort tar tr uname");
    writeProgram(join(bin, "node"), installed);
    const env = { PATH: bin, NODEJS_ORG_MIRROR: `file://${folder}/mirror` };
    return spawnSync(join(folder, "toolchain.sh"), ["node", join(folder, "tools")], { env, encoding: "utf8" });
  }

  test("one that is too old is replaced", () => {
    expect(fetchNode({ installed: "v22.9.0" }).status).toBe(0);
    expect(execFileSync(join(folder, "tools/node/bin/node"), { encoding: "utf8" })).toBe("fetched\n");
  });

  test("one that is new enough is used", () => {
    expect(fetchNode({ installed: "v22.19.0" })).toMatchObject({ status: 0, stdout: "" });
    expect(existsSync(join(folder, "tools/node"))).toBe(false);
  });

  test("a download that fails its checksum is not unpacked", () => {
    const { status, stderr } = fetchNode({ installed: "v20.20.2", tamper: true });
    expect(status).toBe(1);
    expect(stderr).toContain("does not match its checksum");
    expect(existsSync(join(folder, "tools/node"))).toBe(false);
  });
});
