import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { parse } from "yaml";
import { ROOT } from "../../scripts/stack/paths.ts";

/** `api/openapi.yaml`, parsed. */
export const spec = parse(readFileSync(join(ROOT, "api/openapi.yaml"), "utf8"));

const ajv = new Ajv2020({ strict: false, allErrors: true });
addFormats(ajv);
ajv.addSchema(spec, "spec");

function hold(pointer: string[], value: unknown, what: string) {
  const escaped = pointer.map((step) => encodeURIComponent(step.replaceAll("/", "~1")));
  const validate = ajv.getSchema(`spec#/${escaped.join("/")}`);
  if (!validate(value)) throw new Error(`${what} breaks the spec: ${ajv.errorsText(validate.errors)}`);
}

/** Throws unless the value fits a schema of the spec, such as "Report". */
export function checkSchema(name: string, value: unknown) {
  hold(["components", "schemas", name], value, `a ${name}`);
}

/** Throws unless the spec lets a GET of this route carry these headers. */
export function checkRequestHeaders(route: string, headers: Record<string, string>) {
  for (const [name, text] of Object.entries(headers)) {
    const at = spec.paths[route].get.parameters.findIndex((parameter) => parameter.name === name);
    hold(["paths", route, "get", "parameters", String(at), "schema"], text, name);
  }
}

/** Throws unless the spec allows this answer. A route that it lacks may only answer with a problem. */
export function checkAnswer(method: string, url: URL, { status, headers, body }) {
  const what = `${method} ${url.pathname} → ${status}`;
  const type = headers.get("content-type")?.split(";")[0];
  const route = Object.keys(spec.paths).find((template) =>
    new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(url.pathname),
  );
  const described = spec.paths[route]?.[method.toLowerCase()]?.responses[status];
  if (!described || described.$ref) {
    if (status < 400 || type !== "application/problem+json") throw new Error(`${what} (${type}) is not in the spec`);
    return checkSchema("Problem", body);
  }

  const pointer = ["paths", route, method.toLowerCase(), "responses", String(status)];
  for (const [name, header] of Object.entries(described.headers ?? {})) {
    const text = headers.get(name);
    if (text === null && header.required) throw new Error(`${what} lacks ${name}`);
    if (text === null || !header.schema) continue;
    const value = header.schema.type !== "string" && /^-?\d+$/.test(text) ? Number(text) : text;
    hold([...pointer, "headers", name, "schema"], value, `${name} of ${what}`);
  }
  if (!described.content) return;
  if (!described.content[type]) throw new Error(`${what} is ${type}, which is not in the spec`);
  if (described.content[type].schema) hold([...pointer, "content", type, "schema"], body, what);
}
