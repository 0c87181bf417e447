// Drives /v1/responses with OpenAI's own client. The model behind it echoes, and obeys lines that start with "call".
import assert from "node:assert/strict";
import OpenAI from "openai";
import { png, refused, user } from "./common.mjs";

const client = new OpenAI(); // from OPENAI_BASE_URL and OPENAI_API_KEY
const create = (fields) => client.responses.create({ model: "main", input: "hi", ...fields });

const first = await create({ input: "first" });
assert.equal(first.status, "completed");
assert.match(first.output_text, /^echo: first/);
assert.ok(first.usage.input_tokens > 0);
assert.equal(first.usage.total_tokens, first.usage.input_tokens + first.usage.output_tokens);

await create({ instructions: "Be terse.", input: [{ role: "developer", content: "Rhyme." }, user("first"), ...first.output, user("and then")] });
await create({ input: [user([{ type: "input_text", text: "look" }, { type: "input_image", image_url: png, detail: "auto" }])] });

// The model pauses after these words, so they can only have come as a stream. Leaving the loop hangs up.
let early = "";
for await (const event of await create({ input: "linger", stream: true })) {
  if (event.type === "response.output_text.delta") early += event.delta;
  if (early.includes("first words")) break;
}
assert.equal(early, "first words");

const stream = client.responses.stream({ model: "main", input: 'call write {"path":"a.txt","content":"b"}' });
const events = [];
for await (const event of stream) events.push(event);
const streamed = await stream.finalResponse();
assert.deepEqual(events.map((event) => event.sequence_number), [...events.keys()]);
assert.equal(events.map((event) => event.delta ?? "").join(""), streamed.output[0].content[0].text);
assert.match(streamed.output[0].content[0].text, /^(Let me see\.\n\n)?results: /);
assert.equal(streamed.status, "completed");
assert.ok(streamed.usage.output_tokens > 0);

const unstored = await create({ store: false });
await refused(create({ input: [user("hi"), { id: unstored.output[0].id }, user("more")] }), OpenAI.BadRequestError, { param: "input[1]" });
await refused(create({ previous_response_id: first.id }), OpenAI.BadRequestError, { param: "previous_response_id" });
await refused(create({ model: "gpt-5" }), OpenAI.NotFoundError, { code: "model_not_found" });
await refused(create({ input: "unpaid", stream: true }), OpenAI.InternalServerError, { status: 502 });
await refused(client.responses.retrieve(first.id), OpenAI.NotFoundError, {});

const doomed = client.responses.stream({ model: "main", input: 'doomed\ncall write {"path":"a.txt","content":"b"}' });
await refused(doomed.finalResponse(), OpenAI.APIError, { code: "failed_after_tools" });
