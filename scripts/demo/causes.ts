// The kinds of trouble in the made-up fleet.
import { described } from "./names.ts";
import type { Load } from "./reports.ts";

const count = new Intl.NumberFormat("en").format;

/** A program that opens a connection for each request, and closes it first. */
export function churn(program: string, destination: string, perSecond: number): Load {
  const timeWait = Math.round(perSecond * 60);
  return {
    destination,
    held: { time_wait: timeWait, established: Math.round(perSecond / 8) },
    connectsPerSecond: perSecond,
    handshakeNs: 420_000,
    explain: () => ({
      code: "time-wait-churn",
      label: "TIME_WAIT churn",
      summary: `${program} opens and closes ${Math.round(perSecond)} connections a second to ${described(destination)}; ${count(timeWait)} ports wait in TIME_WAIT.`,
      relief: "Let the kernel reuse ports in TIME_WAIT: set net.ipv4.tcp_tw_reuse to 1.",
      relief_command: "sysctl -w net.ipv4.tcp_tw_reuse=1",
      relief_undo: "sysctl -w net.ipv4.tcp_tw_reuse=2",
      relief_ports: Math.round(perSecond * 59),
      fix: `Make ${program} keep its connections open and use them again.`,
      fix_snippet:
        program === "nginx"
          ? `upstream app {\n  server ${destination};\n  keepalive 64;\n}\nlocation / {\n  proxy_pass http://app;\n  proxy_http_version 1.1;\n  proxy_set_header Connection "";\n}`
          : null,
      evidence: [
        { name: "time_wait", label: "ports in TIME_WAIT", value: timeWait },
        { name: "connects_per_s", label: "connects a second", value: Math.round(perSecond) },
      ],
      processes: [{ name: program, pid: 1874, unit: `${program}.service`, connects: timeWait }],
    }),
  };
}

/** A program that never closes what its peer has closed. */
export function leak(program: string, destination: string, leaked: number): Load {
  return {
    destination,
    held: { close_wait: leaked, established: 40 },
    connectsPerSecond: 4,
    handshakeNs: 650_000,
    explain: () => ({
      code: "close-wait-leak",
      label: "CLOSE_WAIT leak",
      summary: `${program} has not closed ${count(leaked)} connections that ${described(destination)} closed.`,
      relief: "Restart orders.service; that frees every port that it holds.",
      relief_command: "systemctl restart orders.service",
      relief_ports: leaked,
      fix: `Make ${program} close each connection, on error paths too.`,
      evidence: [{ name: "close_wait", label: "ports in CLOSE_WAIT", value: leaked }],
      processes: [{ name: program, pid: 20931, unit: "orders.service", sockets: leaked + 40 }],
    }),
  };
}

/** A program that calls a service behind DNAT. Connects that are sent to its `dead` backend are refused. */
export function refusals(program: string, destination: string, perSecond: number, live: string[], dead?: string): Load {
  const backends = dead ? [...live, dead] : live;
  const refusedShare = dead ? 1 / backends.length : 0;
  const [connects, refused] = [Math.round(perSecond * 60), Math.round(perSecond * 60 * refusedShare)];
  return {
    destination,
    backends,
    held: { time_wait: connects - refused, established: 6 },
    connectsPerSecond: perSecond,
    refusedShare,
    handshakeNs: 510_000,
    explain: () => ({
      code: "connect-refused",
      label: "Refused connects",
      headline: "Connects are refused",
      summary: `${described(destination)} refused ${count(refused)} of ${count(connects)} connects by ${program}: nothing listens there, or a firewall rejects them. Behind it (DNAT), the connects to ${dead} fail.`,
      relief: null,
      fix: `Start the service, and check that it listens on ${dead}. If it has moved, give ${program} the new address.`,
      failed_connects: refused,
      evidence: [
        { name: "refused", label: "connects refused", value: refused },
        { name: "connects", label: "recent connects", value: connects },
        { name: "failures_per_s", label: "failures each second", value: Math.round(refused / 60) },
      ],
      processes: [{ name: program, pid: 20931, connects }],
    }),
  };
}
