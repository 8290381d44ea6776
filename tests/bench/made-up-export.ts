// A thousand hosts, and two weeks of history, copied from what the panel itself stored for one.
import { deflateSync, inflateSync } from "node:zlib";
import { unsealed } from "../panel/export.ts";
import { hostName, range } from "./load.ts";

// The keys of worker-panel/src/panel/parts/history/store.py.
const SERIES_PER_PERIOD = 1_000_000_000;
const HOUR_S = 3600;
const DAY_S = 86_400;

/** `model` is the export of one host with a whole hour of history. Gives lines, to be sealed. */
export function* madeUpExport(model: string, hosts: number, withHistory: number) {
  const [header, ...lines] = unsealed(model);
  const entries = lines.map((line) => JSON.parse(line));
  const rowsOf = (table) => entries.filter((entry) => entry.table === table).map(({ row }) => row);
  const line = (table, row) => JSON.stringify({ table, row });

  yield header;
  for (const table of ["notes", "tokens"]) yield* rowsOf(table).map((row) => line(table, row));
  const [host] = rowsOf("hosts");
  for (const number of range(hosts)) {
    yield line("hosts", { ...host, id: number + 1 }).replaceAll(host.name, hostName(number));
  }

  const samplesOf = (table) =>
    rowsOf(table)
      .filter(({ key }) => key % SERIES_PER_PERIOD === host.id)
      .map(({ samples }) => inflateSync(Buffer.from(samples, "base64")).toString().split("\n"))
      .sort((one, other) => other.length - one.length)[0];
  for (const [table, period, step] of [
    ["history_minutes", HOUR_S, 60],
    ["history_hours", DAY_S, HOUR_S],
  ] as const) {
    const samples = samplesOf(table);
    for (const ago of range(withHistory && (14 * DAY_S) / period)) {
      const number = Math.floor(Date.now() / 1000 / period) - ago - 2;
      const moved = range(period / step).map((at) =>
        samples[at % samples.length].replace(/^\[\d+/, `[${number * period + at * step}`),
      );
      const stored = deflateSync(moved.join("\n")).toString("base64");
      for (const id of range(withHistory)) {
        yield line(table, { key: number * SERIES_PER_PERIOD + id + 1, samples: stored });
      }
    }
  }
}
