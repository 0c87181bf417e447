// Drives /v1 with Vercel's AI SDK on its defaults. The model behind it echoes, and obeys lines that start with "call".
import assert from "node:assert/strict";
import { openai } from "@ai-sdk/openai"; // from OPENAI_BASE_URL and OPENAI_API_KEY
import { generateText, jsonSchema, streamText, tool } from "ai";
import { pixels, user } from "./common.mjs";

const model = openai("main");
const system = "Be terse.";

// The SDK sends each earlier answer back as a reference to its id.
const messages = [user("first")];
const first = await generateText({ model, system, messages });
assert.match(first.text, /^echo: first/);
assert.equal(first.finishReason, "stop");
assert.ok(first.usage.inputTokens > 0);

messages.push(...first.response.messages, user("second"));
const second = streamText({ model, system, messages });
assert.match(await second.text, /^echo: second/);
assert.equal(await second.finishReason, "stop");
assert.ok((await second.usage).outputTokens > 0);

messages.push(...(await second.response).messages, user("third"));
const third = await generateText({ model, system, messages });
assert.equal(third.request.body.input.filter((item) => item.type === "item_reference").length, 2);

// An answer that is no longer kept is refused, and the remedy that the error names works.
const lost = { role: "assistant", content: [{ type: "text", text: first.text, providerOptions: { openai: { itemId: "msg_lost" } } }] };
const resumed = { model, messages: [user("first"), lost, user("unstored")] };
await assert.rejects(generateText(resumed), { statusCode: 400, message: /store: false/ });
await generateText({ ...resumed, providerOptions: { openai: { store: false } } });

await generateText({ model, messages: [user([{ type: "text", text: "look" }, { type: "image", image: pixels }])] });
const tools = { weather: tool({ inputSchema: jsonSchema({ type: "object", properties: {} }) }) };
const offered = await generateText({ model, tools, prompt: "forecast" });
assert.equal(offered.response.headers["x-roost-ignored"], "tools");
await assert.rejects(generateText({ model, tools, toolChoice: "required", prompt: "hi" }), { statusCode: 400 });
assert.match((await generateText({ model: openai.chat("main"), prompt: "chat" })).text, /^echo: chat/);

// A turn that fails after a tool has run reaches the program as an error, and is not retried.
const prompt = 'doomed\ncall write {"path":"a.txt","content":"b"}';
await assert.rejects(generateText({ model, prompt }), { statusCode: 424 });
const errors = [];
await streamText({ model, prompt, onError: ({ error }) => errors.push(error) }).consumeStream();
assert.match(errors[0].message ?? errors[0].error.message, /\(run \d+: /);
