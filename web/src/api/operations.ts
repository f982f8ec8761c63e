import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";

import { LIVE, ONCE, refresh } from "./answers";
import { authorization } from "./token";
import type { Input, OperationName, Output, Schema } from "./types";

export type { Input, OperationName, Output, Schema };

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    readonly code: string,
    message: string,
    readonly help: string,
  ) {
    super(message);
  }
}

interface Options {
  enabled?: boolean;
  /** With `false`, it is asked once and then only by `refetch`. */
  live?: boolean;
}

/** An operation's answer, which follows the project. The last one stays until the next has come. */
export function useOperation<Name extends OperationName>(name: Name, input: Input<Name>, options: Options = {}) {
  const { enabled = true, live = true } = options;
  return useQuery<Output<Name>, ApiError>({
    queryKey: [live ? LIVE : ONCE, name, input],
    queryFn: ({ signal }) => call(name, input, signal),
    placeholderData: keepPreviousData,
    staleTime: live ? 0 : Infinity,
    enabled,
  });
}

/** An operation that changes something. */
export function useAction<Name extends OperationName>(name: Name) {
  return useMutation<Output<Name>, ApiError, Input<Name>>({
    mutationFn: (input) => call(name, input),
    // One that failed or was cancelled may have done a part of its work.
    onSettled: () => void refresh(),
  });
}

function call<Name extends OperationName>(name: Name, input: Input<Name>, signal?: AbortSignal) {
  return request<Output<Name>>(`/api/ops/${name}`, input, signal);
}

/** Posts `input` to a route, or gets the route if there is none. */
export async function request<Answer>(path: string, input?: object, signal?: AbortSignal): Promise<Answer> {
  const unanswered = (): never => {
    throw signal?.aborted
      ? new ApiError(0, "CANCELLED", "it was cancelled", "")
      : new ApiError(0, "SERVER_LOST", "the server did not answer", "start `knockon serve` again");
  };
  const headers = { "Content-Type": "application/json", ...authorization() };
  const options = { method: input ? "POST" : "GET", headers, body: input && JSON.stringify(input), signal };
  const reply = await fetch(path, options).catch(unanswered);
  const body: unknown = await reply.json().catch(unanswered);
  if (reply.ok) return body as Answer;
  const { code, error, help } = body as Schema<"ApiError">;
  throw new ApiError(reply.status, code, error, help);
}
