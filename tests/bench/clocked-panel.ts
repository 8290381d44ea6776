// The offline host with a clock that each request sets, so that hours pass in seconds. Storage and its counters are real.
import { Fleet as OfflineFleet } from "../../worker-panel/offline/host.ts";

export { default } from "../../worker-panel/offline/host.ts";

// Python's heap is WebAssembly's memory, which never shrinks. `/heap` gives its size.
let heapBytes = 0;
const { grow } = WebAssembly.Memory.prototype;
WebAssembly.Memory.prototype.grow = function (pages) {
  const before = grow.call(this, pages);
  heapBytes = this.buffer.byteLength;
  return before;
};

export class Fleet extends OfflineFleet {
  async fetch(request: Request) {
    if (request.url.endsWith("/heap")) return Response.json(heapBytes);
    const now = Number(request.headers.get("x-clock"));
    if (now) {
      Date.now = () => now;
      // That clock is ahead of workerd's, whose own alarm therefore never rings.
      if (((await this.ctx.storage.getAlarm()) ?? Infinity) <= now) await this.alarm();
    }
    return super.fetch(request);
  }
}
