package openclaw

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"roost/channels"
	"roost/config"
)

type job struct {
	Cron    config.CronExpression `yaml:"schedule,omitempty"`
	Every   config.Duration       `yaml:"every,omitempty"`
	At      config.Moment         `yaml:"at,omitempty"`
	Zone    config.ZoneName       `yaml:"timezone,omitempty"`
	Agent   config.AgentID        `yaml:"agentId"`
	Model   config.ModelRef       `yaml:"model,omitempty"`
	Params  params                `yaml:"params,omitempty"`
	Prompt  string                `yaml:"prompt"`
	To      config.Destination    `yaml:"to,omitempty,flow"`
	Enabled *bool                 `yaml:"enabled,omitempty"`
}

func (c *converter) convertJobs() {
	allOff := c.root.get("cron.enabled").isFalse()
	for _, s := range c.state.jobs {
		name := layers{s}.get("name", "id").raw()
		what := fmt.Sprintf("job %q", name)
		j, err := c.jobIn(s)
		if err != nil {
			c.omit(what, err.Error())
			continue
		}
		var reachable bool
		j.To, reachable = c.destinationOf(s)
		switch {
		case !reachable:
			c.omit(what, "it has no fixed chat that Roost can write to, so it is switched off until it has a destination")
			j.Enabled = new(false)
		case s.get("payload.toolsAllow") != nil || s.get("trigger") != nil:
			c.omit(what, "Roost has no list of tools or trigger script for one job, so it is switched off")
			j.Enabled = new(false)
		case allOff || s.get("enabled").isFalse():
			j.Enabled = new(false)
		}
		if strings.Trim(slug(name), "0123456789") == "" {
			name = "job " + name
		}
		put(&c.out.Cron.Jobs, freeID(c.out.Cron.Jobs, name, "job"), j)
	}
}

func (c *converter) jobIn(s *setting) (job, error) {
	var j job
	payload := s.get("payload")
	when := s.get("schedule")
	j.Prompt = (layers{payload}).get("message", "text").raw()
	if strings.TrimSpace(j.Prompt) == "" {
		return j, errors.New("it is not a prompt for an agent")
	}
	j.Agent = c.out.Agents.Default
	if s.get("agentId") != nil {
		j.Agent = ""
		if c.findAgent(s.get("agentId").raw()) != nil {
			j.Agent = c.agentIn(s.get("agentId"))
		}
	}
	if j.Agent == "" {
		return j, errors.New("its agent is not in the config")
	}
	switch kind := when.get("kind").raw(); kind {
	case "cron":
		fields := strings.Fields(when.get("expr").raw())
		if len(fields) == 6 && fields[0] == "0" { // seconds
			fields = fields[1:]
		}
		j.Cron = config.CronExpression(strings.Join(fields, " "))
		j.Zone = config.ZoneName(when.get("tz").raw())
		if c.out.Gateway.Timezone != "" { // OpenClaw's jobs kept the machine's time, not the user's
			j.Zone = cmp.Or(j.Zone, "Local")
		}
	case "every":
		j.Every = config.Duration(when.get("everyMs").number()) * config.Duration(time.Millisecond)
	case "at":
		at, err := momentIn(when)
		if err != nil {
			return j, err
		}
		if at.Before(time.Now()) {
			return j, errors.New("its time has passed")
		}
		j.At = config.Moment(at.UTC().Format(time.RFC3339))
	default:
		return j, fmt.Errorf("there are no schedules of the kind %q", kind)
	}
	j.Params.Thinking = effortIn(payload.get("thinking"))
	if model := payload.get("model"); model != nil {
		j.Model = c.modelNamed(model.raw(), model)
	}
	return j, config.Schedule{Cron: j.Cron, Every: j.Every, At: j.At, Zone: j.Zone}.Check()
}

// momentIn reads when a one-off job runs, from text or else from milliseconds.
func momentIn(schedule *setting) (time.Time, error) {
	if at := schedule.get("at"); at != nil {
		return config.Moment(at.raw()).In(time.UTC)
	}
	return time.UnixMilli(int64(schedule.get("atMs").number())), nil
}

// destinationOf reads where a job's output went. It reports false if Roost cannot send there.
// A job that sent nothing gets the zero destination, and true.
func (c *converter) destinationOf(s *setting) (config.Destination, bool) {
	delivery := layers{s.get("delivery"), s.get("payload")}
	if mode := delivery.get("mode").raw(); mode != "" && mode != "announce" {
		return config.Destination{}, mode == "none" && s.get("sessionTarget").raw() != "main"
	}
	to := config.Destination{Channel: channels.Platform(delivery.get("channel").raw())}
	accounts := c.out.Channels[to.Channel]
	to.Account = accountID(cmp.Or(delivery.get("accountId").raw(), c.root.get("channels").field(string(to.Channel)).get("defaultAccount").text()))
	if len(accounts) == 1 && delivery.get("accountId") == nil {
		for id := range accounts {
			to.Account = id
		}
	}
	target := strings.TrimPrefix(strings.TrimPrefix(delivery.get("to").raw(), string(to.Channel)+":"), "group:")
	id, direct := strings.CutPrefix(strings.TrimPrefix(target, "channel:"), "user:")
	if thread := delivery.get("threadId").raw(); thread != "" && to.Channel == channels.Telegram {
		id += ":topic:" + thread
	}
	to.Peer = channels.Peer{Kind: channels.Group, ID: channels.PeerID(id)}
	if direct || to.Channel == channels.Telegram && !strings.HasPrefix(id, "-") || to.Channel == channels.Slack && strings.HasPrefix(id, "U") {
		to.Peer.Kind = channels.Direct
	}
	if to.Channel == channels.Matrix {
		to.Peer, _ = matrixPeer(target) // CheckPeer refuses an alias
	}
	if accounts[to.Account] == nil || config.CheckPeer(to.Channel, to.Peer) != nil {
		return config.Destination{}, false
	}
	return to, true
}
