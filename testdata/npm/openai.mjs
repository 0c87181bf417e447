// Drives /v1 with OpenAI's own client. The model behind it echoes, and obeys lines that start with "call".
import assert from "node:assert/strict";
import OpenAI from "openai";
import { png, refused, user } from "./common.mjs";

const client = new OpenAI(); // from OPENAI_BASE_URL and OPENAI_API_KEY
const create = (fields) => client.chat.completions.create({ model: "main", messages: [user("hi")], ...fields });

const models = [];
for await (const model of client.models.list()) models.push(model.id);
assert.deepEqual(models, ["main", "poor"]);
assert.equal((await client.models.retrieve("poor")).object, "model");

const plain = await create({
  temperature: 0.2,
  messages: [{ role: "developer", content: "Be terse." }, user("earlier"), { role: "assistant", content: "noted" }, user("/new 你好")],
});
assert.equal(plain.object, "chat.completion");
assert.equal(plain.choices[0].finish_reason, "stop");
assert.match(plain.choices[0].message.content, /^echo: \/new 你好/);
assert.ok(plain.usage.prompt_tokens > 0);
assert.equal(plain.usage.total_tokens, plain.usage.prompt_tokens + plain.usage.completion_tokens);

const parts = await create({ messages: [user([{ type: "text", text: "look" }, { type: "image_url", image_url: { url: png } }])] });
assert.match(parts.choices[0].message.content, /^echo: look/);

// The model pauses after these words, so they can only have come as a stream. Leaving the loop hangs up.
let early = "";
for await (const chunk of await create({ messages: [user("linger")], stream: true })) {
  early += chunk.choices[0].delta.content ?? "";
  if (early.includes("first words")) break;
}
assert.equal(early, "first words");

const streamed = await client.chat.completions
  .stream({ model: "main", messages: [user('call write {"path":"a.txt","content":"b"}')], stream_options: { include_usage: true } })
  .finalChatCompletion();
assert.match(streamed.choices[0].message.content, /^Let me see\.\n\nresults: [^⏳]*$|^results: [^⏳]*$/);
assert.equal(streamed.choices[0].finish_reason, "stop");
assert.ok(streamed.usage.completion_tokens > 0);

await refused(create({ model: "gpt-5" }), OpenAI.NotFoundError, { code: "model_not_found", param: "model" });
await refused(create({ messages: [] }), OpenAI.BadRequestError, { param: "messages" });
await refused(create({ messages: [user(7)] }), OpenAI.BadRequestError, { type: "invalid_request_error" });
await refused(create({ n: 2 }), OpenAI.BadRequestError, { param: "n" });
await refused(create({ tools: [{ type: "function", function: { name: "f" } }], tool_choice: "required" }), OpenAI.BadRequestError, { param: "tool_choice" });
await refused(create({ messages: [user([{ type: "image_url", image_url: { url: client.baseURL } }])] }), OpenAI.BadRequestError, { param: "messages[0]" });
await refused(create({ messages: [user("unpaid")] }), OpenAI.InternalServerError, { status: 502, type: "server_error" });
await refused(create({ messages: [user("unpaid")], stream: true }), OpenAI.InternalServerError, { status: 502 });
await refused(client.embeddings.create({ model: "main", input: "x" }), OpenAI.NotFoundError, {});
await refused(new OpenAI({ apiKey: "wrong" }).models.list(), OpenAI.AuthenticationError, { type: "invalid_request_error" });

await create({ model: "poor" });
await refused(create({ model: "poor" }), OpenAI.RateLimitError, { code: "insufficient_quota" });
