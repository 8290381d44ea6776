import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "./failure.ts";
import { ROOT, TETHERED } from "./paths.ts";
import { poll } from "./poll.ts";

const GRACE_MS = 5000;
const PATIENCE_MS = 120_000;
const LOG_LINES_SHOWN = 12;

export interface PartOptions {
  /** What messages call it, such as "the collector". */
  name: string;
  command: string[];
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  log: string;
}

/** One running piece of the stack, with all the processes that it starts. */
export class Part {
  readonly name: string;
  readonly log: string;
  /** Settles, with how it ended, once it has. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  #ending: string | undefined;

  constructor({ name, command, env, log }: PartOptions) {
    this.name = name;
    this.log = log;
    mkdirSync(dirname(log), { recursive: true });
    const output = openSync(log, "w");
    this.#child = spawn(TETHERED, command, {
      cwd: ROOT,
      env: { ...process.env, ...env },
      detached: true,
      stdio: ["pipe", output, output],
    });
    closeSync(output);
    this.ended = new Promise<string>((resolve) => {
      this.#child.once("error", (error) => resolve(`could not start (${error.message})`));
      this.#child.once("exit", (status, signal) =>
        resolve(signal ? `was killed by ${signal}` : `ended with status ${status}`),
      );
    }).then((ending) => {
      this.#ending = ending;
      return ending;
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** An error that names this part, says what it did, and quotes the end of its log. */
  failure(what: string): Failure {
    const lines = stripVTControlCharacters(readFileSync(this.log, "utf8")).split("\n");
    const tail = lines.filter((line) => line.trim()).slice(-LOG_LINES_SHOWN);
    return new Failure([`${this.name} ${what}. Its log is ${this.log}`, ...tail].join("\n    "));
  }

  /** Waits until `done`; fails if this part ends first, or takes far too long to `what`. */
  async until(what: string, done: () => boolean | Promise<boolean>): Promise<void> {
    const isDone = async (): Promise<boolean> => {
      if (await done()) return true;
      if (this.#ending) throw this.failure(this.#ending);
      return false;
    };
    if (!(await poll(isDone, PATIENCE_MS, 100))) throw this.failure(`did not ${what} within ${PATIENCE_MS / 1000} s`);
  }

  /** Asks it to end, and insists after a few seconds. */
  async stop(): Promise<void> {
    this.#child.kill("SIGTERM");
    await Promise.race([this.ended, sleep(GRACE_MS, undefined, { ref: false })]);
    await this.kill();
  }

  /** `kill -9`, for it and all that it started. */
  async kill(): Promise<void> {
    this.#child.stdin?.destroy();
    await this.ended;
    // Bounded, since a container's first process may never collect the dead.
    await poll(() => !this.#groupLives(), GRACE_MS, 20);
  }

  #groupLives(): boolean {
    try {
      return this.pid !== undefined && process.kill(-this.pid, 0);
    } catch {
      return false;
    }
  }
}
