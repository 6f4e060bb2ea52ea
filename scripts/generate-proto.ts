// Turns proto/ into src/middleware/generated/. Usage: node scripts/generate-proto.ts [output folder]
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import protobuf from "protobufjs";
import pbjs from "protobufjs-cli/pbjs.js";

const root = resolve(import.meta.dirname, "..");
const output = process.argv[2] ?? join(root, "src/middleware/generated");
// It imports the other files.
const entry = join(root, "proto/http_hooks.proto");
const BANNER = "// Generated from proto/ by scripts/generate-proto.ts. Do not edit.\n";

const SCALARS: Record<string, string> = {
  string: "string",
  bool: "boolean",
  bytes: "Buffer",
  uint64: "Int64",
  int64: "Int64",
};
const UNUSED = ["create", "verify", "convert", "delimited", "typeurl", "service", "comments"];

function* declarations(namespace: protobuf.NamespaceBase): Generator<protobuf.Type | protobuf.Enum> {
  for (const item of namespace.nestedArray) {
    if (item instanceof protobuf.Type || item instanceof protobuf.Enum) yield item;
    else if (item instanceof protobuf.Namespace) yield* declarations(item);
  }
}

function declareField(field: protobuf.Field): string {
  const { name, resolvedType: type } = field;
  const isMessage = type instanceof protobuf.Type;
  // An enum field is a number, since it can hold values that this version does not know.
  const element = isMessage ? type.name : (SCALARS[field.type] ?? "number");
  if (field.map) return `${name}: Record<string, ${element}>;`;
  if (field.repeated) return `${name}: ${element}[];`;
  return isMessage || field.partOf ? `${name}?: ${element} | null;` : `${name}: ${element};`;
}

function declareMessage(type: protobuf.Type): string {
  const members = type.fieldsArray.map(declareField);
  for (const { name, oneof } of type.oneofsArray.filter((group) => !group.isProto3Optional)) {
    members.push(`readonly ${name}?: ${oneof.map((member) => `"${member}"`).join(" | ")};`);
  }
  return [
    `export interface ${type.name} {${members.map((member) => `\n  ${member}`).join("")}\n}`,
    `export const ${type.name}: Codec<${type.name}> = root${type.fullName};`,
  ].join("\n");
}

function declareEnum({ name, values }: protobuf.Enum): string {
  const prefix = name.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase();
  const members = Object.entries(values).map(([key, value]) => `  ${key.replace(`${prefix}_`, "")}: ${value},\n`);
  return `export const ${name} = {\n${members.join("")}} as const;`;
}

// pbts would describe every field as optional. These types say what a decoder really returns.
const schema = protobuf.loadSync(entry).resolveAll();
const types = [...declarations(schema)].map((item) =>
  item instanceof protobuf.Type ? declareMessage(item) : declareEnum(item),
);
const imports = `import type { Codec, Int64 } from "../wire/codec.ts";
import untyped from "./codecs.ts";

const root: any = untyped;
`;

const flags = ["-t", "static-module", "-w", "esm", "-r", "sallyport", ...UNUSED.map((part) => `--no-${part}`)];
const codecs = await promisify(pbjs.main)([...flags, entry]);

mkdirSync(output, { recursive: true });
writeFileSync(join(output, "codecs.ts"), `${BANNER}// @ts-nocheck\n${codecs}\n`);
writeFileSync(join(output, "messages.ts"), `${BANNER}${imports}\n${types.join("\n\n")}\n`);
