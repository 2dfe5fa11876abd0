/** Checks a value by a schema that Python wrote, and fills in its defaults. It knows nothing of scenes. */

import type { Option } from "../../generated.ts";
import { hasKeys } from "../../json.ts";
import { Refusal } from "./live.ts";

/** The part of JSON Schema that `talweg/export/checks.py` uses. */
export interface Schema {
  type?: string;
  anyOf?: Schema[];
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  exclusiveMaximum?: number;
  maxLength?: number;
  pattern?: string;
  items?: Schema;
  prefixItems?: Schema[];
  maxItems?: number;
  "x-increasing"?: boolean;
  "x-nullable"?: boolean;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
}

const typeOf = (value: unknown) => value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
const hasType = (value: unknown, { type }: Schema) => !type || typeOf(value) === (type === "integer" ? "number" : type);

/** What to use instead, if the value itself will not do. */
function remedy(value: unknown, schema: Schema): string | false {
  const { type, minimum = -Infinity, exclusiveMaximum = Infinity, maximum = exclusiveMaximum - 1 } = schema;
  const { maxLength = Infinity, maxItems = Infinity, pattern = "", prefixItems } = schema;
  const choices = "const" in schema ? [schema.const] : schema.enum;
  if (choices) return !choices.includes(value) && `one of: ${choices.join(", ")}`;
  if (type === "number" || type === "integer") {
    const fits = typeof value === "number" && value >= minimum && value <= maximum &&
      !(type === "integer" && value % 1);
    const span = Number.isFinite(maximum) ? ` from ${minimum} to ${maximum}` : "";
    return !fits && `a ${type === "integer" ? "whole " : ""}number${span}`;
  }
  if (!hasType(value, schema)) {
    return { boolean: "true or false", string: "text", array: "a list" }[type!] ?? "an object with keys";
  }
  if (typeof value === "string" && [...value].length > maxLength) return `at most ${maxLength} characters`;
  if (typeof value === "string") return !new RegExp(pattern).test(value) && `text of the form ${pattern}`;
  if (!Array.isArray(value)) return false;
  if (prefixItems && value.length !== prefixItems.length) return `a list of ${prefixItems.length}`;
  if (schema["x-increasing"] && !(value[0] < value[1])) return "the lower end first, such as [-2, 2]";
  return value.length > maxItems && `at most ${maxItems} entries`;
}

/** With its keys in the schema's order. Throws a `Refusal`. */
export function conformed(value: unknown, schema: Schema, path = ""): unknown {
  const { anyOf, items = {}, prefixItems, properties } = schema;
  const within = (key: string | number) => path ? `${path}.${key}` : `${key}`;
  if (value === null && schema["x-nullable"]) return value;
  if (anyOf) return conformed(value, anyOf.find((one) => hasType(value, one)) ?? anyOf[0], path);
  const wanted = remedy(value, schema);
  if (wanted) throw new Refusal(path || "scene", `use ${wanted}.`);
  if (Array.isArray(value)) {
    return value.map((entry, at) => conformed(entry, prefixItems?.[at] ?? items, items.properties ? within(at) : path));
  }
  if (!properties || !hasKeys(value)) return value;
  const others = Object.entries(value).filter(([key]) => !Object.hasOwn(properties, key));
  if (others.length && schema.additionalProperties === false) {
    throw new Refusal(within(others[0][0]), `unknown key. Choose from: ${Object.keys(properties).join(", ")}.`);
  }
  const own = Object.entries(properties).flatMap(([key, part]) => {
    const given = Object.hasOwn(value, key) ? value[key] : part.default;
    if (given !== undefined) return [[key, conformed(given, part, within(key))]];
    if (schema.required?.includes(key)) throw new Refusal(within(key), "this is missing; add it.");
    return [];
  });
  return Object.fromEntries([...own, ...others]);
}

export function schemaOf({ kind, choices, limits, range }: Option): Schema {
  const [minimum, maximum] = limits ?? range;
  const number = { type: kind === "integer" ? kind : "number", minimum, maximum };
  const point = { type: "array", prefixItems: Array(choices.length || 2).fill(number) };
  return { toggle: { type: "boolean" }, choice: { enum: choices }, point, number, integer: number }[kind];
}
