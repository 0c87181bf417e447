package e2e

import "testing"

func TestAJobsSettingsReachTheRequest(t *testing.T) {
	w := newWorld(t, `cron: {jobs: {listed: {`+yearly+`, prompt: from-config, params: {thinking: low, temperature: 0.25, extraBody: {seed: 7}}}}}`).start()
	w.runJob("listed")
	w.contains(w.asked("from-config")[0].Body, `"reasoning_effort":"low"`, `"temperature":0.25`, `"seed":7`)

	w.contains(w.roost("cron", "add", "added", "--every", "365d", "--prompt", "from-command", "--thinking", "high"), "Thinking:", "high")
	w.runJob("added")
	w.contains(w.asked("from-command")[0].Body, `"reasoning_effort":"high"`)
	w.refuses("cron edit added --thinking hard", "xhigh")
}
