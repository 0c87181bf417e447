// Serves telegram-test-api on loopback, prints its address, and talks to the bot that connects.
// The model behind the bot echoes.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import TelegramServer from "telegram-test-api";

const server = new TelegramServer({ host: "127.0.0.1", storeTimeout: 600 });
server.config.port = 0; // the constructor would replace zero with its default
await server.start();
server.config.apiURL = `http://127.0.0.1:${server.server.address().port}`;
console.log(server.config.apiURL);

const posts = () => server.storage.botMessages.map((update) => update.message);

// answer resolves to the bot's post in a chat that contains some words, as sent or as edited.
function answer(chatId, words) {
  const found = new Promise((resolve) => {
    const check = () => {
      const post = posts().find((p) => Number(p.chat_id) === chatId && p.text.includes(words));
      if (post) resolve(post);
    };
    server.on("AddedBotMessage", check).on("EditedMessageText", check);
    check();
  });
  const late = delay(60_000, null, { ref: false }).then(() => {
    throw new Error(`no post with "${words}" in ${JSON.stringify(posts())}`);
  });
  return Promise.race([found, late]);
}

const token = process.env.TOKEN;
const [anaId, strangerId, familyId] = [700000001, 700000009, -1001000000001];
const ana = server.getClient(token, { userId: anaId, chatId: anaId });
const stranger = server.getClient(token, { userId: strangerId, chatId: strangerId });
const family = server.getClient(token, { userId: anaId, chatId: familyId, type: "supergroup" });

await ana.sendMessage(ana.makeMessage("is 1 < 2? 你好 🦉"));
const first = await answer(anaId, "is 1 &lt; 2? 你好 🦉");
assert.equal(first.parse_mode, "HTML");

const link = { type: "text_link", offset: 5, length: 4, url: "https://example.test/owls" };
await ana.sendMessage(ana.makeMessage("read this", { entities: [link] }));
await answer(anaId, link.url);

await family.sendMessage(family.makeMessage("talk among people"));
await family.sendMessage(family.makeMessage("@TestNameBot what is for dinner?"));
await answer(familyId, "what is for dinner?");
assert.equal(posts().filter((p) => Number(p.chat_id) === familyId).length, 1);

await ana.sendCommand(ana.makeCommand("/whoami"));
await answer(anaId, String(anaId));

await family.sendCallback(family.makeCallbackQuery("/whoami"));
await answer(familyId, String(familyId));

await stranger.sendMessage(stranger.makeMessage("let me in"));
await answer(strangerId, "pair");

for (const post of posts()) assert.equal(JSON.parse(post.link_preview_options).is_disabled, true);
await server.stop();
