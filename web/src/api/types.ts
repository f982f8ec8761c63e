/** The types of the server's operations. The editor extension shares them. */

import type { components, paths } from "./schema";

type NameIn<Path> = Path extends `/api/ops/${infer Name}` ? Name : never;
type Route<Name extends OperationName> = paths[`/api/ops/${Name}`]["post"];

export type OperationName = NameIn<keyof paths>;
export type Input<Name extends OperationName> = NonNullable<Route<Name>["requestBody"]>["content"]["application/json"];
export type Output<Name extends OperationName> = Route<Name>["responses"][200]["content"]["application/json"];
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];
