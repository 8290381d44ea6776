import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";

type Received = { method: string; path: string; headers: IncomingHttpHeaders; body: string };

/** A server on loopback that stands in for an alert service, and keeps what it is sent. */
export async function startReceiver() {
  const received: Received[] = [];
  const replies = new Map<string, (response: ServerResponse) => void>();
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    received.push({ method, path, headers, body: await text(request) });
    (replies.get(path) ?? (() => response.end("ok")))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: (path: string) => `http://127.0.0.1:${server.address().port}${path}`,
    /** What came to a path. */
    at: (path: string) => received.filter((request) => request.path.split("?")[0] === path),
    /** How to reply at a path, in place of 200. */
    replies,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
