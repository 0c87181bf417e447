package matrixtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

// Homeserver serves on loopback until the test that started it ends. Anyone can register, and it does not federate.
type Homeserver struct {
	URL string

	users   atomic.Int64
	command []string
	folder  string
	process *exec.Cmd
}

// Real starts the Synapse whose synapse_homeserver is at ROOST_TEST_SYNAPSE, or else the Dendrite at ROOST_TEST_DENDRITE.
func Real(tb testing.TB) *Homeserver {
	synapse, dendrite := os.Getenv("ROOST_TEST_SYNAPSE"), Needs(tb, "ROOST_TEST_SYNAPSE", "ROOST_TEST_DENDRITE")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	address := listener.Addr().(*net.TCPAddr)
	must(tb, listener.Close())

	h := &Homeserver{URL: "http://" + address.String(), folder: tb.TempDir()}
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	write := func(name, content string) {
		must(tb, os.WriteFile(filepath.Join(h.folder, name), []byte(content), 0o600))
	}
	if synapse != "" {
		write("signing.key", "ed25519 test "+base64.RawStdEncoding.EncodeToString(seed)+"\n")
		write("config.yaml", fmt.Sprintf(synapseConfig, serverName, address.Port, MaxUpload))
		h.command = []string{synapse, "--config-path", "config.yaml"}
	} else {
		write("signing.key", string(pem.EncodeToMemory(&pem.Block{Type: "MATRIX PRIVATE KEY", Headers: map[string]string{"Key-ID": "ed25519:test"}, Bytes: seed})))
		write("config.yaml", fmt.Sprintf(dendriteConfig, serverName, MaxUpload, h.folder, quickSQLite))
		h.command = []string{dendrite, "--config", "config.yaml", "--http-bind-address", address.String(), "--really-enable-open-registration"}
	}
	tb.Cleanup(func() {
		h.stop()
		if state := h.process.ProcessState; state != nil {
			tb.Logf("the homeserver used %v of CPU", state.UserTime()+state.SystemTime())
		}
	})
	h.start(tb)
	return h
}

// Needs returns the first of some variables that is set. Without any it skips the test, or in CI fails it.
func Needs(tb testing.TB, variables ...string) string {
	tb.Helper()
	for _, name := range variables {
		if value := os.Getenv(name); value != "" {
			return value
		}
	}
	giveUp := tb.Skipf
	if os.Getenv("CI") != "" {
		giveUp = tb.Fatalf
	}
	giveUp("this test needs one of %v; .ci/matrix installs and sets them", variables)
	return ""
}

// quickSQLite ends the name of a database. Dendrite drops a URL's query, so SQLite's options are part of the path.
const quickSQLite = ".db%3F_journal=WAL&_sync=0"

const dendriteConfig = `version: 2
global:
  server_name: %s
  private_key: signing.key
  disable_federation: true
  trusted_third_party_id_servers: []
  jetstream: {storage_path: .}
app_service_api: {}
client_api: {registration_disabled: false, rate_limiting: {enabled: false}}
federation_api: {database: {connection_string: "file://%[3]s/federation%[4]s"}}
key_server: {database: {connection_string: "file://%[3]s/keys%[4]s"}}
media_api: {database: {connection_string: "file://%[3]s/media%[4]s"}, base_path: media, max_file_size_bytes: %[2]d}
mscs: {database: {connection_string: "file://%[3]s/mscs%[4]s"}}
relay_api: {database: {connection_string: "file://%[3]s/relay%[4]s"}}
room_server: {database: {connection_string: "file://%[3]s/rooms%[4]s"}}
sync_api: {database: {connection_string: "file://%[3]s/sync%[4]s"}}
user_api: {account_database: {connection_string: "file://%[3]s/accounts%[4]s"}, bcrypt_cost: 4}
logging: [{type: std, level: warn}]
`

const synapseConfig = `server_name: %s
signing_key_path: signing.key
macaroon_secret_key: test
report_stats: false
listeners: [{port: %d, bind_addresses: [127.0.0.1], type: http, resources: [{names: [client]}]}]
federation_domain_whitelist: []
trusted_key_servers: []
database: {name: sqlite3, args: {database: synapse.db}}
max_upload_size: %d
enable_registration: true
enable_registration_without_verification: true
bcrypt_rounds: 4
rc_message: &unlimited {per_second: 10000, burst_count: 10000}
rc_registration: *unlimited
rc_room_creation: *unlimited
rc_media_create: *unlimited
rc_login: {address: *unlimited, account: *unlimited}
rc_joins: {local: *unlimited}
rc_joins_per_room: *unlimited
rc_invites: {per_room: *unlimited, per_user: *unlimited, per_issuer: *unlimited}
`

// start polls, since a homeserver has no other way to say that it is ready.
func (h *Homeserver) start(tb testing.TB) {
	log, err := os.Create(filepath.Join(h.folder, "log"))
	must(tb, err)
	defer log.Close()
	h.process = exec.Command(h.command[0], h.command[1:]...)
	h.process.Dir, h.process.Stdout, h.process.Stderr = h.folder, log, log
	h.process.Env = append(os.Environ(), "GOGC=400")
	must(tb, h.process.Start())
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(h.URL + "/_matrix/client/versions"); err == nil {
			response.Body.Close()
			return
		}
	}
	output, _ := os.ReadFile(log.Name())
	tb.Fatalf("the homeserver did not start:\n%s", output)
}

func (h *Homeserver) stop() {
	if h.process.Process != nil {
		_ = h.process.Process.Kill()
		_ = h.process.Wait()
	}
}

// Restart kills a real homeserver, and starts it again.
func (h *Homeserver) Restart(tb testing.TB) {
	h.stop()
	h.start(tb)
}

// Serve serves on loopback until the test ends, and then does not wait for a long poll.
func Serve(tb testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	tb.Cleanup(func() {
		server.Listener.Close() // first, since a client whose poll is cut dials again at once
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
