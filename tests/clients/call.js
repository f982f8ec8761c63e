// usage: node call.js legacy|modern KNOCKON|URL TOOL ARGUMENTS_AS_JSON
// Starts `knockon mcp` with an official client, lists the tools, calls one, and prints what it saw.
// Given a URL, it connects there instead, with the token in KNOCKON_TOKEN.

const [era, command, name, toolArguments] = process.argv.slice(2);
const server = { command, args: ["mcp"], env: process.env };
const url = command.startsWith("http://") ? new URL(command) : undefined;
const options = { requestInit: { headers: { Authorization: `Bearer ${process.env.KNOCKON_TOKEN}` } } };
const identity = { name: "knockon-tests", version: "1.0.0" };

const { client, version } = await { legacy, modern }[era]();
try {
  const { tools } = await client.listTools();
  const result = await client.callTool({ name, arguments: JSON.parse(toolArguments) });
  console.log(JSON.stringify({ version, tools, result }));
} finally {
  await client.close();
}

async function legacy() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } = await import(
    "@modelcontextprotocol/sdk/client/streamableHttp.js"
  );
  const client = new Client(identity);
  const transport = url
    ? new StreamableHTTPClientTransport(url, options)
    : new StdioClientTransport(server);
  // This client tells the agreed version only to its transport.
  let version;
  const tell = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    version = agreed;
    tell?.(agreed);
  };
  await client.connect(transport);
  return { client, version };
}

async function modern() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(identity, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    url ? new StreamableHTTPClientTransport(url, options) : new StdioClientTransport(server),
  );
  return { client, version: client.getNegotiatedProtocolVersion() };
}
