package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"roost/agents/model"
	"roost/agents/tools"
	"roost/agents/workspace/sandbox"
	"roost/bot/access"
	"roost/bot/accounts"
	"roost/channels"
	"roost/config"
	"roost/store"
)

func (s *Service) accountProbes(c *config.Config) (probes []probe) {
	for _, account := range c.Accounts() {
		if account.Enabled && account.Token != "" { // a missing token is the config's fault
			probes = append(probes, probe{account.Account.String(), func(ctx context.Context) []Finding { return s.examineAccount(ctx, account) }})
		}
	}
	return probes
}

func (s *Service) examineAccount(ctx context.Context, account config.Account) []Finding {
	channel := accounts.NewChannel(account.Connection, s.Store)
	identity, err := channel.Identify(ctx)
	if err != nil {
		return []Finding{accountFault(account, err)}
	}
	findings := []Finding{fine("signs in as %s", identity.Name)}
	if examiner, examines := channel.(channels.Examiner); examines {
		flaws, err := examiner.Examine(ctx)
		for _, flaw := range flaws {
			finding := fault(flaw.Problem, flaw.Fix)
			if flaw.Optional || flaw.GroupsOnly && len(account.Groups) == 0 {
				finding.Severity = Warning
			}
			findings = append(findings, finding)
		}
		if err != nil {
			findings = append(findings, accountFault(account, err))
		}
	}
	if health, _ := s.Accounts.Health(account.Account); health.Problem != "" {
		findings = append(findings, fault("is not receiving: "+health.Problem, "stop any other program that uses this bot; the gateway keeps reconnecting"))
	}
	return findings
}

// accountFault is an adapter's error with the way out of it.
func accountFault(account config.Account, err error) Finding {
	switch {
	case !account.Proxy.Direct() && strings.Contains(strings.ToLower(err.Error()), "proxy"):
		return fault(err.Error(), proxyFix)
	case channels.FailedAs(err, channels.Misconfigured):
		return fault(err.Error(), fmt.Sprintf("correct the token or the bot's settings, as docs/%s.md describes", account.Platform))
	default:
		return fault(err.Error(), "check this machine's network and proxy, and apiRoot if it is set")
	}
}

const proxyFix = "check that the proxy runs, and its address and password under proxy or in HTTPS_PROXY"

func (s *Service) modelProbes(c *config.Config) (probes []probe) {
	for _, ref := range modelsInUse(c) {
		id, _ := ref.Split()
		provider, known := c.Models.Providers[id]
		facts := provider.Preset.Facts()
		lacksKey := facts.KeyVariable != "" && provider.APIKey == "" && provider.BaseURL == facts.BaseURL
		if known && !lacksKey { // a missing key is the config's fault
			probes = append(probes, probe{string(ref), func(ctx context.Context) []Finding { return s.examineModel(ctx, c.Models, ref) }})
		}
	}
	return probes
}

// examineModel tries the model first, which has a local server load it and so know its window.
func (s *Service) examineModel(ctx context.Context, models config.Models, ref config.ModelRef) []Finding {
	report := TryModel(ctx, models, ref)
	findings := []Finding{fine("answers and calls tools, in %.1fs", report.Took.Seconds())}
	if report.Problem != "" {
		findings[0] = fault(report.Problem, report.Fix)
	}
	if !report.Answers {
		return append(findings, catalogueFindings(models, ref, "")...)
	}
	served, server := model.NewPool(models).ServedWindow(ctx, ref)
	findings = append(findings, catalogueFindings(models, ref, server)...)
	provider, id := ref.Split()
	set := fmt.Sprintf("list {id: %q, contextWindow: %d} under models.providers.%s.models", id, served, provider)
	detail := fmt.Sprintf("the server gives it a window of %d tokens, and the config assumes %d", served, models.Describe(ref).ContextWindow)
	switch configured := models.Describe(ref).ContextWindow; {
	case served == 0:
	case !model.StatesWindow(models.Providers[provider], id):
		findings = append(findings, fine("the server gives it a window of %d tokens", served))
	case served < configured:
		findings = append(findings, fault(detail, set+"; or "+widening(server, configured)))
	case served >= 2*configured:
		findings = append(findings, warning(detail, "to use it all, "+set))
	default:
		findings = append(findings, fine("%s", detail))
	}
	return findings
}

