// Checks events against OCSF's own class and object files, which are not JSON Schema.
import { readdirSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { basename, join } from "node:path";
import { shared } from "../support/tools.ts";

export const SCHEMA = shared("ocsf-schema");

const isText = (value) => typeof value === "string";
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const TYPES = {
  string_t: isText,
  hostname_t: isText,
  process_name_t: isText,
  integer_t: (value) => Number.isInteger(value) && Math.abs(value) < 2 ** 31,
  long_t: Number.isSafeInteger,
  timestamp_t: (value) => Number.isSafeInteger(value) && value > 1e12,
  port_t: (value) => Number.isInteger(value) && value >= 0 && value <= 65535,
  ip_t: (value) => isIP(value) !== 0,
  boolean_t: (value) => typeof value === "boolean",
  json_t: () => true,
  object_t: isObject,
};

function definitions(folder: string) {
  const dir = join(SCHEMA!, folder);
  return new Map(
    readdirSync(dir).map((name) => [basename(name, ".json"), JSON.parse(readFileSync(join(dir, name), "utf8"))]),
  );
}

/** Gives a function that lists what is wrong with an event. */
export function loadValidator(): (event) => string[] {
  const classes = [...definitions("classes").values()];
  const objects = definitions("objects");

  function* checkObject(value, definition, profiles: string[], at: string) {
    const applies = (attribute) => attribute.profiles?.some((name) => profiles.includes(name)) ?? true;
    for (const [name, attribute] of Object.entries<{ requirement: string }>(definition.attributes)) {
      if (attribute.requirement === "required" && applies(attribute) && !(name in value))
        yield `${at}${name} is missing`;
    }
    const oneOf = definition.constraints?.at_least_one;
    if (oneOf && !oneOf.some((name) => name in value)) yield `${at} needs one of ${oneOf.join(", ")}`;

    for (const [name, member] of Object.entries(value)) {
      const attribute = definition.attributes[name];
      if (!attribute) yield `${at}${name} is not in the schema`;
      else if (!applies(attribute)) yield `${at}${name} needs a profile that is not declared`;
      else if (attribute["@deprecated"]) yield `${at}${name} is deprecated`;
      else if (Boolean(attribute.is_array) !== Array.isArray(member)) yield `${at}${name} has the wrong arity`;
      else for (const item of [member].flat()) yield* checkValue(item, attribute, value, profiles, at + name);
    }
  }

  function* checkValue(value, attribute, parent, profiles: string[], at: string) {
    if (!TYPES[attribute.type]?.(value)) return yield `${at} is not of type ${attribute.type}`;
    if (attribute.enum) {
      const caption = attribute.enum[value]?.caption;
      const label = parent[attribute.sibling];
      // A state's label is the product's own, as is the label of anything Other.
      const free = value === 99 || attribute.sibling === "state";
      if (caption === undefined) yield `${at} cannot be ${value}`;
      else if (label !== undefined && !free && label !== caption) yield `${at} ${value} is ${caption}, not ${label}`;
    }
    const definition = objects.get(attribute.object_type);
    if (definition) yield* checkObject(value, definition, profiles, `${at}.`);
  }

  return (event) => {
    const definition = classes.find(({ uid }) => uid === event.class_uid);
    if (!definition) return [`no class ${event.class_uid}`];
    const profiles = event.metadata?.profiles ?? [];
    const problems = [...checkObject(event, definition, profiles, "")];
    if (event.type_uid !== event.class_uid * 100 + event.activity_id)
      problems.push("type_uid is not class and activity");
    if (event.metadata?.version !== "1.8.0") problems.push("metadata.version is not 1.8.0");
    if (profiles.some((name) => !definition.profiles.includes(name))) problems.push("a profile is not of this class");
    return problems;
  };
}
