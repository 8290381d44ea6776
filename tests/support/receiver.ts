import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "./server.ts";

type Received = { method: string; path: string; headers: IncomingHttpHeaders; body: string };

/** A server on loopback that stands in for an alert service, and keeps what it is sent. */
export async function startReceiver() {
  const received: Received[] = [];
  const replies = new Map<string, (response: ServerResponse) => void>();
  const server = await listen(async (request, response) => {
    const { method, url: path, headers } = request;
    received.push({ method, path, headers, body: await text(request) });
    (replies.get(path) ?? (() => response.end("ok")))(response);
  });
  return {
    url: (path: string) => server.origin + path,
    /** What came to a path. */
    at: (path: string) => received.filter((request) => request.path.split("?")[0] === path),
    /** How to reply at a path, in place of 200. */
    replies,
    stop: server.close,
  };
}
