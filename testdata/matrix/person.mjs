// A person on matrix-js-sdk, the library of Element Web. A test gives orders as lines of JSON, and
// reads lines of JSON: the result of each order, and each message that the person is shown.
// The person has cross-signed, and neither sends keys to a session that is not signed nor reads one's messages.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { ClientEvent, createClient, MatrixEventEvent, RoomEvent, THREAD_RELATION_TYPE } from "matrix-js-sdk";
import { AllDevicesIsolationMode, OnlySignedDevicesIsolationMode } from "matrix-js-sdk/lib/crypto-api/index.js";

const print = (line) => process.stdout.write(JSON.stringify(line) + "\n");
const quiet = () => {};
Object.assign(console, { log: quiet, debug: quiet, info: quiet, trace: quiet });

const { baseUrl, userId, deviceId, accessToken, password } = JSON.parse(process.env.PERSON);
THREAD_RELATION_TYPE.setPreferUnstable(false); // Dendrite does not say that it has threads
const client = createClient({ baseUrl, userId, deviceId, accessToken });
await client.initRustCrypto({ useIndexedDB: false });
const crypto = client.getCrypto();
crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());

const sha256 = (data) => createHash("sha256").update(data).digest();
const unpadded = (data) => data.toString("base64").replaceAll("=", "");

async function download({ url, key, iv, hashes }) {
  const address = client.mxcUrlToHttp(url, undefined, undefined, undefined, false, true, true);
  const response = await fetch(address, { headers: { Authorization: `Bearer ${accessToken}` } });
  const sealed = Buffer.from(await response.arrayBuffer());
  if (unpadded(sha256(sealed)) !== hashes.sha256) throw new Error("the file's hash is wrong");
  return createDecipheriv("aes-256-ctr", Buffer.from(key.k, "base64url"), Buffer.from(iv, "base64")).update(sealed);
}

const shown = new Set();
async function show(event) {
  if (event.getSender() === userId || event.getType() !== "m.room.message" || event.isDecryptionFailure()) return;
  if (shown.has(event.getId())) return;
  shown.add(event.getId());
  const { body, file } = event.getOriginalContent();
  const digest = file && sha256(await download(file)).toString("hex");
  print({
    message: {
      room: event.getRoomId(),
      id: event.getId(),
      time: event.getTs(),
      text: body,
      encrypted: event.isEncrypted(),
      digest,
    },
  });
}
client.on(RoomEvent.Timeline, show);
client.on(MatrixEventEvent.Decrypted, show);

/** Resolves after the first sync at which `holds` does. */
function until(holds) {
  return new Promise((resolve) => {
    const look = async () => ((await holds()) ? resolve() : client.once(ClientEvent.Sync, look));
    look();
  });
}

const sent = async (sending) => (await sending).event_id;

const orders = {
  async create({ user, direct }) {
    const { room_id: room } = await client.createRoom({
      preset: "private_chat",
      is_direct: direct,
      invite: [user],
      initial_state: [{ type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } }],
    });
    await until(() => crypto.isEncryptionEnabledInRoom(room));
    await until(() => client.getRoom(room)?.getMember(user));
    return room;
  },
  say({ room, text, user }) {
    return sent(
      client.sendMessage(room, { msgtype: "m.text", body: text, "m.mentions": { user_ids: user ? [user] : [] } }),
    );
  },
  async file({ room, text, user, path }) {
    const key = randomBytes(32);
    const iv = Buffer.concat([randomBytes(8), Buffer.alloc(8)]);
    const sealed = createCipheriv("aes-256-ctr", key, iv).update(readFileSync(path));
    const { content_uri: url } = await client.uploadContent(sealed, { type: "application/octet-stream" });
    const jwk = {
      kty: "oct",
      alg: "A256CTR",
      ext: true,
      key_ops: ["encrypt", "decrypt"],
      k: key.toString("base64url"),
    };
    return sent(
      client.sendMessage(room, {
        msgtype: "m.file",
        body: text,
        filename: basename(path),
        info: { size: sealed.length },
        file: { v: "v2", url, key: jwk, iv: unpadded(iv), hashes: { sha256: unpadded(sha256(sealed)) } },
        "m.mentions": { user_ids: user ? [user] : [] },
      }),
    );
  },
  react({ room, id, text }) {
    return sent(
      client.sendEvent(room, "m.reaction", { "m.relates_to": { rel_type: "m.annotation", event_id: id, key: text } }),
    );
  },
  async newKey({ room }) {
    await crypto.forceDiscardSession(room);
  },
  /** Element's "Only send messages to verified users". */
  async withhold() {
    crypto.setDeviceIsolationMode(new AllDevicesIsolationMode(false));
    crypto.globalBlacklistUnverifiedDevices = true;
  },
};

await client.startClient({ threadSupport: false });
await until(() => client.isInitialSyncComplete());
await crypto.bootstrapCrossSigning({
  authUploadDeviceSigningKeys: (request) =>
    request({ type: "m.login.password", identifier: { type: "m.id.user", user: userId }, password }),
});
for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  print({ done: true, result: await orders[order.do](order) });
}
process.exit(0);
