/** The server's HTTP API. It uses node:http, since fetch gives up on an answer after five minutes. */

import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";

import { createParser } from "eventsource-parser";

import { ApiError, type Schema } from "../api";

export interface Address {
  url: string;
  token: string;
}

export const cancelled = (): ApiError => new ApiError("CANCELLED", "it was cancelled", "");

export async function call(address: Address, name: string, input: unknown, signal?: AbortSignal): Promise<unknown> {
  const unanswered = (): never => {
    throw signal?.aborted ? cancelled() : new ApiError("SERVER_LOST", "the server stopped before it answered", "try again");
  };
  const reply = await send(address, `/api/ops/${name}`, JSON.stringify(input), signal).catch(unanswered);
  const body = await json(reply).catch(unanswered);
  if (reply.statusCode === 200) return body;
  const { code, error, help } = body as Schema<"ApiError">;
  const older = code === "ROUTE_NOT_FOUND";
  throw new ApiError(code, error, older ? "update the knockon binary, which is older than the extension" : help);
}

/** Calls `onEvent` for each of the server's events, until the stream ends. */
export async function listen(address: Address, onEvent: () => void, signal: AbortSignal): Promise<void> {
  const reply = await send(address, "/api/events", undefined, signal);
  const parser = createParser({ onEvent });
  for await (const text of reply.setEncoding("utf8")) parser.feed(text);
}

function send({ url, token }: Address, path: string, body?: string, signal?: AbortSignal): Promise<IncomingMessage> {
  const method = body === undefined ? "GET" : "POST";
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  return new Promise((resolve, reject) => {
    request(url + path, { method, headers, signal, agent: false }, resolve).on("error", reject).end(body);
  });
}
