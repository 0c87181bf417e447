package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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
	// Live, if set, replaces the checks with a trial of one bot in this chat.
	Live *config.Destination `json:"live,omitempty"`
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
func (s *Service) Doctor(ctx context.Context, checkup Checkup) ([]Finding, error) {
	c := s.Current.Config()
	timeout := cmp.Or(checkup.Timeout, config.Duration(time.Minute))
	if checkup.Live != nil {
		return s.checkLive(ctx, c, *checkup.Live, timeout.Std())
	}
	probes := slices.Concat(
		[]probe{{"config", s.examineConfig}, {"store", s.examineStore}},
		s.clusterProbes(), s.accountProbes(c), s.modelProbes(c), s.toolProbes(c), confinementProbes(c), browserProbes(c),
	)
	found := make([][]Finding, len(probes))
	var running sync.WaitGroup
	for i, p := range probes {
		running.Go(func() { found[i] = p.within(ctx, timeout) })
	}
	running.Wait()
	return slices.Concat(found...), ctx.Err()
}

func (p probe) within(ctx context.Context, timeout config.Duration) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeout.Std())
	defer cancel()
	findings := p.run(ctx)
	for i := range findings {
		finding := &findings[i]
		finding.Subject = p.subject
		if finding.Severity == Fault && ctx.Err() != nil {
			finding.Detail = fmt.Sprintf("no answer within %s: %s", timeout, finding.Detail)
			finding.Fix = "check that it runs and can be reached; if it is only slow, as a model is while it loads, raise --timeout"
		}
	}
	return findings
}

// ConfigFindings turns the error of a config that cannot be used into findings.
func ConfigFindings(err error) (findings []Finding) {
	problems, _ := errors.AsType[config.Problems](err)
	for _, problem := range problems {
		findings = append(findings, Finding{"config", Fault, problem.String(), "mend that in the config file, or set the variable in the home's .env"})
	}
	return findings
}

func (s *Service) examineConfig(context.Context) []Finding {
	policy := s.Current.Policy()
	findings := ConfigFindings(policy.Ready())
	if policy.Rejected != "" {
		findings = append(findings, fault("the file is invalid, so an earlier one is in force: "+policy.Rejected, "mend the file, and it is reloaded"))
	}
	for _, problem := range Warnings(policy.Config) {
		findings = append(findings, warning(problem.String(), "change the config, unless that is what you mean"))
	}
	if len(policy.Accounts()) == 0 {
		findings = append(findings, warning("no bot is configured", "add one with `roost init`"))
	}
	if len(findings) == 0 {
		return []Finding{fine("%s is sound", policy.Home.ConfigFile)}
	}
	return findings
}

const megabyte = 1 << 20

func (s *Service) examineStore(context.Context) []Finding {
	size, err := s.Store.Size()
	if err != nil {
		return []Finding{fault(err.Error(), "check store.url, and that the database is running")}
	}
	var records, setAside int
	err = s.Store.View(func(tx *store.Tx) (err error) {
		setAside = tx.Backlog().SetAside
		records, err = tx.Examine()
		return err
	})
	findings := []Finding{fine("%d records in %.1f MiB, all readable", records, float64(size)/megabyte)}
	if err != nil {
		findings = []Finding{fault(err.Error(), "stop the gateway, and run `roost salvage` or `roost restore --force BACKUP`")}
	}
	if setAside > 0 {
		findings = append(findings, warning(fmt.Sprintf("items and replies set aside: %d", setAside), "see `roost aside list`, then retry or drop them"))
	}
	c := s.Current.Config()
	for _, key := range slices.Sorted(maps.Keys(c.People)) {
		if name := c.FilingOf(key).Name; name != key {
			findings = append(findings, fine("the data of people.%s is filed under the name %s", key, name))
		}
	}
	return slices.Concat(findings, examineLeftovers(c.Home), examineDisk(c.Home, size))
}

// examineDisk looks for room for a copy of the store, which compacting and backing up each need.
func examineDisk(home config.Home, storeSize int64) []Finding {
	const spare = 100 * megabyte
	var disk unix.Statfs_t
	if err := unix.Statfs(home.StateDir(), &disk); err != nil {
		return nil
	}
	free := float64(disk.Bavail) * float64(disk.Bsize)
	if free >= float64(storeSize+spare) {
		return nil
	}
	return []Finding{warning(fmt.Sprintf("its disk has only %.0f MiB free", free/megabyte), "make room, or shorten the times under retention")}
}
