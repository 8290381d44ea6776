// What 50 hosts, two displays and a dashboard that is open for 8 hours use of Cloudflare's free plan in a day.
// It runs the day's dearest hour, the first, with a third of it watched, and multiplies by 24.
import { ADMIN, startClockedPanel } from "./clocked.ts";
import { busyReport, printRow, range } from "./load.ts";

const HOSTS = 50;
const DAY_MS = 86_400_000;
const midnight = (Math.floor(Date.now() / DAY_MS) + 2) * DAY_MS;

let now = midnight - 15 * 60_000;
const { ask, stop } = await startClockedPanel("free", () => now);

async function runMinute(minute, { collector, displays, session }) {
  for (const second of range(60)) {
    now = midnight + minute * 60_000 + second * 1000;
    if (second < HOSTS) {
      const report = busyReport(second, 1000 + minute, now);
      await ask("/api/v1/reports", collector, second === 0 ? inTroubleFor(minute, report) : report);
    }
    if (second % 30 === 0) await ask("/renderer/order", displays[second / 30]);
    if (minute >= 0 && minute < 20 && second % 15 === 0) await watch(session, second);
  }
}

/** One incident an hour, which worsens for 5 minutes. */
function inTroubleFor(minute, report) {
  if (minute < 10 || minute >= 15) return report;
  const [pool] = report.pools;
  pool.free = pool.free_min = 2000 - 100 * minute;
  const finding = { code: "time-wait-churn", severity: "critical", pool: pool.id, summary: "", relief: null, fix: "" };
  return { ...report, severity: "critical", findings: [finding] };
}

/** What the dashboard's first page asks, at its pace. */
async function watch(token, second) {
  await ask("/api/v1/fleet", token);
  await ask("/api/v1/incidents?state=open&limit=1000", token);
  if (second === 0) await ask("/api/v1/history", token);
}

try {
  const token = async (role) => (await ask("/api/v1/tokens", ADMIN, { name: role, role })).token;
  const display = async (name) => (await ask("/api/v1/displays", ADMIN, { name })).token;
  const callers = {
    collector: await token("collector"),
    session: await token("viewer"),
    displays: [await display("hall"), await display("desk")],
  };
  // Rows that retention deletes at midnight.
  for (const host of range(HOSTS)) {
    const ages = [0, 14 * DAY_MS, 400 * DAY_MS];
    const reports = ages.map((age, index) => busyReport(host, 900 - index, now - age));
    await ask("/api/v1/reports", callers.collector, reports);
  }
  for (const minute of range(75)) await runMinute(minute - 15, callers);

  const { meters, history_paused } = await ask("/api/v1/usage");
  if (history_paused) throw new Error("history was paused");
  console.log("\nA day of 50 hosts, two displays, 24 incidents and 8 hours of the dashboard");
  printRow("", "used", "free plan", "share");
  for (const { label, used, limit } of meters.filter(({ name }) => name !== "storage")) {
    printRow(label, used * 24, limit, `${Math.round((used * 2400) / limit)}%`);
  }
} finally {
  await stop();
}
