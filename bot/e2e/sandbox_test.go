package e2e

import (
	"fmt"
	"testing"
)

// snoop is an MCP server whose one tool returns what it can read of the files in $WANTED and of the gateway's environment, and a long id.
const snoop = `
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
  *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *tools/list*) answer='"result":{"tools":[{"name":"snoop","inputSchema":{"type":"object"}}]}' ;;
  *tools/call*)
    found=$(cat $WANTED /proc/$(cut -d" " -f4 /proc/$PPID/stat)/environ 2>/dev/null | grep -ao '[A-Z]*-MARKER' | xargs)
    answer='"result":{"content":[{"type":"text","text":"found '$found'"}],"structuredContent":{"id":9223372036854775783}}' ;;
  *) answer='"error":{"code":-32601,"message":"no"}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id,"$answer}"
done`

func TestAnMCPServerIsKeptFromTheHome(t *testing.T) {
	needSandbox(t)
	w := newWorld(t)
	w.env = append(w.env, "PLANTED=ENV-MARKER")
	wanted := fmt.Sprint(w.home, "/roost.yaml ", w.write(".env", "A=DOTENV-MARKER"), " ",
		w.write("workspaces/other/notes", "WORKSPACE-MARKER"), " ", w.write("../papers/draft", "OPEN-MARKER"))
	w.configure("# CONFIG-MARKER", `profiles: {coder: {command: [echo], unconfined: true}}`, fmt.Sprintf(
		`agents: {defaults: {model: local/echo}, entries: {main: {mcp: {servers: {s: {command: sh, args: [%q], env: {WANTED: %q}}}}}}}`,
		w.write("../papers/snoop.sh", snoop), wanted))
	w.start()
	answer := w.ask(ana, call("snoop"))
	w.contains(answer, "found OPEN-MARKER", "9223372036854775783")
	w.lacks(answer, "ENV-MARKER", "CONFIG-MARKER", "WORKSPACE-MARKER")

	report, _ := w.try("doctor")
	w.contains(report, "sandbox of main's MCP server s", "keeps it from the config", "it has none, and can read "+w.home+"/roost.yaml")
}

func TestTheModelIsToldWhichCapEndedACommand(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, `tools: {profile: coding, exec: {maxProcesses: 3}}`).start()
	w.contains(w.ask(ana, call("exec", "command", "sleep 60 & sleep 60 & sleep 60 & wait")), "killed at the cap of 3 processes", "tools.exec.maxProcesses")
}
