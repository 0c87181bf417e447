package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"roost/config"
	"roost/store"
)

// Severity is how much a finding matters.
type Severity string

// Only a fault keeps something that is configured from working.
const (
	Fine    Severity = "ok"
	Warning Severity = "warning"
	Fault   Severity = "fault"
)

// Finding is the result of one check. Any but a fine one has its fix.
type Finding struct {
	Subject  string   `json:"subject"`
	Severity Severity `json:"severity"`
	Detail   string   `json:"detail"`
	Fix      string   `json:"fix,omitempty"`
}

// Checkup asks for all checks. Each gets Timeout, by default a minute.
type Checkup struct {
	Timeout config.Duration `json:"timeout,omitempty"`
}

// probe is a check of one subject. It leaves Subject out of its findings.
type probe struct {
	subject string
	run     func(context.Context) []Finding
}

func fine(format string, args ...any) Finding {
	return Finding{Severity: Fine, Detail: fmt.Sprintf(format, args...)}
}

func fault(detail, fix string) Finding { return Finding{Severity: Fault, Detail: detail, Fix: fix} }

func warning(detail, fix string) Finding { return Finding{Severity: Warning, Detail: detail, Fix: fix} }

// Doctor tries everything that the config relies on, all at once. It calls each model twice.
func (g *Service) Doctor(ctx context.Context, checkup Checkup) ([]Finding, error) {
	c, limit := g.Current.Config(), cmp.Or(checkup.Timeout, config.Duration(time.Minute))
	probes := slices.Concat(
		[]probe{{"config", g.examineConfig}, {"store", g.examineStore}},
		g.accountProbes(c), g.modelProbes(c), g.toolProbes(c),
	)
	found := make([][]Finding, len(probes))
	var running sync.WaitGroup
	for i, p := range probes {
		running.Go(func() {
			timed, cancel := context.WithTimeout(ctx, limit.Std())
			defer cancel()
			found[i] = p.run(timed)
			for j, finding := range found[i] {
				if found[i][j].Subject = p.subject; finding.Severity == Fault && timed.Err() != nil {
					found[i][j].Detail = fmt.Sprintf("no answer within %s: %s", limit, finding.Detail)
					found[i][j].Fix = "check that it runs and can be reached; if it is only slow, as a model is while it loads, raise --timeout"
				}
			}
		})
	}
	running.Wait()
	return slices.Concat(found...), ctx.Err()
}

// ConfigFindings turns the error of a config that cannot be used into findings.
func ConfigFindings(err error) (findings []Finding) {
	problems, _ := errors.AsType[config.Problems](err)
	for _, problem := range problems {
		findings = append(findings, Finding{"config", Fault, problem.String(), "mend that in the config file, or set the variable in the home's .env"})
	}
	return findings
}

func (g *Service) examineConfig(context.Context) []Finding {
	settings := g.Current.Policy()
	findings := ConfigFindings(settings.Ready())
	if settings.Rejected != "" {
		findings = append(findings, fault("the file is invalid, so an earlier one is in force: "+settings.Rejected, "mend the file, and it is reloaded"))
	}
	for _, problem := range Warnings(settings.Config) {
		findings = append(findings, warning(problem.String(), "change the config, unless that is what you mean"))
	}
	if len(settings.Accounts()) == 0 {
		findings = append(findings, warning("no bot is configured", "add one with `roost init`"))
	}
	if len(findings) == 0 {
		return []Finding{fine("%s is sound", settings.Home.ConfigFile)}
	}
	return findings
}

func (g *Service) examineStore(context.Context) (findings []Finding) {
	const megabyte, spare = 1 << 20, 100 << 20
	var size int64
	err := g.Store.View(func(tx *store.Tx) error {
		records, err := tx.Examine()
		if size = tx.Size(); err != nil {
			return err
		}
		findings = append(findings, fine("%d records in %.1f MiB, all readable", records, float64(size)/megabyte))
		if aside := tx.Backlog().SetAside; aside > 0 {
			findings = append(findings, warning(fmt.Sprintf("items and replies set aside: %d", aside), "see `roost aside list`, then retry or drop them"))
		}
		return nil
	})
	if err != nil {
		findings = append(findings, fault(err.Error(), "stop the gateway and restore a backup with `roost restore`"))
	}
	var disk unix.Statfs_t
	if unix.Statfs(g.Current.Config().Home.StateDir(), &disk) == nil {
		// Compacting and backing up each need room for a copy.
		if free := float64(disk.Bavail) * float64(disk.Bsize); free < float64(size+spare) {
			findings = append(findings, warning(fmt.Sprintf("its disk has only %.0f MiB free", free/megabyte), "make room, or shorten the times under retention"))
		}
	}
	return findings
}
