import type { DocumentNode, FragmentDefinitionNode, OperationDefinitionNode } from "graphql/language/ast.js";
import { Kind } from "graphql/language/kinds.js";
import { Lexer } from "graphql/language/lexer.js";
import { parse } from "graphql/language/parser.js";
import { Source } from "graphql/language/source.js";
import { TokenKind } from "graphql/language/tokenKind.js";
import type { Operation } from "./operations.ts";
import { Unreadable } from "./unreadable.ts";

const MAX_DEPTH = 128;
const MAX_TOKENS = 20_000;
const OPENING: ReadonlySet<TokenKind> = new Set([TokenKind.BRACE_L, TokenKind.BRACKET_L, TokenKind.PAREN_L]);
const CLOSING: ReadonlySet<TokenKind> = new Set([TokenKind.BRACE_R, TokenKind.BRACKET_R, TokenKind.PAREN_R]);

export type DocumentReader = typeof readDocument;

/** The operation that a server would run. Throws `Unreadable`. */
export function readDocument(text: string, operationName: string | undefined): Operation {
  const operations = new Map<string, OperationDefinitionNode>();
  const fragments = new Map<string, FragmentDefinitionNode>();
  const { definitions } = parseBounded(text);
  for (const definition of definitions) {
    if (definition.kind === Kind.OPERATION_DEFINITION) operations.set(definition.name?.value ?? "", definition);
    else if (definition.kind === Kind.FRAGMENT_DEFINITION) fragments.set(definition.name.value, definition);
    else throw new Unreadable("the document holds type definitions");
  }
  if (operations.size + fragments.size < definitions.length) throw new Unreadable("two definitions share a name");
  if (operations.size > 1 && (operationName === undefined || operations.has(""))) {
    throw new Unreadable("it is not clear which of the document's operations is meant");
  }

  const [only] = operations.values();
  const operation = operationName === undefined ? only : operations.get(operationName);
  if (!operation) throw new Unreadable("the document has no such operation");
  return { type: operation.operation, name: operation.name?.value ?? "", fields: rootFields(operation, fragments) };
}

/** The parser recurses, so the depth is measured before it runs. */
function parseBounded(text: string): DocumentNode {
  try {
    const source = new Source(text);
    const lexer = new Lexer(source);
    for (let tokens = 1, depth = 0; lexer.advance().kind !== TokenKind.EOF; tokens++) {
      if (OPENING.has(lexer.token.kind)) depth++;
      else if (CLOSING.has(lexer.token.kind)) depth--;
      if (depth > MAX_DEPTH) throw new Unreadable(`the document nests more than ${MAX_DEPTH} deep`);
      if (tokens > MAX_TOKENS) throw new Unreadable(`the document has more than ${MAX_TOKENS} tokens`);
    }
    return parse(source, { noLocation: true });
  } catch (error) {
    throw error instanceof Unreadable ? error : new Unreadable("the document has a syntax error");
  }
}

/** Real names, not aliases, through every fragment and whatever the directives say. */
function rootFields(operation: OperationDefinitionNode, fragments: Map<string, FragmentDefinitionNode>): string[] {
  const fields = new Set<string>();
  const sets = new Set([operation.selectionSet]);
  for (const { selections } of sets) {
    for (const selection of selections) {
      if (selection.kind === Kind.FIELD) {
        fields.add(selection.name.value);
        continue;
      }
      const fragment = selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value);
      if (!fragment) throw new Unreadable("the document uses a fragment that it does not define");
      sets.add(fragment.selectionSet);
    }
  }
  if (fields.size === 0) throw new Unreadable("the operation selects no field");
  return [...fields];
}
