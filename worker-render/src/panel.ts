import type { Env } from "./env.ts";
import { unavailable } from "./problem.ts";

/** Passes a request to the panel as it came, so that the panel sees the caller's own origin and credentials. */
export async function askPanel(env: Env, request: Request): Promise<Response> {
  try {
    // A new stub each time: one whose object was reset stays broken.
    const answer = await env.FLEET.getByName("fleet").fetch(request);
    if (answer.status < 500 || answer.headers.get("Content-Type")?.includes("problem+json")) return answer;
    console.error("The runtime answered for the panel:", answer.status, await answer.text());
  } catch (error) {
    console.error("The panel did not answer:", error);
  }
  return unavailable("The panel did not answer.");
}

/** Puts a caller's request to one of the routes that the panel keeps for the renderer. It adds no rights. */
export function askPanelAs(env: Env, request: Request, path: `/renderer/${string}`): Promise<Response> {
  const url = new URL(request.url);
  url.pathname = path;
  const headers = new Headers(request.headers);
  const trmnlKey = headers.get("Access-Token");
  if (trmnlKey) headers.set("Authorization", `Bearer ${trmnlKey}`);
  const method = request.method === "HEAD" ? "GET" : request.method;
  return askPanel(env, new Request(url, { method, headers, body: request.body }));
}
