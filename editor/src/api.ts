/** The types of the server's operations. */

import type { components, paths } from "../../web/src/api/schema";

type NameIn<Path> = Path extends `/api/ops/${infer Name}` ? Name : never;
type Route<Name extends OperationName> = paths[`/api/ops/${Name}`]["post"];

export type OperationName = NameIn<keyof paths>;
export type Input<Name extends OperationName> = NonNullable<Route<Name>["requestBody"]>["content"]["application/json"];
export type Output<Name extends OperationName> = Route<Name>["responses"][200]["content"]["application/json"];
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

/** A fault with its way out. `code` is the server's, or the extension's own, such as `CANCELLED` or `SERVER_LOST`. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly help: string,
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError("EXTENSION_FAULT", error instanceof Error ? error.message : String(error), "");
}
