// The API's types, which make generates from api/openapi.yaml.
import type { components } from "../../web/src/api/schema.d.ts";

export type Schemas = components["schemas"];
export type Histogram = NonNullable<Schemas["Histogram"]>;
export type Connects = NonNullable<Schemas["Connects"]>;
export type Destination = Schemas["ReportedDestination"];
export type Finding = Schemas["Finding"];
export type Pool = Schemas["Pool"];
export type Report = Schemas["Report"];