func widening(server config.Preset, window int) string {
	return fmt.Sprintf(map[config.Preset]string{
		config.Ollama:   "start Ollama with OLLAMA_CONTEXT_LENGTH=%d",
		config.LlamaCpp: "start llama-server with --ctx-size %d for each slot",
		config.VLLM:     "start vLLM with --max-model-len %d",
		config.LMStudio: "load the model in LM Studio with a context length of %d",
	}[server], window)
}

// modelFix is the way out of a model's failure.
func modelFix(ref config.ModelRef, err error) string {
	id, _ := ref.Split()
	provider := "models.providers." + string(id)
	_, ofProxy := errors.AsType[*config.ProxyError](err)
	failure, failed := errors.AsType[*model.Error](err)
	switch {
	case ofProxy:
		return proxyFix
	case !failed:
		return "name another model in the config, or see docs/models.md for how each server enables tools"
	case failure.Kind == model.Auth:
		return "correct " + provider + ".apiKey, or the variable that it comes from"
	case failure.Kind == model.Billing:
		return "add credit with the provider"
	case failure.Kind == model.Outage:
		return "start the server, or correct " + provider + ".baseUrl"
	default:
		return "check that the provider has a model with this id, and that it supports tools"
	}
}

func (s *Service) toolProbes(c *config.Config) (probes []probe) {
	for _, id := range c.Agents.IDs() {
		caller := tools.NewCaller(c, s.Store, store.Item{Kind: store.Chat, Agent: id, From: access.TerminalOwner()})
		if tools.Denial(caller, tools.Exec()) == "" {
			probes = append(probes, probe{"sandbox of " + string(id), func(ctx context.Context) []Finding { return []Finding{examineSandbox(ctx, caller)} }})
		}
		probes = append(probes, probe{"skills of " + string(id), func(ctx context.Context) []Finding { return s.examineSkills(ctx, caller) }})
		probes = append(probes, probe{"MCP servers of " + string(id), func(ctx context.Context) []Finding { return s.examineMCP(ctx, c, id) }})
	}
	return probes
}

func (s *Service) examineMCP(ctx context.Context, c *config.Config, agent config.AgentID) []Finding {
	var findings []Finding
	for _, server := range s.MCP.Probe(ctx, c, agent) {
		finding := fine("%s has %d tools", server.Name, len(server.Tools))
		if server.NeedsLogin && !c.Agents.Entries[agent].MCP.Servers[server.Name].OAuth.Shared {
			finding = fine("%s needs a login: each person makes theirs with /connect, and `roost mcp login %s %[1]s` makes the owners'", server.Name, agent)
		} else if server.Error != "" {
			finding = fault(fmt.Sprintf("%s: %s", server.Name, server.Error), "correct its command or url, or sign in with `roost mcp login`")
		}
		findings = append(findings, finding)
	}
	return findings
}

// examineSandbox runs a command as the agent would, and has it try to open the store.
func examineSandbox(ctx context.Context, caller *tools.Caller) Finding {
	const exposed = 7
	file := "'" + strings.ReplaceAll(store.OwnFile(caller.Config.Home), "'", `'\''`) + "'"
	output, err := tools.RunCommand(ctx, caller, fmt.Sprintf("if (: < %s) 2>/dev/null; then exit %d; fi; ls > /dev/null", file, exposed))
	switch {
	case errors.Is(err, sandbox.ErrUnavailable):
		return warning(err.Error()+", so each command needs an owner's approval", "run on Linux 5.19 or later with Landlock enabled, or deny exec")
	case err != nil:
		return fault(err.Error(), "correct the agent's tools.exec")
	case output.Status == exposed:
		return fault("commands can read the store", "deny exec, and take what leads to the home out of tools.exec.readPaths and writePaths")
	case output.Status != 0 || output.TimedOut:
		return fault(fmt.Sprintf("ls ended with status %d: %s", output.Status, output.Text), "install a shell and the basic programs, or deny exec")
	default:
		return fine("runs commands, and keeps them from the store")
	}
}
