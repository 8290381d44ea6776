// The offline host with a clock that each request sets, so that hours pass in seconds. Storage and its counters are real.
import { Fleet as OfflineFleet } from "../../worker-panel/offline/host.ts";

export { default } from "../../worker-panel/offline/host.ts";

export class Fleet extends OfflineFleet {
  async fetch(request: Request) {
    const now = Number(request.headers.get("x-clock"));
    if (now) {
      Date.now = () => now;
      // That clock is ahead of workerd's, whose own alarm therefore never rings.
      if (((await this.ctx.storage.getAlarm()) ?? Infinity) <= now) await this.alarm();
    }
    return super.fetch(request);
  }
}
