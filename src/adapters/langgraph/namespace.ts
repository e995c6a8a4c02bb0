import { validateNamespace } from "@langchain/langgraph-checkpoint";

/** Apart from the keys, which an import makes without LangGraph installed. */
export function checked(namespace: string[]): string[] {
  validateNamespace(namespace, { allowEmpty: true, allowReservedRoot: true });
  return namespace;
}
