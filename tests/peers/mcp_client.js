// Calls "hook-guard mcp" with the official SDK, and prints what it got, a line each.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
        new StdioClientTransport({ command: "hook-guard", args: ["mcp"], env: process.env }));
    await client.ping();
    console.log((await client.listTools()).tools.map((tool) => tool.name).join(" "));
    for (const [name, given] of JSON.parse(process.argv[2]))
        console.log((await client.callTool({ name, arguments: given })).content[0].text);
    await client.close();
}

main();
