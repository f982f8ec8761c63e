/** The types of the server's operations. */

export type { Input, OperationName, Output, Schema } from "../../web/src/api/types";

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
