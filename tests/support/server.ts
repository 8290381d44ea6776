import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";

/** An HTTP server on a free port of loopback. */
export async function listen(listener: RequestListener, tls?: ServerOptions) {
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
